"""Rates against the rank of the verb. Each model has a panel, so that any number stay readable."""

import math

import pandas as pd
import plotly.graph_objects as go

from ..analysis.results import EstimateRow, rows_of
from .style import Look, Spec, axes_of, hover, lines, placed, shares, whiskers

# By what a series expects: its dash, its marker, and the two as text for the key.
_LINES = {
    "avoid": ("solid", "circle", "━●━"),
    "repeat": ("dash", "square-open", "╌□╌"),
    "unknown": ("dot", "diamond-open", "┈◇┈"),
}


def rank_curves(frame: pd.DataFrame, look: Look) -> go.Figure:
    labels, rows, ranks = look.labels(frame), rows_of(frame), sorted(set(frame["rank"]))
    series = {row["series"]: row["expects"] for row in rows}
    key = ["Whiskers: 95% intervals", *look.model_key(frame)]
    legend = [f"{_LINES[kind][2]} {name}. {look.heading(kind)}" for name, kind in series.items()]
    legend.append("Across: the verb's rank")
    if look.pixels(one_line := "\u2003".join(legend)) * 1.15 < look.width:
        legend = [one_line]

    left = look.pixels("100% ", look.small) + 10
    width = look.width - left
    tiers = math.ceil(len(labels) / max(2, int(width // (look.font * 9.5))))
    across = math.ceil(len(labels) / tiers)
    pitch, gap = width / across, look.font * 1.1
    titles = [look.wrap(label, pitch - gap / 2) for label in labels.values()]
    top, title, ticks = (
        len(legend) * look.line + 4,
        max(map(len, titles)) * look.line + 4,
        look.small * 1.8,
    )
    body = max((look.height - look.foot_height(key) - top) / tiers - title - ticks, look.font * 5.5)
    height = top + tiers * (title + body + ticks)
    reach = max(ranks[-1] - ranks[0], 1)

    traces: list[Spec] = []
    heading = look.note(f"<b>{lines(legend)}</b>", 0, 1) | {"yanchor": "top", "xshift": -left}
    layout: Spec = {"annotations": [heading]}
    for number, model in enumerate(labels):
        tier, column = divmod(number, across)
        start = top + tier * (title + body + ticks) + title
        x = shares(column * pitch, (column + 1) * pitch - gap, width)
        y = shares(start, start + body, height, downwards=True)
        for name in series:
            if own := [row for row in rows if (row["model"], row["series"]) == (model, name)]:
                traces.append(_curve(own, look) | axes_of(number)[0])
        small = {"tickfont": {"size": look.small}}
        span = [ranks[0] - reach * 0.07, ranks[-1] + reach * 0.09]
        layout |= placed(
            number,
            look.axis(domain=x, range=span, tickvals=ranks if len(ranks) <= 4 else None, **small),
            look.axis(
                domain=y,
                range=[-0.06, 1.06],
                tickformat=".0%",
                dtick=0.5,
                showgrid=True,
                showticklabels=not column,
                **small,
            ),
        )
        layout["annotations"].append(look.note(lines(titles[number]), x[0], y[1]))
    return look.figure(traces, layout, key, left, height)


def _curve(rows: list[EstimateRow], look: Look) -> Spec:
    colour, (dash, symbol, _) = look.colour(rows[0]["model"]), _LINES[rows[0]["expects"]]
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": rows[0]["series"],
        "customdata": [row["model"] for row in rows],
        "x": [row["rank"] for row in rows],
        "y": [row["value"] for row in rows],
        "error_y": whiskers(rows, colour) | {"thickness": 1.2, "width": 2},
        "line": {"color": colour, "dash": dash, "width": look.font / 6},
        "marker": {"symbol": symbol, "size": look.font / 2},
        "hovertext": [hover(row, f"{row['series']}, rank {row['rank']}", look) for row in rows],
        "hoverinfo": "text",
    }

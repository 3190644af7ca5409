"""Rates against the rank of the verb: a line per model, and a panel per series."""

import pandas as pd
import plotly.graph_objects as go

from .style import Look, hover, plain, whiskers

_DASHES = {"avoid": "solid", "repeat": "dash", "unknown": "dot"}
_PANEL_GAP = 0.05


def rank_curves(frame: pd.DataFrame, look: Look) -> go.Figure:
    labels, ranks = look.labels(frame), sorted(set(frame["rank"]))
    reach = max(ranks[-1] - ranks[0], 1)
    groups = list(frame.groupby(["series", "expects"], sort=False))
    traces, axes, notes, in_legend = [], {}, [], set()
    for index, ((series, expects), panel) in enumerate(groups):
        suffix = str(index + 1) if index else ""
        for place, (model, label) in enumerate(labels.items()):
            rows = panel[panel["model"] == model].sort_values("rank").to_dict("records")
            # A slight sideways offset keeps the intervals from hiding one another.
            offset = (place - (len(labels) - 1) / 2) * reach * 0.012
            symbol = look.symbol(model) + ("" if expects == "avoid" else "-open")
            traces.append(
                {
                    **{"type": "scatter", "mode": "lines+markers", "xaxis": f"x{suffix}"},
                    **{"name": plain(label), "legendgroup": model, "meta": series},
                    "showlegend": model not in in_legend,
                    "x": [row["rank"] + offset for row in rows],
                    "y": [row["value"] for row in rows],
                    "error_y": whiskers(rows, look.colour(model)) | {"thickness": 1.2, "width": 2},
                    "line": {
                        "color": look.colour(model),
                        "dash": _DASHES[str(expects)],
                        "width": 2.5,
                    },
                    "marker": {"symbol": symbol, "size": look.font - 5},
                    "hovertext": [
                        hover(row, f"{series}, rank {row['rank']}", look) for row in rows
                    ],
                    "hoverinfo": "text",
                }
            )
            in_legend |= {model} if rows else set()
        start = index / len(groups)
        axes[f"xaxis{suffix}"] = look.axis(
            domain=[start, start + (1 - _PANEL_GAP) / len(groups)],
            tickvals=ranks if len(ranks) <= 6 else None,
            range=[ranks[0] - reach * 0.08, ranks[-1] + reach * 0.08],
            title={"text": "Rank of the verb", "font": {"size": look.font}, "standoff": 6},
            anchor="y",
        )
        title = f"<b>{plain(str(series))}</b><br>{look.heading(str(expects))}"
        notes.append(look.note(title, start, 2, "left") | {"align": "left"})
    return look.figure(
        traces,
        **axes,
        yaxis=look.axis(range=[-0.03, 1.03], tickformat=".0%", dtick=0.25, showgrid=True),
        annotations=notes,
        showlegend=True,
        legend={"font": {"size": look.font}, "x": 1, "y": 1, "xanchor": "left", "tracegroupgap": 2},
        margin={
            "l": look.pixels("100% ") + 14,
            "r": 0,
            "t": look.font * 2.6 + 12,
            "b": look.font * 3.4,
        },
    )

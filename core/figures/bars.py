"""The main chart: a row per model, and a panel per series.

A rate that should be low is a solid bar, one that should be high is hatched, and one with no
expectation is dotted. A difference is a diamond beside a zero line.
"""

import itertools
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ..analysis import wording
from ..analysis.results import DIFFERENCE
from .style import NEUTRAL, SLIDE_WIDTH, Look, hover, lines, plain, row_positions, whiskers

Records = list[dict[Any, Any]]
_PATTERNS = {"avoid": "", "repeat": "/", "unknown": "."}
_GAP_PIXELS = 14
_TALLEST_ROW = 72


def panels(
    frame: pd.DataFrame,
    look: Look,
    *,
    order: Sequence[str] = (),
    headings: Mapping[str, str] | None = None,
    hollow: Collection[str] = (),
    baseline: str | None = None,
) -> go.Figure:
    """`headings` replace those of some series; `baseline`'s rate is ticked in the other panels."""
    labels = look.labels(frame)
    y = row_positions(order or list(labels), look)
    by_panel: dict[tuple[str, str], Records] = {}
    for row in frame.to_dict("records"):
        by_panel.setdefault((row["series"], row["expects"]), []).append(row)
    left = max(map(look.pixels, labels.values())) + 16
    share = 1 / len(by_panel)
    pitch = (SLIDE_WIDTH - left) * share
    gap = _GAP_PIXELS / (SLIDE_WIDTH - left)
    differences = frame[frame["expects"] == DIFFERENCE]
    span = (min(-0.02, differences["low"].min()), max(0.02, differences["high"].max()))

    traces, axes = [], {}
    for index, ((series, expects), rows) in enumerate(by_panel.items()):
        suffix = str(index + 1) if index else ""
        added = _panel(rows, y, look, series in hollow)
        if baseline not in (None, series):
            added.append(_ticks(frame[frame["series"] == baseline], y, look))
        traces += [trace | {"xaxis": f"x{suffix}"} for trace in added]
        axes[f"xaxis{suffix}"] = _axis(look, expects, span, pitch - _GAP_PIXELS) | {
            "domain": [index * share, (index + 1) * share - gap],
            "anchor": "y",
        }
    titles = [
        ((headings or {}).get(series) or look.heading(kind), series) for series, kind in by_panel
    ]
    notes, rules, top = _titles(titles, look, pitch, gap)
    bottom = look.font + 16
    return look.figure(
        traces,
        **axes,
        yaxis=look.axis(
            tickvals=list(y.values()),
            ticktext=[plain(labels[model]) for model in y],
            range=[max(y.values()) + 0.6, -0.6],
            automargin=True,
            ticklabelstandoff=6,
        ),
        annotations=notes,
        shapes=rules + _causal_divider(y),
        margin={"l": left, "r": 4, "t": top, "b": bottom},
        height=min(look.height, top + bottom + _TALLEST_ROW * len(y) + 10),
    )


def _panel(rows: Records, y: dict[str, float], look: Look, hollow: bool) -> list[dict[str, Any]]:
    expects, colours = rows[0]["expects"], [look.colour(row["model"]) for row in rows]
    positions = [y[row["model"]] for row in rows]
    marks: dict[str, Any] = {
        "name": rows[0]["series"],
        "x": [row["value"] for row in rows],
        "y": positions,
        "customdata": [row["model"] for row in rows],
        "hovertext": [hover(row, row["series"], look) for row in rows],
        "hoverinfo": "text",
    }
    if expects == DIFFERENCE:
        # Where tests were corrected, only a finding is filled in.
        filled = [row.get("marked", not hollow) for row in rows]
        symbols = ["diamond" if solid else "diamond-open" for solid in filled]
        marker = {"color": colours, "symbol": symbols, "size": look.font - 5}
        marker["line"] = {"width": 2, "color": colours}
        marks |= {"type": "scatter", "mode": "markers", "marker": marker}
        texts = [wording.points(r["value"]) + (" ✱" if r.get("marked") else "") for r in rows]
    else:
        pattern = {"shape": _PATTERNS[expects], "bgcolor": "rgba(0,0,0,0)", "fgcolor": colours}
        marker = {"color": colours, "line": {"color": colours, "width": 1.5}}
        if pattern["shape"]:
            marker["pattern"] = pattern | {"size": 7, "solidity": 0.3}
        marks |= {"type": "bar", "orientation": "h", "width": 0.62, "marker": marker}
        texts = [wording.percent(row["value"]) for row in rows]
    values = {
        **{"type": "scatter", "mode": "text", "hoverinfo": "skip", "cliponaxis": False},
        "x": [max(row["high"], 0) if expects == DIFFERENCE else row["high"] for row in rows],
        "y": positions,
        "text": ["\u00a0" * (3 if expects == DIFFERENCE else 2) + plain(text) for text in texts],
        "textposition": "middle right",
        "textfont": {"size": look.font},
    }
    # A trace of their own, so that a diamond cannot hide a short interval.
    intervals = {"type": "scatter", "mode": "none", "hoverinfo": "skip", "error_x": whiskers(rows)}
    return [marks, intervals | {"x": marks["x"], "y": positions}, values]


def _ticks(baseline: pd.DataFrame, y: dict[str, float], look: Look) -> dict[str, Any]:
    return {
        **{"type": "scatter", "mode": "markers", "hoverinfo": "skip", "cliponaxis": False},
        "x": baseline["value"].tolist(),
        "y": [y[model] + 0.36 for model in baseline["model"]],
        "marker": {"symbol": "triangle-up", "size": look.font - 4, "color": NEUTRAL},
    }


def _axis(look: Look, expects: str, span: tuple[float, float], pixels: float) -> dict[str, Any]:
    low, high = span if expects == DIFFERENCE else (0, 1)
    usable = max(pixels - look.pixels(">100% "), pixels / 3)  # the rest holds the value's label
    per_pixel = (high - low) / usable
    if expects == DIFFERENCE:
        step = next(
            (s for s in (5, 10, 20, 25, 50) if s / 100 / per_pixel > look.pixels("+100 ")), 100
        )
        ticks = [tick / 100 for tick in range(-200, 201, step) if low <= tick / 100 <= high]
        texts = [wording.points(tick) for tick in ticks]
        low -= per_pixel * 8
    else:
        ticks = [0, 0.5, 1] if usable > look.pixels("0  50  100%  ") else [0, 1]
        texts = [f"{tick * 100:.0f}{'%' if tick == 1 else ''}" for tick in ticks]
    return look.axis(
        range=[low, high + per_pixel * (pixels - usable)],
        tickvals=ticks,
        ticktext=texts,
        tickfont={"size": look.font - 2},
        showgrid=True,
        zeroline=True,
        zerolinecolor=NEUTRAL,
    )


def _titles(
    titles: list[tuple[str, str]], look: Look, pitch: float, gap: float
) -> tuple[Records, Records, float]:
    """Each panel's title and, above a run of them, the heading that they share."""
    line, share = look.font * 1.3, 1 / len(titles)
    wrapped = [look.wrap(series, pitch - 6) for _, series in titles]
    level = max(map(len, wrapped)) * line + 8
    notes = [
        look.note(lines(parts), index * share, 2, "left") | {"align": "left"}
        for index, parts in enumerate(wrapped)
    ]
    rules, start, tallest = [], 0, 1
    for heading, run in itertools.groupby(heading for heading, _ in titles):
        end = start + len(list(run))
        parts = look.wrap(heading, (end - start) * pitch - _GAP_PIXELS)
        notes.append(
            look.note(f"<b>{lines(parts)}</b>", start * share, level, "left") | {"align": "left"}
        )
        rules.append(
            {
                **{"type": "line", "xref": "paper", "x0": start * share, "x1": end * share - gap},
                **{"yref": "paper", "ysizemode": "pixel", "yanchor": 1, "y0": level, "y1": level},
                "line": {"color": NEUTRAL, "width": 1},
            }
        )
        start, tallest = end, max(tallest, len(parts))
    return notes, rules, level + tallest * line + 8


def _causal_divider(y: dict[str, float]) -> Records:
    return [
        {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": at - 0.75, "y1": at - 0.75}
        | {"line": {"color": NEUTRAL, "width": 1, "dash": "dot"}}
        for at in [position for position in y.values() if position % 1][:1]
    ]

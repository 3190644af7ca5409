"""A table of coloured cells. Its columns stack in bands where they do not fit."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from ..analysis.results import EstimateRow
from .marks import value_text
from .style import INK, NEUTRAL, Look, Spec, axes_of, hover, lines, placed, plain, shares, smaller

EMPTY = "rgba(128, 132, 149, 0.12)"
# Each end stays light enough for black text.
DIVERGING = ["rgb(240, 140, 70)", "rgb(245, 245, 245)", "rgb(90, 165, 225)"]
_SMALLEST_SLIDE_TYPE = 20


class Cell(NamedTuple):
    text: str
    detail: str = ""
    """In smaller type, underneath."""
    fill: str = EMPTY
    hover: str = ""
    """Already safe."""
    link: str = ""


def difference_cell(row: EstimateRow, look: Look, full: float, link: str = "") -> Cell:
    """Blue for a difference of `full` or more, and orange for as much below 0."""
    [fill] = sample_colorscale(DIVERGING, [min(1, max(0, (row["value"] / full + 1) / 2))])
    return Cell(*value_text(row), fill, hover(row, row["series"], look), link)


def grid(
    rows: Mapping[str, str],
    columns: Mapping[str, str],
    cells: Mapping[tuple[str, str], Cell],
    look: Look,
    key: Sequence[str],
    apart_from: int | None = None,
) -> go.Figure:
    """`rows` and `columns` give each one's label. The rows from `apart_from` on are set apart."""
    table = [[cells.get((row, column), Cell("", "not run")) for column in columns] for row in rows]
    flat = [cell for line in table for cell in line]
    longest, most = max(rows.values(), key=len), min(look.width * 0.42, look.font * 15)
    name_size = look.font if look.pixels(longest) + look.font < most else look.small
    left = min(look.pixels(longest, name_size) + look.font * 1.4, most)
    width = look.width - left
    least = max(look.pixels(text, look.small) for cell in flat for text in (cell.text, cell.detail))
    words = re.split(r"(?<=-)| ", " ".join(columns.values()))
    least = max(least, *(min(look.pixels(word, look.small) + 4, look.font * 6) for word in words))
    bands = math.ceil(len(columns) / max(1, int(width // max(least + 3, look.font * 4))))
    if bands > 1 and look.font > _SMALLEST_SLIDE_TYPE:  # a second band would run off a slide
        return grid(rows, columns, cells, replace(look, font=look.font - 2), key, apart_from)
    across = math.ceil(len(columns) / bands)
    pitch = width / across
    size = look.font if all(look.pixels(cell.text) * 1.15 < pitch for cell in flat) else look.small
    headers = [look.wrap(label, pitch - 2, 4, look.small) for label in columns.values()]
    names = [look.wrap(label, left - 8, 3, name_size) for label in rows.values()]
    y = [
        at + (0.35 if apart_from is not None and at >= apart_from else 0) for at in range(len(rows))
    ]

    top = max(map(len, headers)) * look.small * 1.3 + 8
    row = ((look.height - look.foot_height(key)) / bands - top) / (y[-1] + 1)
    beside = all(
        look.pixels(c.text, size) * 1.15 + look.pixels(f" ({c.detail}) ", look.small) < pitch
        for c in flat
    )
    if not beside and row < size * 2.6:
        size = look.small
    shortest = max(
        look.font * 1.45 if beside else size * 2.6,
        max(map(len, names)) * name_size * 1.3,
    )
    body = min(max(row, shortest), look.font * 4) * (y[-1] + 1)
    height = (top + body) * bands
    traces: list[Spec] = []
    layout: Spec = {"shapes": []}
    for number in range(bands):
        part, (axes, _) = slice(number * across, (number + 1) * across), axes_of(number)
        shown = [
            (x, at, c) for at, line in zip(y, table, strict=True) for x, c in enumerate(line[part])
        ]
        traces.append(_texts(shown, look, size, beside and row < look.font * 2.6) | axes)
        layout["shapes"] += [_box(x, at, cell.fill, axes) for x, at, cell in shown]
        start = number * (top + body) + top
        titles = list(map(lines, headers[part]))
        layout |= placed(
            number,
            look.axis(range=[-0.5, across - 0.5], showticklabels=False),
            look.rows_axis(
                dict(zip(y, map(lines, names), strict=True)),
                tickfont={"size": name_size},
                domain=(domain := shares(start, start + body, height, True)),
            ),
        )
        layout["annotations"] = layout.get("annotations", []) + [
            look.note(title, (x + 0.5) / across, domain[1], look.small)
            | {"xanchor": "center", "align": "center"}
            for x, title in enumerate(titles)
        ]
    return look.figure(traces, layout, key, left, height)


def _texts(shown: list[tuple[int, float, Cell]], look: Look, size: int, beside: bool) -> Spec:
    def text(cell: Cell) -> str:
        if not (cell.text and cell.detail):
            return plain(cell.text) or smaller(cell.detail, look)
        detail = (
            smaller(f" ({cell.detail})", look) if beside else f"<br>{smaller(cell.detail, look)}"
        )
        return f"<b>{plain(cell.text)}</b>{detail}"

    x, y, cells = zip(*shown, strict=True)
    return {
        "type": "scatter",
        "mode": "text",
        "name": "cells",
        "x": list(x),
        "y": list(y),
        "text": list(map(text, cells)),
        "textfont": {"size": size, "color": [NEUTRAL if c.fill == EMPTY else INK for c in cells]},
        "hovertext": [cell.hover for cell in cells],
        "hoverinfo": "text",
        "meta": {"links": [cell.link for cell in cells]},
    }


def _box(x: int, y: float, fill: str, axes: Spec) -> Spec:
    corners = {"x0": x - 0.485, "x1": x + 0.485, "y0": y - 0.47, "y1": y + 0.47}
    shape = {"type": "rect", "layer": "below", "fillcolor": fill, "line": {"width": 0}}
    return corners | shape | {"xref": axes["xaxis"], "yref": axes["yaxis"]}

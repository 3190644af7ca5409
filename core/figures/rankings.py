"""One model's groups or words by name, in order, in as many columns as fit."""

import math
from collections.abc import Callable, Sequence

import pandas as pd
import plotly.graph_objects as go

from ..analysis import wording
from ..analysis.results import rows_of
from . import marks
from .style import Look, Spec, axes_of, lines, placed, plain, shares, shortened

_ROWS_IN_ONE_COLUMN = 13

Column = Callable[[slice, float], tuple[list[Spec], Spec]]
"""Some of the rows and a width in pixels, to their traces and value axis."""


def ranking(
    frame: pd.DataFrame, look: Look, labels: Sequence[str], heading: str, link: marks.Link | None
) -> go.Figure:
    rows = rows_of(frame)

    def column(part: slice, pixels: float) -> tuple[list[Spec], Spec]:
        drawn = marks.traces(rows[part], range(len(rows[part])), look, link)
        return drawn, marks.value_axis(rows, look, pixels)

    key = [*marks.key(rows), *look.model_key(frame)]
    return _columns(labels, column, marks.label_pixels(rows, look), heading, key, look)


def word_shares(frame: pd.DataFrame, look: Look, heading: str, links: Sequence[str]) -> go.Figure:
    """Takes the columns model, answer and share."""
    values = list(frame["share"])

    def column(part: slice, _: float) -> tuple[list[Spec], Spec]:
        x, y = values[part], list(range(len(values[part])))
        bars = {
            "type": "bar",
            "orientation": "h",
            "width": 0.62,
            "x": x,
            "y": y,
            "hoverinfo": "none",
        }
        bars |= {
            "marker": {"color": look.colour(frame["model"].iloc[0])},
            "meta": {"links": list(links[part])},
        }
        texts = marks.text_trace(x, y, [f"\u00a0{plain(wording.percent(v))}" for v in x], look.font)
        return [bars, texts], look.axis(range=[0, max(values) * 1.3], showticklabels=False)

    words = list(map(wording.visible_token, frame["answer"]))
    return _columns(words, column, look.pixels("100%  "), heading, look.model_key(frame), look)


def _columns(
    labels: Sequence[str],
    column: Column,
    values: float,
    heading: str,
    key: Sequence[str],
    look: Look,
) -> go.Figure:
    names = [shortened(label, 28) for label in labels]
    left = max(map(look.pixels, names)) + look.font * 1.2
    fitting = int(look.width // (left + values + look.font * 5))
    count = max(1, min(fitting, math.ceil(len(names) / _ROWS_IN_ONE_COLUMN)))
    size, pitch = math.ceil(len(names) / count), look.width / count
    title = look.wrap(heading, look.width / 1.08)
    top, ticks = len(title) * look.line + 6, look.small * 1.9
    row = (look.height - look.foot_height(key) - top - ticks) / size
    height = top + min(max(row, look.font * 1.35), look.font * 3) * size + ticks
    domain = shares(top, height - ticks, height, downwards=True)
    traces: list[Spec] = []
    layout: Spec = {
        "annotations": [look.note(f"<b>{lines(title)}</b>", 0, domain[1]) | {"xshift": -left}]
    }
    for number, start in enumerate(range(0, len(names), size)):
        part = slice(start, start + size)
        drawn, axis = column(part, pitch - left)
        traces += [trace | axes_of(number)[0] for trace in drawn]
        across = shares(number * pitch, (number + 1) * pitch - left, look.width - left)
        rows = look.rows_axis(
            dict(enumerate(map(plain, names[part]))), domain=domain, range=[size - 0.45, -0.55]
        )
        layout |= placed(number, axis | {"domain": across}, rows)
    return look.figure(traces, layout, key, left, height)

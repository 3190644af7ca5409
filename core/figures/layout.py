"""What every chart's drawing shares: a sheet, panels, scales and marks."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .canvas import LINE_HEIGHT, Canvas
from .charts import Axis, Key, Span, Tone

Json = dict[str, Any]
INK, GREY, PAPER = Tone.NEUTRAL.value, Tone.BASELINE.value, "#FFFFFF"
GRID = "rgba(128, 132, 149, 0.28)"
_NARROWEST_PANEL = 10
"""In ems."""


class Box(NamedTuple):
    """A panel's plotting area, in pixels from the figure's top left corner."""

    left: float
    top: float
    width: float
    height: float


class Margins(NamedTuple):
    """The room around each panel, in pixels."""

    left: float
    right: float = 0


@dataclass
class Sheet:
    """A figure that is being drawn: its panels' boxes, and what has been put on them."""

    canvas: Canvas
    height: float
    boxes: list[Box] = field(default_factory=list)
    traces: list[Json] = field(default_factory=list)
    annotations: list[Json] = field(default_factory=list)
    axes: Json = field(default_factory=dict)

    def write(self, text: str, left: float, top: float, **style: Any) -> None:
        """Put marked-up text at a place in pixels. By default that is its bottom left corner."""
        place = {"x": left / self.canvas.width, "y": 1 - top / self.height}
        anchors = {"xanchor": "left", "yanchor": "bottom", "xref": "paper", "yref": "paper"}
        plain = {"showarrow": False, "borderpad": 0, "align": "left"}
        self.annotations.append({"text": text, **place, **anchors, **plain, **style})

    def add(self, panel: int, **trace: Any) -> None:
        axes = {"xaxis": f"x{_suffix(panel)}", "yaxis": f"y{_suffix(panel)}"}
        self.traces.append({"type": "scatter", "hoverinfo": "skip", **axes, **trace})

    def set_axes(self, panel: int, x: Json, y: Json) -> None:
        box, width, suffix = self.boxes[panel], self.canvas.width, _suffix(panel)
        across = [box.left / width, min(1, (box.left + box.width) / width)]
        upward = [1 - (box.top + box.height) / self.height, 1 - box.top / self.height]
        common: Json = {"fixedrange": True, "zeroline": False, "showgrid": False, "tickangle": 0}
        common["ticks"] = ""
        self.axes[f"xaxis{suffix}"] = {**common, "domain": across, "anchor": f"y{suffix}", **x}
        self.axes[f"yaxis{suffix}"] = {**common, "domain": upward, "anchor": f"x{suffix}", **y}


def _suffix(panel: int) -> str:
    return str(panel + 1) if panel else ""


def tile(
    canvas: Canvas,
    titles: list[str],
    margins: Margins,
    panel_height: float,
    x_title: str,
    header: float,
) -> Sheet:
    """Lay out a panel for each title: side by side, or else one above the other."""
    font, line = canvas.font, canvas.font * LINE_HEIGHT
    beside = margins.left + margins.right + (0.8 * font if len(titles) > 1 else 0)
    is_roomy = canvas.width / len(titles) - beside >= _NARROWEST_PANEL * font
    columns = len(titles) if is_roomy or canvas.height else 1
    pitch = canvas.width / columns

    wrapped = [canvas.wrap((Span(title, is_bold=True),), pitch - font) for title in titles]
    title_height = line * max(map(len, wrapped)) + 0.3 * font if any(titles) else 0
    x_lines = canvas.wrap(x_title, canvas.width)
    around = title_height + 1.6 * font
    footer = line * len(x_lines) + 0.1 * font
    if canvas.height:
        panel_height = min(1.6 * panel_height, canvas.height - header - around - footer)
    bands = len(titles) // columns
    sheet = Sheet(canvas, round(header + bands * (panel_height + around) + footer))

    centred: Json = {"xanchor": "center", "align": "center"}
    for number, lines in enumerate(wrapped):
        band, column = divmod(number, columns)
        top = header + band * (panel_height + around) + title_height
        sheet.boxes.append(Box(margins.left + column * pitch, top, pitch - beside, panel_height))
        if title_height:
            sheet.write(canvas.markup(*lines), (column + 0.5) * pitch, top - 0.2 * font, **centred)

    half = max(map(canvas.text_width, x_lines)) / 2
    middle = min((canvas.width + margins.left - margins.right) / 2, canvas.width - half)
    sheet.write(canvas.markup(*x_lines), max(middle, half), sheet.height, **centred)
    return sheet


def scale(axis: Axis, pixels: float, before: float, after: float) -> Json:
    """A Plotly axis of `pixels` in all, with some of them left free at each end."""
    low, high = axis.span
    per_pixel = (high - low) / max(pixels - before - after, 1)
    return {
        "range": [low - before * per_pixel, high + after * per_pixel],
        "tickvals": list(axis.ticks),
        "ticktext": list(axis.ticks.values()),
        "showgrid": True,
        "gridcolor": GRID,
    }


def x_scale(axis: Axis, canvas: Canvas, pixels: float, before: float, after: float) -> Json:
    """As `scale`, but a tick's label is left out if it would touch the one before it."""
    drawn = scale(axis, pixels, before, after)
    (low, high), free_from = drawn["range"], -math.inf
    for at, (value, text) in enumerate(axis.ticks.items()):
        middle, half = pixels * (value - low) / (high - low), canvas.text_width(text) * 0.6
        if middle - half > free_from:
            free_from = middle + half + 0.2 * canvas.font
        else:
            drawn["ticktext"][at] = ""
    return drawn


def marker(key: Key, size: float) -> Json:
    symbol, is_filled, _ = key.shape.value
    return {
        "symbol": symbol,
        "size": size * (0.88 if symbol in ("square", "diamond") else 1),
        "color": key.tone.value if is_filled else PAPER,
        "line": {"color": key.tone.value, "width": size / 6},
    }


def pale(tone: Tone, opacity: float) -> str:
    """The ink is grey when pale, so that it shows on a dark page too."""
    colour = GREY if tone is Tone.NEUTRAL else tone.value
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, {opacity})"


def spread_apart(places: list[float], gaps: list[float], low: float, high: float) -> list[float]:
    """Move sorted places as little as will leave `gaps` between them, within `low` and `high`."""
    moved = [min(max(place, low), high) for place in places]
    for _ in range(20 * len(moved)):
        for at, gap in enumerate(gaps):
            overlap = max(0, gap - (moved[at + 1] - moved[at]))
            moved[at] = max(low, moved[at] - overlap / 2)
            moved[at + 1] = min(high, moved[at + 1] + overlap / 2)
    return moved

"""The one layout that every chart uses, for a page, a slide, a phone or print."""

import html
import math
import re
import textwrap
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .charts import Axis, Key, Tone
from .profanity import mask_profanity

Json = dict[str, Any]
INK, GREY, PAPER = Tone.NEUTRAL.value, Tone.BASELINE.value, "#FFFFFF"
GRID = "rgba(128, 132, 149, 0.28)"
_LONGEST_WORD = 14
LINE_HEIGHT = 1.3
"""In ems. Plotly fixes it."""


@dataclass(frozen=True)
class Canvas:
    """The room for a chart, in pixels."""

    width: int
    font: int
    height: int | None = None
    """Given on a slide, which a chart must fill. Elsewhere a chart grows with its rows."""
    is_print: bool = False
    masks_profanity: bool = True

    def text_width(self, text: str) -> float:
        """An estimate. Print allows for the widest font that a machine may substitute."""
        return len(text) * self.font * (0.56 if self.is_print else 0.51)

    def wrap(self, text: str, width: float) -> list[str]:
        """Lines of about `width`. Only a very long word is ever broken."""
        letters = max(4, round(width / self.text_width("x")))
        is_long = max(map(len, re.split("[ -]", text))) > _LONGEST_WORD
        return textwrap.wrap(text, letters, break_long_words=is_long) or [""]

    def markup(self, *lines: str) -> str:
        """Lines of plain text, escaped so that Plotly shows them as they are."""
        shown = map(mask_profanity, lines) if self.masks_profanity else lines
        return "<br>".join(html.escape(line, quote=False) for line in shown)


class Box(NamedTuple):
    """A panel's plotting area, in pixels from the figure's top left corner."""

    left: float
    top: float
    width: float
    height: float
    has_labels: bool


class Margins(NamedTuple):
    """The room around each panel, in pixels."""

    labels: float
    above: float
    right: float = 0
    shares_labels: bool = True
    """Whether only the first panel in a row of panels needs the room for labels."""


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
    header: float = 0,
    least_ems: float = 10,
) -> Sheet:
    """Lay out a panel for each title, in as few rows as leave each `least_ems` of width."""
    font, line = canvas.font, canvas.font * LINE_HEIGHT
    shared = margins.labels if margins.shares_labels else 0
    own = margins.labels - shared + margins.right + (0.8 * font if len(titles) > 1 else 0)
    fitting = max(1, int((canvas.width - shared) // (own + least_ems * font)))
    bands = 1 if canvas.height else math.ceil(len(titles) / fitting)
    columns = math.ceil(len(titles) / bands)
    pitch = (canvas.width - shared) / columns
    width = pitch - own

    title_room = pitch - 0.6 * font if margins.shares_labels else pitch - font
    wrapped = [canvas.wrap(title, title_room / 1.06) for title in titles]
    title_height = line * max(map(len, wrapped)) + 0.3 * font if any(titles) else 0
    x_lines = canvas.wrap(x_title, canvas.width)
    around = title_height + margins.above + 1.6 * font
    footer = line * len(x_lines) + 0.1 * font
    if canvas.height:
        panel_height = min(1.6 * panel_height, canvas.height - header - around - footer)
    sheet = Sheet(canvas, round(header + bands * (panel_height + around) + footer))

    for number, lines in enumerate(wrapped):
        band, column = divmod(number, columns)
        left = margins.labels + column * pitch
        top = header + band * (panel_height + around) + title_height
        has_labels = column == 0 or not margins.shares_labels
        sheet.boxes.append(Box(left, top + margins.above, width, panel_height, has_labels))
        middle = left + (width if margins.shares_labels else width - margins.labels) / 2
        title = f"<b>{canvas.markup(*lines)}</b>"
        if any(lines):
            sheet.write(title, middle, top - 0.2 * font, xanchor="center", align="center")

    half = max(map(canvas.text_width, x_lines)) / 2
    middle = min((canvas.width + margins.labels - margins.right) / 2, canvas.width - half)
    sheet.write(canvas.markup(*x_lines), middle, sheet.height, xanchor="center", align="center")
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

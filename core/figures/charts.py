"""What a chart shows, as plain values. Nothing here depends on the size of a screen."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple


class Shape(Enum):
    """Each is a Plotly symbol, whether it is filled, and the character that stands for it."""

    DOT = ("circle", True, "●")
    RING = ("circle", False, "○")
    DIAMOND = ("diamond", True, "◆")
    TRIANGLE = ("triangle-up", True, "▲")
    BOX = ("square", False, "□")


class Tone(Enum):
    """The one meaning of each colour. The colours read on white and on the dark theme alike."""

    NEGATED = "#D2501A"
    AFFIRMED = "#2A7CCB"
    BASELINE = "#777E8B"
    NEUTRAL = "#1F2430"


_USUAL_SHAPES = {
    Tone.NEGATED: Shape.DOT,
    Tone.AFFIRMED: Shape.RING,
    Tone.BASELINE: Shape.BOX,
    Tone.NEUTRAL: Shape.DIAMOND,
}


class Key(NamedTuple):
    """A kind of mark, and the words that name it on the chart."""

    label: str
    tone: Tone
    own_shape: Shape | None = None

    @property
    def shape(self) -> Shape:
        return self.own_shape or _USUAL_SHAPES[self.tone]


@dataclass(frozen=True)
class Mark:
    value: float
    text: str = ""
    """Printed beside the mark, where there is room."""
    interval: tuple[float, float] | None = None
    hover: str = ""
    link: str = ""
    x: float = 0
    """Its place along a line."""


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: Mapping[float, str]
    span: tuple[float, float] = (0, 1)
    reference: float | None = None
    """Where to draw a dashed line across the chart, as at chance."""


@dataclass(frozen=True)
class Row:
    label: str
    marks: Mapping[Key, Mark]
    note: str = ""
    """Set in italics after the label."""
    stands_out: bool = False


@dataclass(frozen=True)
class RowPanel:
    rows: Sequence[Row]
    axis: Axis
    title: str = ""


@dataclass(frozen=True)
class RowChart:
    """Labelled rows of dots or bars. Two dots in a row are joined by a line."""

    panels: Sequence[RowPanel]
    as_bars: bool = False
    rows_title: str = ""


@dataclass(frozen=True)
class Line:
    key: Key
    marks: Sequence[Mark]
    stands_out: bool = True


@dataclass(frozen=True)
class LineChart:
    """Lines that are labelled at one end, or points that are not joined. Panels go by title."""

    panels: Mapping[str, Sequence[Line]]
    x: Axis
    y: Axis
    labels_at_start: bool = False
    is_joined: bool = True


class Cells(NamedTuple):
    rows: Sequence[str]
    values: Sequence[Sequence[float]]
    """For each row, a value for each column."""
    hovers: Sequence[Sequence[str]]


@dataclass(frozen=True)
class HeatMap:
    """Named rows against columns that count from 1. Panels go by title."""

    panels: Mapping[str, Cells]
    columns_title: str
    colour_title: str
    strongest: float
    """The value that gets the full colour."""


@dataclass(frozen=True)
class Listing:
    """Lines of text, each with a verdict in bold."""

    lines: Sequence[tuple[str, str]]


Chart = RowChart | LineChart | HeatMap | Listing


def percent_axis(title: str, lowest: float = 0, highest: float = 1) -> Axis:
    """An axis for shares, with a tick at each half, or at each quarter if it is short."""
    step = 0.5 if highest - lowest >= 1 else 0.25
    places = (step * number for number in range(-4, 5))
    ticks = {at: f"{at:.0%}".replace("-", "−") for at in places if lowest <= at <= highest}
    return Axis(title, ticks, (lowest, highest))


def counting_ticks(last: int) -> list[int]:
    """At most twelve whole numbers from 1 to `last`, evenly spaced and ending on it."""
    return sorted(range(last, 0, -math.ceil(last / 12)))

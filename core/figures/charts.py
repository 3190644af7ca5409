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


class Span(NamedTuple):
    """Some words in one style. A page, a chart and a PowerPoint file can each show it."""

    text: str
    tone: Tone | None = None
    is_bold: bool = False
    is_highlighted: bool = False
    link: str = ""


Text = tuple[Span, ...]


def spans(text: str | Text) -> Text:
    return (Span(text),) if isinstance(text, str) else text


def plain(text: str | Text) -> str:
    return "".join(span.text for span in spans(text))


class Key(NamedTuple):
    """A kind of mark, and the words that name it on the chart."""

    label: str
    tone: Tone
    own_shape: Shape | None = None

    @property
    def shape(self) -> Shape:
        return self.own_shape or _USUAL_SHAPES[self.tone]

    @property
    def symbol(self) -> str:
        return self.shape.value[2]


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
    label: str | Text
    marks: Mapping[Key, Mark]
    cells: Sequence[Mark | None] = ()
    """One for each of the chart's columns."""
    others: Sequence[float] = ()
    """Values for comparison, drawn as faint ticks."""
    link: str = ""
    """Where a click on the label leads."""


class Column(NamedTuple):
    title: str
    subtitle: str = ""
    """It is left out where the column is narrow."""
    is_shaded: bool = False
    """Whether each cell is coloured by its value, from 0 to 1."""


@dataclass(frozen=True)
class RowChart:
    """Labelled rows of dots or bars, and then any columns. Two dots in a row are joined."""

    groups: Mapping[str, Sequence[Row]]
    """The rows by their heading, which may be empty."""
    axis: Axis
    columns: Sequence[Column] = ()
    as_bars: bool = False

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.groups.values() for row in rows]

    @property
    def is_shaded(self) -> bool:
        return any(column.is_shaded for column in self.columns)


@dataclass(frozen=True)
class Line:
    key: Key
    marks: Sequence[Mark]
    stands_out: bool = True


@dataclass(frozen=True)
class LineChart:
    """Lines that are labelled at one end. Panels go by title."""

    panels: Mapping[str, Sequence[Line]]
    x: Axis
    y: Axis
    labels_at_start: bool = False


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
    key: Text
    """What the colours mean: orange is above 0, and grey below."""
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

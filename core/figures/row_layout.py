"""Where the parts of a chart of rows go: labels, then the scale, then any columns."""

from dataclasses import dataclass
from typing import NamedTuple

from .canvas import LINE_HEIGHT, Canvas
from .charts import Column, Key, Row, RowChart, Span, Text, Tone, plain, spans

_MOST_FOR_LABELS, _MOST_FOR_SENTENCES = 0.5, 0.68
"""Shares of the width that the columns leave."""
_SENTENCE_WORDS = 5
_SUBTITLE_EMS = 7


class Band(NamedTuple):
    """The strip of a row, or of a heading if `row` is None."""

    row: Row | None
    lines: list[Text]
    middle: float
    height: float


class Strip(NamedTuple):
    """The strip of a column."""

    left: float
    width: float
    title: list[Text]
    is_turned: bool
    """Whether its title is turned on its side, for lack of room."""


@dataclass(frozen=True)
class RowLayout:
    """In pixels from the top left corner."""

    bands: list[Band]
    strips: list[Strip]
    labels_end: float
    labels_from_the_left: bool
    scale_ends: tuple[float, float]
    """Where the axis's lowest and highest values lie."""
    marks_end: float
    legend: list[Text]
    header: float
    footer: float
    """Where the rows end, and the ticks' labels begin."""
    height: float


def side_of(key: Key, row: Row) -> str:
    """The values of two dots go on their outer sides."""
    lowest = min(row.marks, key=lambda each: row.marks[each].value)
    return "left" if key == lowest and len(row.marks) > 1 else "right"


def lay_out(chart: RowChart, canvas: Canvas) -> RowLayout:
    font, rows = canvas.font, chart.rows
    are_sentences = any(len(plain(row.label).split()) > _SENTENCE_WORDS for row in rows)
    least = [_least_width(chart, at, canvas) for at in range(len(chart.columns))]
    share = _MOST_FOR_SENTENCES if are_sentences else _MOST_FOR_LABELS
    most = (
        canvas.width - sum(least) - 4 * font
        if chart.is_shaded
        else share * (canvas.width - sum(least))
    )
    labels_end = min(max(canvas.text_width(row.label) for row in rows), most)

    widths = _column_widths(chart, least, canvas.width - labels_end, canvas)
    marks_end = canvas.width - sum(widths)
    strips = [
        _strip(column, marks_end + sum(widths[:at]), widths[at], canvas)
        for at, column in enumerate(chart.columns)
    ]
    legend = canvas.wrap(_legend(chart), marks_end - 0.5 * font)
    heights = [_title_height(strip, canvas) for strip in strips]
    header = max([font * LINE_HEIGHT * len(legend), *heights]) + 0.4 * font
    ticks = 1.5 * font if chart.axis.ticks else 0.1 * font
    bands = _bands(chart, canvas, labels_end, header, ticks)
    footer = bands[-1].middle + bands[-1].height / 2
    ends = _scale_ends(chart, canvas, labels_end, marks_end)
    return RowLayout(
        bands,
        strips,
        labels_end,
        are_sentences or any(chart.groups),
        ends,
        marks_end,
        legend,
        header,
        footer,
        footer + ticks,
    )


def _least_width(chart: RowChart, at: int, canvas: Canvas) -> float:
    texts = (cell.text for row in chart.rows if (cell := row.cells[at]))
    widest = max(map(canvas.text_width, texts), default=0)
    return max(widest + 0.6 * canvas.font, 2.6 * canvas.font)


def _column_widths(chart: RowChart, least: list[float], room: float, canvas: Canvas) -> list[float]:
    """Shaded columns take most of the room. Others take what their titles need, if there is any."""
    widths = []
    for column, smallest in zip(chart.columns, least, strict=True):
        if column.is_shaded:
            wanted = min(0.8 * room, room - 5 * canvas.font) / len(least)
        else:
            words = [(Span(word, is_bold=True),) for word in column.title.split()]
            two_lines = 0.66 * canvas.text_width(column.title)
            wanted = max([two_lines, *map(canvas.text_width, words)]) + canvas.font
            wanted = min(wanted, 0.4 * room / len(least))
        widths.append(max(wanted, smallest))
    return widths


def _strip(column: Column, left: float, width: float, canvas: Canvas) -> Strip:
    title, room = (Span(column.title, is_bold=True),), width - 0.3 * canvas.font
    words = [canvas.text_width((Span(word, is_bold=True),)) for word in column.title.split()]
    if max(words, default=0) > room:
        return Strip(left, width, [title], True)
    lines = canvas.wrap(title, room)
    if column.subtitle and width >= _SUBTITLE_EMS * canvas.font:
        lines += canvas.wrap(column.subtitle, room - canvas.font)
    return Strip(left, width, lines, False)


def _title_height(strip: Strip, canvas: Canvas) -> float:
    if strip.is_turned:
        return max(map(canvas.text_width, strip.title))
    return canvas.font * LINE_HEIGHT * len(strip.title)


def _legend(chart: RowChart) -> Text:
    """What the scale measures, and then each kind of mark, in the order of the first row's."""
    first = chart.rows[0].marks
    keys = dict.fromkeys(key for row in chart.rows for key in row.marks if key.label)
    legend = [Span(chart.axis.title)] if chart.axis.title else []
    for key in sorted(keys, key=lambda key: first[key].value if key in first else 2):
        name = f"{key.symbol} {key.label}".replace(" ", "\u00a0")
        legend += [Span("\u2003 " if legend else ""), Span(name, key.tone, is_bold=True)]
    return tuple(legend)


def _bands(
    chart: RowChart, canvas: Canvas, label_room: float, top: float, ticks: float
) -> list[Band]:
    font = canvas.font
    usual = 1.7 if any(chart.groups) else 2.75 if chart.is_shaded else 1.9
    usual = 1.45 if canvas.is_print else usual
    wanted: list[tuple[Row | None, list[Text], float]] = []
    for heading, rows in chart.groups.items():
        if heading:
            lines = canvas.wrap((Span(heading, Tone.NEUTRAL, is_bold=True),), canvas.width)
            wanted.append((None, lines, font * (LINE_HEIGHT * len(lines) + 0.5)))
        for row in rows:
            lines = canvas.wrap(spans(row.label), label_room)
            wanted.append((row, lines, font * max(usual, LINE_HEIGHT * len(lines) + 0.25)))
    stretch = 1.0
    if canvas.height:
        stretch = min(1.7, (canvas.height - top - ticks) / sum(height for *_, height in wanted))
    bands = []
    for owner, lines, height in wanted:
        bands.append(Band(owner, lines, top + stretch * height / 2, stretch * height))
        top += stretch * height
    return bands


def _scale_ends(chart: RowChart, canvas: Canvas, start: float, end: float) -> tuple[float, float]:
    """The scale leaves room for the values that are printed beyond either of its ends."""
    low, high = chart.axis.span
    font = canvas.font
    tick = max(map(canvas.text_width, list(chart.axis.ticks.values())[-1:]), default=0)
    beyond = {"left": 0.5 * font if chart.as_bars else font, "right": max(0.7 * font, tick / 2)}
    for row in chart.rows:
        for key, mark in row.marks.items():
            side, place = side_of(key, row), (mark.value - low) / (high - low)
            # A mark that lies inside the scale has some of that room already.
            inside = 0.5 * (end - start) * (place if side == "left" else 1 - place)
            needed = canvas.text_width((Span(mark.text, is_bold=True),)) + 1.3 * font
            beyond[side] = max(beyond[side], needed - inside if mark.text else 0)
    return start + beyond["left"], max(end - beyond["right"], start + beyond["left"] + font)

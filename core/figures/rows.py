"""Rows of dots or bars. Across, the figure is in the units of its values; down, in pixels."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .canvas import Canvas
from .charts import Key, Mark, Row, RowChart, Span, Tone
from .layout import GREY, GRID, Box, Json, Sheet, marker, pale
from .row_layout import Band, RowLayout, lay_out, side_of

_CLEAR = "rgba(0, 0, 0, 0)"
_STRONGEST_SHADE = 0.72
"""Any stronger, and a cell's number would be hard to read in one of the two themes."""


class _Patch(NamedTuple):
    """A rectangle. `start` and `end` are values on the scale."""

    start: float
    end: float
    middle: float
    height: float


def draw_rows(chart: RowChart, canvas: Canvas) -> Sheet:
    layout = lay_out(chart, canvas)
    sheet = Sheet(canvas, round(layout.height), [Box(0, 0, canvas.width, round(layout.height))])
    drawing = _Drawing(chart, layout, sheet)
    across = [drawing.value_at(0), drawing.value_at(canvas.width)]
    hidden = {"visible": False}
    sheet.set_axes(0, {"range": across, **hidden}, {"range": [sheet.height, 0], **hidden})
    drawing.scale()
    drawing.comparisons()
    for key in reversed(dict.fromkeys(key for row in chart.rows for key in row.marks)):
        drawing.marks(key)
    drawing.columns()
    drawing.labels()
    drawing.targets()
    return sheet


@dataclass(frozen=True)
class _Drawing:
    chart: RowChart
    layout: RowLayout
    sheet: Sheet

    @property
    def canvas(self) -> Canvas:
        return self.sheet.canvas

    @property
    def rows(self) -> list[tuple[Row, Band]]:
        return [(band.row, band) for band in self.layout.bands if band.row]

    def value_at(self, pixel: float) -> float:
        (low, high), (start, end) = self.chart.axis.span, self.layout.scale_ends
        return low + (high - low) * (pixel - start) / (end - start)

    def scale(self) -> None:
        axis, layout, canvas = self.chart.axis, self.layout, self.canvas
        for row_of, bands in itertools.groupby(layout.bands, key=lambda band: bool(band.row)):
            if row_of:
                first, *_, last = [*bands] * 2
                top, foot = first.middle - first.height / 2, last.middle + last.height / 2
                self._lines([(at, at, top, foot) for at in axis.ticks], color=GRID, width=1)
                if at := axis.reference:
                    self._lines([(at, at, top, foot)], color=GREY, width=2, dash="dash")
        per_pixel, free_from, ticks = self.value_at(1) - self.value_at(0), -1e9, []
        for at, text in axis.ticks.items():
            half = per_pixel * (canvas.text_width(text) + 0.4 * canvas.font) / 2
            if at - half > free_from:
                ticks.append((at, layout.footer + 0.8 * canvas.font, canvas.markup(text)))
                free_from = at + half
        self._texts(ticks, "middle center")
        widest = max(map(canvas.text_width, layout.legend))
        left = max(0, min(layout.scale_ends[0], layout.marks_end - 0.5 * canvas.font - widest))
        self.sheet.write(canvas.markup(*layout.legend), left, layout.header - 0.3 * canvas.font)

    def comparisons(self) -> None:
        """The line between two dots, and the faint ticks."""
        font, joins, others = self.canvas.font, [], []
        for row, band in self.rows:
            values = [mark.value for mark in row.marks.values()]
            if len(values) > 1:
                joins.append((min(values), max(values), band.middle, band.middle))
            others += [(x, x, band.middle - font / 3, band.middle + font / 3) for x in row.others]
        self._lines(others, color=pale(Tone.BASELINE, 0.5), width=font / 9)
        self._lines(joins, color=pale(Tone.BASELINE, 0.55), width=font / 6)

    def marks(self, key: Key) -> None:
        font = self.canvas.font
        own = [(row, band, row.marks[key]) for row, band in self.rows if key in row.marks]
        intervals = [
            _Patch(*mark.interval, band.middle + font * _shift(key, row), font * _thickness(row))
            for row, band, mark in own
            if mark.interval
        ]
        self._patches(intervals, pale(key.tone, 0.2))
        look = marker(key, 0.85 * font)
        if self.chart.as_bars:
            bars = [_Patch(0, mark.value, band.middle, 0.75 * font) for _, band, mark in own]
            self._patches(bars, key.tone.value)
            look = {"opacity": 0, "size": 0.3 * font}
        texts = [(Span(f"\u00a0{mark.text}\u00a0", is_bold=True),) for *_, mark in own]
        self.sheet.add(
            0,
            name=key.label,
            mode="markers+text",
            x=[mark.value for *_, mark in own],
            y=[band.middle for _, band, _ in own],
            marker=look,
            text=list(map(self.canvas.markup, texts)),
            textposition=[f"middle {side_of(key, row)}" for row, *_ in own],
            textfont={"color": key.tone.value},
        )

    def columns(self) -> None:
        canvas, foot = self.canvas, self.layout.header - 0.3 * self.canvas.font
        for at, strip in enumerate(self.layout.strips):
            middle = strip.left + strip.width / 2
            style: Json = {"textangle": -90} if strip.is_turned else {"align": "center"}
            self.sheet.write(canvas.markup(*strip.title), middle, foot, xanchor="center", **style)
            cells = [(band, cell) for row, band in self.rows if (cell := row.cells[at])]
            if self.chart.columns[at].is_shaded:
                ends = self.value_at(strip.left + 1.5), self.value_at(middle * 2 - strip.left - 1.5)
                self._patches(
                    [_Patch(*ends, band.middle, band.height - 3) for band, _ in cells],
                    [pale(Tone.NEGATED, 0.05 + _STRONGEST_SHADE * c.value) for _, c in cells],
                )
            x = self.value_at(middle)
            texts = [(x, band.middle, canvas.markup(cell.text)) for band, cell in cells]
            self._texts(texts, "middle center")

    def labels(self) -> None:
        layout = self.layout
        x = self.value_at(1 if layout.labels_from_the_left else layout.labels_end)
        texts = [(x, band.middle, self.canvas.markup(*band.lines)) for band in layout.bands]
        self._texts(texts, "middle right" if layout.labels_from_the_left else "middle left")

    def targets(self) -> None:
        """Unseen patches share each row out, so that a click near a mark finds it."""
        layout, found = self.layout, list[tuple[_Patch, Mark]]()
        for row, band in self.rows:
            marks = sorted(row.marks.values(), key=lambda mark: mark.value)
            between = [(one.value + other.value) / 2 for one, other in itertools.pairwise(marks)]
            start = self.value_at(layout.labels_end if row.link else 0)
            edges = itertools.pairwise([start, *between, self.value_at(layout.marks_end)])
            own = list(zip(edges, marks, strict=False))
            if row.link:
                own.append(((self.value_at(0), start), Mark(0, hover="Open", link=row.link)))
            for strip, cell in zip(layout.strips, row.cells, strict=True):
                ends = self.value_at(strip.left), self.value_at(strip.left + strip.width)
                own += [(ends, cell)] if cell else []
            found += [(_Patch(*edge, band.middle, band.height), mark) for edge, mark in own]
        self._patches(
            [patch for patch, _ in found],
            _CLEAR,
            hoverinfo="text",
            hovertext=[self.canvas.markup(*mark.hover.splitlines()) for _, mark in found],
            customdata=[mark.link for _, mark in found],
        )

    def _lines(self, lines: Sequence[tuple[float, float, float, float]], **style: Any) -> None:
        """Each is given by its two values, and then its two heights."""
        if lines:
            x = [at for line in lines for at in (*line[:2], None)]
            y = [at for line in lines for at in (*line[2:], None)]
            self.sheet.add(0, x=x, y=y, mode="lines", line=style)

    def _texts(self, texts: Iterable[tuple[float, float, str]], position: str) -> None:
        if columns := list(zip(*texts, strict=True)):
            x, y, text = map(list, columns)
            self.sheet.add(0, x=x, y=y, text=text, mode="text", textposition=position)

    def _patches(self, patches: Sequence[_Patch], colour: str | list[str], **more: Any) -> None:
        if patches:
            self.sheet.add(
                0,
                type="bar",
                orientation="h",
                base=[patch.start for patch in patches],
                x=[patch.end - patch.start for patch in patches],
                y=[patch.middle for patch in patches],
                width=[patch.height for patch in patches],
                marker={"color": colour, "line": {"width": 0}},
                **more,
            )


def _thickness(row: Row) -> float:
    """In ems. A lone mark's band is taller than its value, which would otherwise hide its end."""
    return 0.5 if len(row.marks) > 1 else 1.3


def _shift(key: Key, row: Row) -> float:
    """Two bands that overlap go above and below the line, so that both of their ends show."""
    intervals = [mark.interval for mark in row.marks.values() if mark.interval]
    if len(intervals) < 2 or max(low for low, _ in intervals) > min(high for _, high in intervals):
        return 0
    return -0.27 if key == next(iter(row.marks)) else 0.27

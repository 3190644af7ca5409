"""Rows of dots or bars."""

import itertools
from collections.abc import Sequence

from .charts import Key, Mark, Row, RowChart, RowPanel, Tone
from .layout import (
    GREY,
    LINE_HEIGHT,
    Canvas,
    Margins,
    Sheet,
    marker,
    pale,
    spread_apart,
    tile,
    x_scale,
)

_EMS_FOR_BOTH_VALUES = 12
"""A narrower panel prints no values beside a pair of dots."""


def draw_rows(chart: RowChart, canvas: Canvas) -> Sheet:
    font, first = canvas.font, chart.panels[0]
    rows = [row for panel in chart.panels for row in panel.rows]
    keys = list(dict.fromkeys(key for row in rows for key in row.marks if key.label))
    names = {tuple(row.label for row in panel.rows) for panel in chart.panels}

    widest = max(canvas.text_width(f"{row.label}  {row.note}".strip()) for row in rows)
    # Wrapped labels make every row taller, which print can least afford. Lone marks need less room.
    is_simple = len(chart.panels) == 1 and not keys
    most_for_labels = 0.62 if canvas.is_print and is_simple else 0.48
    label_room = min(1.04 * widest, most_for_labels * canvas.width / len(names))
    usual_height = 1.5 if canvas.is_print else 2.2
    most_lines = max(len(_label_lines(row, canvas, label_room)) for row in rows)
    row_height = font * max(usual_height, LINE_HEIGHT * most_lines)
    key_width = sum(_key_width(key, canvas) for key in keys)
    key_lines = len(keys) if key_width > canvas.width else 1
    header = font * (LINE_HEIGHT * key_lines + 0.2) if keys or chart.rows_title else 0.2 * font
    sheet = tile(
        canvas,
        [panel.title for panel in chart.panels],
        Margins(label_room + 0.4 * font, 0, 0.8 * font, shares_labels=len(names) == 1),
        row_height * max(len(panel.rows) for panel in chart.panels),
        first.axis.title,
        header,
        least_ems=6 if canvas.is_print else 9,
    )
    ranges = [_panel(sheet, at, chart, label_room) for at in range(len(chart.panels))]

    def pixel_of(value: float) -> float:
        low, high = ranges[0]
        return sheet.boxes[0].left + sheet.boxes[0].width * (value - low) / (high - low)

    if len(chart.panels) == 1 and set(keys) == set(first.rows[0].marks):
        places = {key: pixel_of(first.rows[0].marks[key].value) for key in keys}
    else:
        places = dict.fromkeys(keys, (canvas.width + label_room) / 2)
    _name_the_keys(sheet, places, header, is_stacked=key_lines > 1)
    if chart.rows_title:
        sheet.write(canvas.markup(chart.rows_title), 0, header, font={"color": GREY})
    return sheet


def _label_lines(row: Row, canvas: Canvas, room: float) -> list[str]:
    """Marked-up lines. The note goes under a label that leaves no room for it."""
    lines = [canvas.markup(line) for line in canvas.wrap(row.label, room)]
    if row.stands_out:
        lines = [f"<b>{line}</b>" for line in lines]
    if not row.note:
        return lines
    note = f"<i>{canvas.markup(row.note)}</i>"
    if canvas.text_width(f"{row.label}  {row.note}") > room:
        return [*lines, note]
    return [f"{lines[0]}\u2002{note}"]


def _key_width(key: Key, canvas: Canvas) -> float:
    """Its label in bold, with its symbol and some space."""
    return 1.1 * canvas.text_width(key.label) + 2.4 * canvas.font


def _name_the_keys(sheet: Sheet, places: dict[Key, float], bottom: float, is_stacked: bool) -> None:
    canvas, keys = sheet.canvas, sorted(places, key=places.__getitem__)
    texts = [
        f'<span style="color:{key.tone.value}"><b>{key.shape.value[2]} '
        f"{canvas.markup(key.label)}</b></span>"
        for key in keys
    ]
    if is_stacked:
        sheet.write("<br>".join(texts), 0, bottom)
    elif keys:
        halves = [_key_width(key, canvas) / 2 for key in keys]
        gaps = [left + right for left, right in itertools.pairwise(halves)]
        wanted = [places[key] for key in keys]
        middles = spread_apart(wanted, gaps, halves[0], canvas.width - halves[-1])
        for text, middle in zip(texts, middles, strict=True):
            sheet.write(text, middle, bottom, xanchor="center")


def _has_pairs(rows: Sequence[Row]) -> bool:
    return any(len(row.marks) > 1 for row in rows)


def _panel(sheet: Sheet, at: int, chart: RowChart, label_room: float) -> list[float]:
    """Draw one panel, and give the range of its axis."""
    canvas, box, panel = sheet.canvas, sheet.boxes[at], chart.panels[at]
    font, rows = canvas.font, panel.rows
    has_values = box.width > font * (_EMS_FOR_BOTH_VALUES if _has_pairs(rows) else 6)
    low, high = panel.axis.span
    # Panels of one span leave the same room for values, so that they have the same scale.
    alike = [row for one in chart.panels if one.axis.span == panel.axis.span for row in one.rows]
    marks = [(mark, _side(key, row)) for row in alike for key, mark in row.marks.items()]
    near = (high - low) / 4
    at_left = [mark for mark, side in marks if "left" in side and mark.value < low + near]
    at_right = [mark for mark, side in marks if "right" in side and mark.value > high - near]

    def room_for(near_the_end: list[Mark]) -> float:
        texts = [mark.text for mark in near_the_end if has_values]
        return font * max((1.3 + 0.7 * len(text) for text in texts), default=0.9)

    x = x_scale(panel.axis, canvas, box.width, room_for(at_left), room_for(at_right))
    labels = ["<br>".join(_label_lines(row, canvas, label_room)) for row in rows]
    y = {
        "range": [max(len(one.rows) for one in chart.panels) - 0.5, -0.5],
        "tickvals": list(range(len(rows))),
        "ticktext": labels,
        "showticklabels": box.has_labels,
    }
    sheet.set_axes(at, x, y)

    if panel.axis.reference:
        line = {"color": GREY, "width": font / 8, "dash": "dash"}
        sheet.add(at, x=[panel.axis.reference] * 2, y=y["range"], mode="lines", line=line)
    _join_the_dots(sheet, at, rows)
    for key in reversed(dict.fromkeys(key for row in rows for key in row.marks)):
        _marks(sheet, at, rows, key, chart.as_bars, has_values)
    _targets(sheet, at, panel, x["range"])
    return list(x["range"])


def _join_the_dots(sheet: Sheet, at: int, rows: Sequence[Row]) -> None:
    x: list[float | None] = []
    y: list[int | None] = []
    for number, row in enumerate(rows):
        values = [mark.value for mark in row.marks.values()]
        if len(values) > 1:
            x += [min(values), max(values), None]
            y += [number, number, None]
    if x:
        line = {"color": pale(Tone.BASELINE, 0.55), "width": sheet.canvas.font / 6}
        sheet.add(at, x=x, y=y, mode="lines", line=line)


def _marks(
    sheet: Sheet, at: int, rows: Sequence[Row], key: Key, as_bars: bool, has_values: bool
) -> None:
    marks = {number: row.marks[key] for number, row in enumerate(rows) if key in row.marks}
    intervals = {number: mark.interval for number, mark in marks.items() if mark.interval}
    if intervals:
        lows = [low for low, _ in intervals.values()]
        lengths = [high - low for low, high in intervals.values()]
        # A lone mark's band is taller than its value, which would otherwise hide the band's end.
        band = {"width": 0.24 if _has_pairs(rows) else 0.74, "marker": _fill(pale(key.tone, 0.2))}
        y = [number + _band_shift(key, rows[number]) for number in intervals]
        sheet.add(at, type="bar", orientation="h", base=lows, x=lengths, y=y, **band)

    places = {"x": [mark.value for mark in marks.values()], "y": list(marks)}
    look = marker(key, min(0.85 * sheet.canvas.font, sheet.boxes[at].width / 9))
    if as_bars:
        sheet.add(
            at, type="bar", orientation="h", width=0.5, marker=_fill(key.tone.value), **places
        )
        look = {"opacity": 0, "size": 0.3 * sheet.canvas.font}
    sheet.add(
        at,
        name=key.label,
        mode="markers+text" if has_values else "markers",
        marker=look,
        text=[f"<b>\u00a0{sheet.canvas.markup(mark.text)}\u00a0</b>" for mark in marks.values()],
        textposition=[_side(key, rows[number]) for number in marks],
        textfont={"color": key.tone.value},
        cliponaxis=False,
        **places,
    )


def _band_shift(key: Key, row: Row) -> float:
    """Two bands that overlap go above and below the line, so that both of their ends show."""
    intervals = [mark.interval for mark in row.marks.values() if mark.interval]
    if len(intervals) < 2 or max(low for low, _ in intervals) > min(high for _, high in intervals):
        return 0
    return -0.13 if key == next(iter(row.marks)) else 0.13


def _fill(colour: str) -> dict[str, object]:
    return {"color": colour, "line": {"width": 0}}


def _side(key: Key, row: Row) -> str:
    """The values of two dots go on their outer sides."""
    lowest = min(row.marks, key=lambda each: row.marks[each].value)
    return "middle left" if key == lowest and len(row.marks) > 1 else "middle right"


def _targets(sheet: Sheet, at: int, panel: RowPanel, ends: Sequence[float]) -> None:
    """Unseen bars share each row out among its marks, so that a click near a mark finds it."""
    targets: list[tuple[int, float, float, Mark]] = []
    for number, row in enumerate(panel.rows):
        marks = sorted(row.marks.values(), key=lambda mark: mark.value)
        between = [(one.value + other.value) / 2 for one, other in itertools.pairwise(marks)]
        edges = itertools.pairwise([ends[0], *between, ends[1]])
        targets += [(number, *edge, mark) for edge, mark in zip(edges, marks, strict=False)]
    sheet.add(
        at,
        type="bar",
        orientation="h",
        width=1,
        y=[number for number, *_ in targets],
        base=[start for _, start, _, _ in targets],
        x=[end - start for _, start, end, _ in targets],
        marker=_fill("rgba(0, 0, 0, 0)"),
        hoverinfo="text",
        hovertext=[sheet.canvas.markup(*mark.hover.splitlines()) for *_, mark in targets],
        customdata=[mark.link for *_, mark in targets],
    )

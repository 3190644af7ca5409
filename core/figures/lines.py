"""Labelled lines."""

import itertools
from collections.abc import Sequence

from .canvas import LINE_HEIGHT, Canvas
from .charts import Line, LineChart, Tone
from .layout import (
    INK,
    Margins,
    Sheet,
    marker,
    pale,
    scale,
    spread_apart,
    tile,
    x_scale,
)

_MOST_FOR_LABELS = 0.46


def draw_lines(chart: LineChart, canvas: Canvas) -> Sheet:
    font = canvas.font
    labels = [line.key.label for lines in chart.panels.values() for line in lines]
    room = min(1.08 * max(map(canvas.text_width, labels)), _MOST_FOR_LABELS * canvas.width)
    label_lines = max(
        sum(len(canvas.wrap(line.key.label, room)) for line in lines)
        for lines in chart.panels.values()
    )
    y_title = canvas.wrap(chart.y.title, canvas.width)
    header = font * (LINE_HEIGHT * len(y_title) + 0.2)
    beside, ticks = room + 1.2 * font, 3.5 * font
    left, right = (beside, ticks) if chart.labels_at_start else (ticks, beside)
    sheet = tile(
        canvas,
        list(chart.panels),
        Margins(left, right),
        font * max(17 if canvas.is_print else 21, 1.35 * label_lines),
        chart.x.title,
        header,
    )
    if chart.labels_at_start:
        sheet.write(canvas.markup(*y_title), canvas.width, header, xanchor="right", align="right")
    else:
        sheet.write(canvas.markup(*y_title), 0, header)

    for at, lines in enumerate(chart.panels.values()):
        box = sheet.boxes[at]
        x = x_scale(chart.x, canvas, box.width, 0.6 * font, 0.6 * font) | {"showgrid": False}
        y = scale(chart.y, box.height, 0.8 * font, 0.8 * font)
        sheet.set_axes(
            at,
            x,
            y
            | {
                "side": "right" if chart.labels_at_start else "left",
                "ticklabelstandoff": round(0.3 * font),
            },
        )
        for line in sorted(lines, key=lambda line: line.stands_out):
            _line(sheet, at, line)
        _label(sheet, at, lines, y["range"], chart.labels_at_start, room)
    return sheet


def _line(sheet: Sheet, at: int, line: Line) -> None:
    canvas, tone = sheet.canvas, line.key.tone
    x = [mark.x for mark in line.marks]
    intervals = [mark.interval for mark in line.marks if mark.interval]
    if line.stands_out and len(intervals) == len(x):
        outline = [low for low, _ in intervals] + [high for _, high in reversed(intervals)]
        band = {"mode": "none", "fill": "toself", "fillcolor": pale(tone, 0.16)}
        sheet.add(at, x=x + x[::-1], y=outline, **band)
    sheet.add(
        at,
        name=line.key.label,
        x=x,
        y=[mark.value for mark in line.marks],
        mode="lines+markers+text",
        line={"color": tone.value, "width": canvas.font / (5 if line.stands_out else 9)},
        marker=marker(line.key, canvas.font * (0.6 if line.stands_out else 0.45)),
        opacity=1 if line.stands_out else 0.55,
        text=[f"<b>{canvas.markup(mark.text)}</b>" if mark.text else "" for mark in line.marks],
        textposition=_text_places(len(x)),
        cliponaxis=False,
        hoverinfo="text",
        hovertext=[canvas.markup(*mark.hover.splitlines()) for mark in line.marks],
        customdata=[mark.link for mark in line.marks],
    )


def _text_places(count: int) -> list[str]:
    """The first value goes beside its mark, since a title may lie above it."""
    return ["middle right", *["top right"] * (count - 2), "top center"][-count:]


def _label(
    sheet: Sheet, at: int, lines: Sequence[Line], ends: list[float], at_start: bool, room: float
) -> None:
    """Name each line at one end. Labels that would overlap move apart, on short leaders."""
    canvas, box = sheet.canvas, sheet.boxes[at]

    def pixel_of(line: Line) -> float:
        value = line.marks[0 if at_start else -1].value
        return box.top + box.height * (ends[1] - value) / (ends[1] - ends[0])

    ordered = sorted(lines, key=pixel_of)
    texts = [canvas.wrap(line.key.label, room) for line in ordered]
    halves = [0.62 * canvas.font * len(text) for text in texts]
    gaps = [one + other for one, other in itertools.pairwise(halves)]
    wanted = list(map(pixel_of, ordered))
    moved = spread_apart(wanted, gaps, box.top + halves[0], box.top + box.height - halves[-1])
    is_one_tone = len({line.key.tone for line in lines}) == 1
    for line, text, start, end in zip(ordered, texts, wanted, moved, strict=True):
        shown = canvas.markup(*text)
        sheet.write(
            f"<b>{shown}</b>" if line.stands_out else shown,
            box.left if at_start else box.left + box.width,
            start,
            xanchor="right" if at_start else "left",
            yanchor="middle",
            align="right" if at_start else "left",
            font={"color": INK if is_one_tone else line.key.tone.value},
            showarrow=True,
            arrowhead=0,
            arrowwidth=1,
            arrowcolor=pale(Tone.BASELINE, 0.7),
            ax=canvas.font * (-0.9 if at_start else 0.9),
            ay=end - start,
        )

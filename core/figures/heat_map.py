"""A grid of coloured cells."""

from .canvas import LINE_HEIGHT, Canvas
from .charts import HeatMap, Tone, counting_ticks
from .layout import Json, Margins, Sheet, pale, tile

_COLOURS = [
    [0, Tone.BASELINE.value],
    [0.5, pale(Tone.BASELINE, 0.1)],
    [0.5, pale(Tone.NEGATED, 0.05)],
    [1, Tone.NEGATED.value],
]


def draw_heat_map(chart: HeatMap, canvas: Canvas) -> Sheet:
    font = canvas.font
    labels = [label for cells in chart.panels.values() for label in cells.rows]
    room = min(max(map(canvas.text_width, labels)), 0.4 * canvas.width / len(chart.panels))
    most_lines = max(len(canvas.wrap(label, room)) for label in labels)
    row_height = font * max(2.4 if canvas.is_print else 3.4, LINE_HEIGHT * most_lines)
    key = canvas.wrap(chart.key, canvas.width)
    header = font * (LINE_HEIGHT * len(key) + 0.4)
    sheet = tile(
        canvas,
        list(chart.panels),
        Margins(room + 0.6 * font),
        row_height * max(len(cells.rows) for cells in chart.panels.values()),
        chart.columns_title,
        header,
    )
    sheet.write(canvas.markup(*key), 0, header - 0.3 * font)
    for at, cells in enumerate(chart.panels.values()):
        columns = len(cells.values[0])
        is_narrow = sheet.boxes[at].width < 20 * font
        ticks = counting_ticks(columns)[:: -3 if is_narrow else 1]
        names = [canvas.markup(*canvas.wrap(label, room)) for label in cells.rows]
        y: Json = {
            "range": [len(names) - 0.5, -0.5],
            "tickvals": [*range(len(names))],
            "ticktext": names,
        }
        y["ticklabelstandoff"] = round(0.4 * font)
        sheet.set_axes(at, {"tickvals": ticks, "range": [0.5, columns + 0.5]}, y)
        sheet.add(
            at,
            type="heatmap",
            x=list(range(1, columns + 1)),
            z=cells.values,
            zmin=-chart.strongest,
            zmax=chart.strongest,
            colorscale=_COLOURS,
            showscale=False,
            xgap=2,
            ygap=2,
            hoverinfo="text",
            hovertext=[[canvas.markup(text) for text in row] for row in cells.hovers],
        )
    return sheet

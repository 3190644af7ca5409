"""From a chart to a Plotly figure. It is plain JSON, which is many times quicker to build."""

from .charts import Chart, HeatMap, LineChart, Listing, RowChart
from .heat_map import draw_heat_map
from .layout import INK, LINE_HEIGHT, PAPER, Canvas, Json, Sheet
from .lines import draw_lines
from .rows import draw_rows

_SCREEN_FONT = "'Source Sans', 'Source Sans Pro', sans-serif"
_PRINT_FONT = "Helvetica, Arial, sans-serif"
_CLEAR = "rgba(0, 0, 0, 0)"


def draw(chart: Chart, canvas: Canvas, title: str = "", subtitle: str = "") -> Json:
    """The figure's `data` and `layout`. A title and a subtitle go above the chart."""
    sheet = _sheet(chart, canvas)
    lines = []
    if title:
        lines += [
            f"<b>{canvas.markup(line)}</b>" for line in canvas.wrap(title, canvas.width / 1.1)
        ]
    if subtitle:
        lines += map(canvas.markup, canvas.wrap(subtitle, canvas.width))
    if lines:
        sheet.write("<br>".join(lines), 0, -0.3 * canvas.font)
    top = round(canvas.font * (LINE_HEIGHT * len(lines) + 0.5)) if lines else 0
    family = _PRINT_FONT if canvas.is_print else _SCREEN_FONT
    layout = {
        "width": canvas.width,
        "height": sheet.height + top,
        "margin": {"l": 0, "r": 0, "t": top, "b": 0, "autoexpand": False},
        "font": {"family": family, "size": canvas.font, "color": INK},
        "paper_bgcolor": PAPER if canvas.is_print else _CLEAR,
        "plot_bgcolor": _CLEAR,
        "showlegend": False,
        "barmode": "overlay",
        "dragmode": False,
        "hovermode": "closest",
        "hoverdistance": 3 * canvas.font,
        "hoverlabel": {"bgcolor": "#363C4A", "font": {"size": canvas.font, "color": "#FAFAFA"}},
        "annotations": sheet.annotations,
        "template": {},
    }
    return {"data": sheet.traces, "layout": layout | sheet.axes}


def _sheet(chart: Chart, canvas: Canvas) -> Sheet:
    match chart:
        case RowChart():
            return draw_rows(chart, canvas)
        case LineChart():
            return draw_lines(chart, canvas)
        case HeatMap():
            return draw_heat_map(chart, canvas)
        case Listing():
            return _draw_listing(chart, canvas)


def _draw_listing(chart: Listing, canvas: Canvas) -> Sheet:
    lines = []
    for text, verdict in chart.lines:
        # Running text has more narrow letters than the names that `text_width` is meant for.
        width = 1.06 * canvas.width
        *whole, last = canvas.wrap(text, width)
        bold = f"<b>{canvas.markup(verdict)}</b>"
        fits = canvas.text_width(f"{last} {verdict}   ") < width
        ending = [f"{canvas.markup(last)} {bold}"] if fits else [canvas.markup(last), bold]
        lines += [*map(canvas.markup, whole), *ending]
    sheet = Sheet(canvas, round(canvas.font * (LINE_HEIGHT * len(lines) + 0.4)))
    sheet.axes = {"xaxis": {"visible": False}, "yaxis": {"visible": False}}
    sheet.write("<br>".join(lines), 0, 0, yanchor="top")
    return sheet

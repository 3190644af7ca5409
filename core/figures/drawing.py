"""From a chart to a Plotly figure. It is plain JSON, which is many times quicker to build."""

from dataclasses import replace

from .canvas import LINE_HEIGHT, Canvas
from .charts import Chart, HeatMap, LineChart, Listing, RowChart, Span
from .heat_map import draw_heat_map
from .layout import INK, PAPER, Json, Sheet
from .lines import draw_lines
from .rows import draw_rows

_SCREEN_FONT = "'Source Sans', 'Source Sans Pro', sans-serif"
_PRINT_FONT = "Helvetica, Arial, sans-serif"
_FEW_ROWS = 4
"""A slide with no more rows than this has room for larger type."""
_CLEAR = "rgba(0, 0, 0, 0)"


def draw(chart: Chart, canvas: Canvas, title: str = "", subtitle: str = "") -> Json:
    """The figure's `data` and `layout`. A title and a subtitle go above the chart."""
    if canvas.height and isinstance(chart, RowChart) and len(chart.rows) <= _FEW_ROWS:
        canvas = replace(canvas, font=round(1.2 * canvas.font))
    sheet = _sheet(chart, canvas)
    above = [(Span(title, is_bold=True),)] if title else []
    above += [(Span(subtitle),)] if subtitle else []
    lines = [line for text in above for line in canvas.wrap(text, canvas.width)]
    if lines:
        sheet.write(canvas.markup(*lines), 0, -0.3 * canvas.font)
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
    texts = [(Span(f"{text} "), Span(verdict, is_bold=True)) for text, verdict in chart.lines]
    lines = [line for text in texts for line in canvas.wrap(text, canvas.width)]
    sheet = Sheet(canvas, round(canvas.font * (LINE_HEIGHT * len(lines) + 0.4)))
    sheet.axes = {"xaxis": {"visible": False}, "yaxis": {"visible": False}}
    sheet.write(canvas.markup(*lines), 0, 0, yanchor="top")
    return sheet

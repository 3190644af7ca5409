"""What a page shows, from its view."""

from pathlib import Path
from urllib.parse import parse_qs

from markupsafe import Markup

from core.engine.model_access import ModelAccess
from core.figures.canvas import Canvas
from core.figures.charts import LineChart, RowChart, plain
from core.figures.drawing import draw
from core.views import frame
from core.views import visit as visiting
from core.views.parts import markup


class Page:
    """A visit. It also has the attributes of its view."""

    def __init__(self, opened):
        self.request, self.view, self.refusal = opened.request, opened.view, opened.refusal
        self.controls = {**self.request.filters, **self.request.controls}
        self.rejected = [(control.key, value) for control, value in opened.rejected]

    def __getattr__(self, name):
        assert self.view, self.refusal
        return getattr(self.view, name)

    @property
    def figure(self):
        return draw(self.chart, Canvas(1000, 16))

    @property
    def rows(self):
        return self.chart.rows

    @property
    def labels(self):
        return [plain(row.label) for row in self.rows]

    @property
    def marks(self):
        """Each mark of a chart of rows or lines, with the label of its row or line."""
        if isinstance(self.chart, LineChart):
            lines = [line for lines in self.chart.panels.values() for line in lines]
            return [(line.key.label, mark) for line in lines for mark in line.marks]
        assert isinstance(self.chart, RowChart)
        return [(plain(row.label), mark) for row in self.rows for mark in row.marks.values()]

    @property
    def plotted(self):
        """For each kind of mark, the main one first: each model's value, where rows are models."""
        found = {}
        for model, row in zip(self.models, self.rows, strict=True):
            assert plain(row.label).startswith(self.request.label(model))
            for key, mark in row.marks.items():
                found.setdefault(key, {})[model] = mark.value
        return list(found.values())

    @property
    def html(self):
        view = self.view
        parts = frame.answer(view, self.request.scope, [self.refusal])
        whole = (
            markup.join(parts, view.body, frame.notes(view), frame.folds(view)) if view else parts
        )
        return whole if self.request["profanity"] else markup.masked(whole)

    @property
    def text(self):
        """Everything but the chart, with every fold open."""
        return Markup(str(self.html).replace("</div>", "</div> ")).striptags()


def visit(db, page, access=None, **query):
    given = {
        key: value if isinstance(value, list) else [str(value)] for key, value in query.items()
    }
    return Page(visiting.visit(Path(db).resolve(), page, given, access or ModelAccess()))


def follow(db, address, access=None, **more):
    page, _, query = address.partition("?")
    return visit(db, "overview" if page == "./" else page, access, **parse_qs(query) | more)

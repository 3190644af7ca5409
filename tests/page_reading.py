"""What a page shows, from its view."""

from pathlib import Path
from urllib.parse import parse_qs

from markupsafe import Markup

from core.engine.model_access import ModelAccess
from core.views.pages import show
from core.views.scene import Screen


class Page:
    def __init__(self, shown):
        self.scene, self.view, self.refusal = shown.scene, shown.view, shown.refusal
        self.controls = self.scene.shared.controls | self.scene.options.controls

    def __getattr__(self, name):
        assert self.view, self.refusal
        return getattr(self.view, name)

    @property
    def traces(self):
        return self.chart.to_plotly_json()["data"]

    @property
    def marks(self):
        return [trace for trace in self.traces if "customdata" in trace]

    @property
    def foot(self):
        return Markup(
            self.chart.to_plotly_json()["layout"]["annotations"][-1]["text"].replace("<br>", " ")
        ).striptags()

    @property
    def text(self):
        if not self.view:
            return self.refusal
        html = (part.striptags() for part in (self.lead, self.example, self.details))
        chart = self.chart.to_plotly_json()["layout"]["annotations"] if self.chart else []
        notes = (Markup(note["text"].replace("<br>", " ")).striptags() for note in chart)
        return "\n".join([self.finding, *html, *self.warnings, *notes])


def visit(db, page, access=None, **query):
    given = {
        key: [str(value)] if not isinstance(value, list) else value for key, value in query.items()
    }
    return Page(show(Path(db).resolve(), page, given, Screen(), access or ModelAccess()))


def follow(db, address, access=None, **more):
    page, _, query = address.partition("?")
    return visit(db, "overview" if page == "./" else page, access, **parse_qs(query) | more)

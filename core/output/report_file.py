"""The test, the findings and the talk's figures, as one HTML file that needs nothing else."""

from collections.abc import Iterator
from pathlib import Path

import plotly.io
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from .. import __version__
from ..analysis import lookup
from ..analysis.results import Results
from ..errors import NegprobeError
from ..options import Width
from ..store import queries
from ..views import frame
from ..views.parts import markup
from ..views.request import Link
from ..views.site import PAGES, TALK, own_item_sets
from ..views.visit import Visit
from .figure_files import for_print, visit_for_print
from .formats import replacing

_TEMPLATE = Path(__file__).with_name("report.html")
_AFTER_THE_TALK: list[tuple[str, Link]] = [
    ("no-context", {"context": "States the fact"}),
    ("error-rates", {}),
    ("referent-change", {}),
    ("replication", {}),
]


def write(results: Results, suite: str | None, out: Path) -> None:
    suite = suite and lookup.stored_suite(results, suite)
    every = list(_visits(results, suite))
    if not any(one.view for one in every):
        raise NegprobeError(every[0].refusal)
    left_out = {f"{PAGES[v.request.page].title}: {v.refusal}": None for v in every if v.refusal}
    notes = markup.join(*(markup.prose("paragraph", text) for text in left_out))
    sections = markup.join(*map(_section, range(len(every)), every))
    html = Markup(_TEMPLATE.read_text(encoding="utf-8")).format(
        styles=Markup(markup.STYLES),
        plotly=Markup(get_plotlyjs()),
        sections=sections,
        left_out=markup.join(markup.heading("Left out"), notes) if notes else "",
        versions=markup.table(
            ("Model", "Weights (SHA-256)", "Precision", "Scored with"),
            queries.versions(results.path, results.selection),
        ),
        version=__version__,
    )
    with replacing(out, sparing=results.path) as file:
        file.write(html.encode())


def _visits(results: Results, suite: str | None) -> Iterator[Visit]:
    """The scorecard, and then the talk's other figures, and the user's own item sets."""
    slides = [(page, link) for page, link in TALK if page not in ("overview", "probe")]
    own = [("no-context", {"set": name}) for name in own_item_sets(results)]
    for page, link in [("overview", {}), *own, *slides, *_AFTER_THE_TALK]:
        given = {key: [str(value)] for key, value in link.items()}
        opened = visit_for_print(results, page, {**given, "suite": [suite] if suite else []})
        # A suite of the user's own has no such slide, or the page is not about suites at all.
        is_of_the_suite = not suite or "suite" in opened.request.filters
        if is_of_the_suite and not opened.rejected:
            yield opened


def _section(number: int, opened: Visit) -> Markup:
    request, view = opened.request, opened.view
    if view is None:
        return Markup()
    words = markup.join(
        frame.question(opened.question),
        frame.answer(view, request.scope, [], level=2 if number else 1),
        view.body,
    )
    chart = Markup()
    if view.chart and not view.body:
        figure = for_print(request, view, Width.PAGE, has_title=False)
        options = {"config": {"displayModeBar": False}, "div_id": f"figure-{number}"}
        chart = Markup(
            plotly.io.to_html(figure, include_plotlyjs=False, full_html=False, **options)
        )
    detail = markup.block("folds", frame.folds(view))
    shown = markup.block("together", markup.masked(words), chart, markup.masked(frame.notes(view)))
    return Markup("<section>{}{}</section>").format(shown, markup.masked(detail))

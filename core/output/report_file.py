"""The findings, or a talk, as one file that needs nothing else: a report in HTML, or slides."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import plotly.io
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from .. import __version__
from ..analysis import lookup
from ..analysis.results import Results
from ..engine.model_access import ModelAccess
from ..errors import NegprobeError, Notify
from ..store import queries
from ..study.reading.files import Source
from ..text import listed
from ..views import frame, talk
from ..views.parts import markup
from ..views.request import Request
from ..views.site import PAGES, own_item_sets
from ..views.talk import Slide, Talk
from ..views.view import View
from ..views.visit import Visit
from . import chromium
from .figure_files import Figure, checked_ending, visit_for_print
from .formats import replacing
from .slides import deck
from .slides.deck import Shown

_TEMPLATE = Path(__file__).with_name("report.html")
_ENDINGS = (".html", ".pdf", ".pptx")
_AFTER_THE_TALK = [
    Slide("no-context", {"context": ["States the fact"]}),
    Slide("error-rates"),
    Slide("referent-change"),
    Slide("replication"),
]


def write(
    results: Results, suite: str | None, talk_file: Source | None, out: Path, notify: Notify
) -> None:
    ending = checked_ending(str(out), _ENDINGS)
    suite = suite and lookup.stored_suite(results, suite)
    if talk_file:
        content = of_a_talk(results, talk.read(talk_file), ending, ModelAccess(), suite)
    else:
        content = _of_the_findings(results, suite, ending, notify)
    with replacing(out, sparing=results.path) as file:
        file.write(content)


def of_a_talk(
    results: Results, slides: Talk, ending: str, access: ModelAccess, suite: str | None = None
) -> bytes:
    """Every slide is in it as written, or else it is refused."""
    shown = []
    for slide in slides:
        opened = _visit(results, slide, suite, ending, access)
        if opened.fault or not (view := opened.view):
            raise slide.refusal(opened.fault)
        if view.downloadable:
            raise slide.refusal(
                f"{listed(list(view.downloadable.values()))} must be on this machine to answer "
                "this sentence. `negprobe probe` downloads a model, and a talk does not."
            )
        shown.append((opened.request, replace(view, headline=slide.headline or view.headline)))
    return _content(results, shown, [], ending)


def _of_the_findings(results: Results, suite: str | None, ending: str, notify: Notify) -> bytes:
    """What the stored rows cannot show is left out."""
    every = list(_findings(results, suite, ending))
    shown = [(one.request, one.view) for one in every if one.view]
    if not shown:
        raise NegprobeError(every[0].refusal)
    left_out = {f"{PAGES[v.request.page].title}: {v.refusal}": None for v in every if v.refusal}
    if ending != ".html":
        for reason in left_out:
            notify(f"Left out {reason}")
    return _content(results, shown, list(left_out), ending)


def _findings(results: Results, suite: str | None, ending: str) -> Iterator[Visit]:
    """The built-in talk. A report opens on the scorecard, and has room for more."""
    slides = talk.built_in()
    if ending == ".html":
        own = [Slide("no-context", {"set": [name]}) for name in own_item_sets(results)]
        figures = [slide for slide in slides if slide.page not in ("overview", "probe")]
        more = [slide for slide in _AFTER_THE_TALK if slide not in figures]
        slides = [Slide("overview"), *own, *figures, *more]
    for slide in slides:
        # Only stored answers, so that the file does not depend on what has been downloaded.
        opened = _visit(results, slide, suite, ending, ModelAccess(public=True))
        if opened.view and slide.headline:
            opened = replace(opened, view=replace(opened.view, headline=slide.headline))
        # A suite of the user's own has no such slide, or the page is not about suites at all.
        is_of_the_suite = not suite or "suite" in opened.request.filters
        if is_of_the_suite and not opened.rejected:
            yield opened


def _visit(
    results: Results, slide: Slide, suite: str | None, ending: str, access: ModelAccess
) -> Visit:
    given = {"suite": [suite] if suite else [], **slide.given}
    given["presenter"] = [] if ending == ".html" else ["true"]
    return visit_for_print(results, slide.page, given, access)


def _content(results: Results, shown: Sequence[Shown], left_out: list[str], ending: str) -> bytes:
    if ending == ".html":
        return _html(results, shown, left_out).encode()
    chromium.require(ending)
    if ending == ".pdf":
        return deck.pdf(shown)
    from .slides import powerpoint

    return powerpoint.pptx(shown)


def _html(results: Results, shown: Sequence[Shown], left_out: list[str]) -> Markup:
    notes = markup.join(*(markup.prose("paragraph", text) for text in left_out))
    return Markup(_TEMPLATE.read_text(encoding="utf-8")).format(
        styles=Markup(markup.STYLES),
        plotly=Markup(get_plotlyjs()),
        sections=markup.join(*(_section(number, *one) for number, one in enumerate(shown))),
        left_out=markup.join(markup.heading("Left out"), notes) if notes else "",
        versions=markup.table(
            ("Model", "Weights (SHA-256)", "Precision", "Scored with"),
            queries.versions(results.path, results.selection),
        ),
        version=__version__,
    )


def _section(number: int, request: Request, view: View) -> Markup:
    words = markup.join(
        frame.question(view.question),
        frame.answer(view, request.scope, [], level=2 if number else 1),
        view.body,
    )
    chart = Markup()
    if view.chart and not view.body:
        figure = Figure(request.page, request.query.given).drawn(request, view)
        options = {"config": {"displayModeBar": False}, "div_id": f"figure-{number}"}
        chart = Markup(
            plotly.io.to_html(figure, include_plotlyjs=False, full_html=False, **options)
        )
    notes = frame.shown(request, frame.notes(view))
    together = markup.block("together", frame.shown(request, words), chart, notes)
    detail = frame.shown(request, markup.block("folds", frame.folds(view)))
    return Markup("<section>{}{}</section>").format(together, detail)

"""Every figure with its finding, as one HTML file that needs nothing else."""

from collections.abc import Iterator
from pathlib import Path

from markupsafe import Markup
from plotly.offline import get_plotlyjs

from .. import __version__
from ..analysis import lookup
from ..analysis.results import Results
from ..errors import NegprobeError
from ..options import Width
from ..store import queries
from ..views import markup
from ..views.pages import PAGES, Shown
from .figure_files import shown_for_print
from .formats import replacing

_TEMPLATE = Path(__file__).with_name("report.html")
# A page's first view is always in the report. These are too.
_FURTHER_VIEWS = {
    "error-rates": [{"split": ["By cue"]}],
    "minimal-pairs": [{"topic": ["Kinds of negation"]}],
    "inside": [{"picture": ["Layer by layer"]}],
    "replication": [{"topic": ["Stray whitespace"]}],
}


def write(results: Results, suite: str | None, out: Path) -> None:
    every = list(_views(results, suite and lookup.stored_suite(results, suite)))
    drawn = [shown for shown in every if shown.view and shown.view.chart]
    if not drawn:
        raise NegprobeError(every[0].refusal)
    scene = drawn[0].scene
    scope = [
        f"Models: {', '.join(map(scene.label, results.models))}.",
        f"Only {scene.filters_in_words()}." if scene.filters_in_words() else "",
        f"Suite: {suite}." if suite else "",
        f"Cohort: {results.selection.cohort}; {results.selection.protocol} protocol.",
    ]
    findings = (
        Markup('<li><a href="#s{}">{}</a>. {}.</li>').format(
            at, PAGES[s.scene.page].title, s.view.finding
        )
        for at, s in enumerate(drawn)
        if s.view
    )
    left_out = {
        f"{PAGES[s.scene.page].title}, left out: {s.refusal}": None for s in every if s.refusal
    }
    html = Markup(_TEMPLATE.read_text(encoding="utf-8")).format(
        styles=Markup(markup.STYLES),
        plotly=Markup(get_plotlyjs()),
        scope=" ".join(filter(None, scope)),
        findings=markup.join(*findings),
        sections=markup.join(
            *map(_section, range(len(drawn)), drawn),
            *(markup.block("caption", text) for text in left_out),
        ),
        versions=markup.table(
            ("Model", "Weights (SHA-256)", "Precision", "Scored with"),
            queries.versions(results.path, results.selection),
        ),
        version=__version__,
    )
    with replacing(out, sparing=results.path) as file:
        file.write(html.encode())


def _views(results: Results, suite: str | None) -> Iterator[Shown]:
    for name, page in PAGES.items():
        if page.in_report:
            for given in [{}, *_FURTHER_VIEWS.get(name, [])]:
                shown = shown_for_print(
                    results, name, {**given, "suite": [suite] if suite else []}, Width.PAGE
                )
                if shown.refusal or set(given) <= set(shown.scene.options.controls):
                    yield shown


def _section(number: int, shown: Shown) -> Markup:
    view = shown.view
    assert view and view.chart
    chart = (
        shown.scene.look()
        .for_print(view.chart, "")
        .to_html(
            include_plotlyjs=False,
            full_html=False,
            div_id=f"figure-{number}",
            config={"displayModeBar": False},
        )
    )
    figure = markup.join(
        markup.block("topic", PAGES[shown.scene.page].title),
        markup.subheading(view.finding),
        view.lead,
        *(markup.block("notice", warning) for warning in view.warnings),
        markup.block("chart", Markup(chart)),
        view.example,
    )
    words = markup.join(markup.block("caption", view.how_to_read), view.details)
    return Markup('<section id="s{}">{}{}</section>').format(
        number, markup.block("figure", figure), words
    )

"""The pages in their groups."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from types import ModuleType

from ..analysis.results import Results
from ..errors import NegprobeError
from ..store.versions import latest
from ..study.items import BUILT_IN_SETS
from ..text import listed
from .controls import Control, Query
from .filters import FILTERS, OF_MODELS
from .pages import (
    distractors,
    either_or,
    error_rates,
    inside,
    minimal_pairs,
    model,
    no_context,
    overview,
    probe,
    rank_curves,
    referent_change,
    replication,
    sentences,
    slices,
)
from .request import Link, Request
from .view import View


@dataclass(frozen=True)
class Page:
    group: str
    title: str
    module: ModuleType
    """It has the page's `QUESTION`, and the functions `controls` and `view`."""
    filters: Callable[[Query], Collection[str]] = lambda _: FILTERS
    """Which of the shared filters apply to it."""
    opens_on: Link = field(default_factory=dict)
    """The view that the navigation leads to."""
    is_live: Callable[[Query], bool] = lambda _: False
    """A live view asks a model, needs no stored rows, and is never cached."""

    @property
    def question(self) -> str:
        return str(self.module.QUESTION)

    def needs_the_study(self, query: Query) -> bool:
        return "cohort" in self.filters(query) and self.module not in (model, sentences)

    def controls(self, request: Request) -> Sequence[Control]:
        return list(self.module.controls(request))

    def view(self, request: Request) -> View:
        view: View = self.module.view(request)
        return view


def _by_answers(_: Query) -> Collection[str]:
    """A share that is wrong counts answers. It cannot be measured by a verb's probability."""
    return [key for key in FILTERS if key != "measure"]


_BY_LAYER = {"picture": inside.BY_LAYER}
PAGES = {
    "overview": Page("Start", "Which model?", overview, _by_answers),
    "model": Page("Start", "One model", model, _by_answers),
    "probe": Page("Start", "Try a sentence", probe, lambda _: (), is_live=lambda _: True),
    "error-rates": Page("The study", "Error rates", error_rates),
    "rank-curves": Page("The study", "Rank curves", rank_curves),
    "distractors": Page("The study", "Distractors", distractors),
    "referent-change": Page("The study", "Someone else", referent_change),
    "slices": Page("The study", "Gender and profession", slices, slices.filters),
    "minimal-pairs": Page("Going further", "Minimal pairs", minimal_pairs),
    "either-or": Page("Going further", "Either–or", either_or, lambda _: OF_MODELS),
    "no-context": Page("Going further", "Context", no_context, lambda _: OF_MODELS),
    "inside": Page(
        "Going further", "Inside a model", inside, inside.filters, _BY_LAYER, inside.is_live
    ),
    "replication": Page("Evidence", "The paper’s claims", replication, replication.filters),
    "sentences": Page("Evidence", "Sentences", sentences, sentences.filters),
}


def page_named(name: str) -> str:
    """The page at a path that a user gave."""
    page = name.strip("/") or "overview"
    if page not in PAGES:
        pages = listed(list(PAGES), 20)
        raise NegprobeError(f"No page is called '{page[:40]}'. They are {pages}.")
    return page


def own_item_sets(results: Results) -> list[str]:
    """The latest versions of the user's own. A file that cannot be read has none."""
    try:
        return [name for name in latest(results.contents.item_sets) if name not in BUILT_IN_SETS]
    except NegprobeError:
        return []

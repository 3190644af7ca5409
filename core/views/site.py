"""The pages in their groups, and the slides of the talk."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from types import ModuleType

from .controls import Control, Query
from .filters import FILTERS, OF_MODELS
from .pages import (
    distractors,
    either_or,
    error_rates,
    inside,
    minimal_pairs,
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

    def controls(self, request: Request) -> Sequence[Control]:
        return list(self.module.controls(request))

    def view(self, request: Request) -> View:
        view: View = self.module.view(request)
        return view


_BY_PROFESSION = {"by": "Profession"}
_BY_LAYER = {"picture": inside.BY_LAYER}
PAGES = {
    "overview": Page("Start", "The test", overview),
    "probe": Page("Start", "Try a sentence", probe, lambda _: (), is_live=lambda _: True),
    "error-rates": Page("The study", "Error rates", error_rates),
    "rank-curves": Page("The study", "Rank curves", rank_curves),
    "distractors": Page("The study", "Distractors", distractors),
    "referent-change": Page("The study", "Someone else", referent_change),
    "slices": Page("The study", "Gender and profession", slices, slices.filters, _BY_PROFESSION),
    "minimal-pairs": Page("Going further", "Minimal pairs", minimal_pairs),
    "either-or": Page("Going further", "Either–or", either_or, lambda _: OF_MODELS[1:]),
    "no-context": Page("Going further", "No context", no_context, lambda _: OF_MODELS),
    "inside": Page(
        "Going further", "Inside a model", inside, inside.filters, _BY_LAYER, inside.is_live
    ),
    "replication": Page("Evidence", "The paper’s claims", replication, replication.filters),
    "sentences": Page("Evidence", "Sentences", sentences, sentences.filters),
}

TALK: list[tuple[str, Link]] = [
    ("overview", {}),
    ("error-rates", {}),
    ("minimal-pairs", {}),
    ("rank-curves", {}),
    ("rank-curves", {"of": "Affirmative"}),
    ("distractors", {}),
    ("referent-change", {}),
    ("slices", _BY_PROFESSION),
    ("no-context", {}),
    ("either-or", {}),
    ("inside", _BY_LAYER),
    ("overview", {"show": "Findings"}),
    ("probe", {}),
]


def place_in_talk(request: Request) -> int:
    """The slide that this view is or varies. A page outside the talk comes after its end."""
    matches = {
        number: sum(1 if request[key] == value else -1 for key, value in link.items())
        for number, (page, link) in enumerate(TALK)
        if page == request.page
    }
    return max(matches, key=matches.__getitem__, default=len(TALK))

"""Everything that a view is given."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import urlencode

import pandas as pd

from ..analysis import paper, wording
from ..analysis.results import Results
from ..analysis.series import Quantity, Series
from ..engine.model_access import ModelAccess
from ..errors import NegprobeError
from ..scoring import Progress
from ..study.catalogue import PREFERRED_MODELS
from ..study.people import without_article
from ..study.suite import BUILT_IN_SUITES
from .controls import Control, Place, Query, link_of

Link = Mapping[str, str | Sequence[str]]
OF_A_TALK = ("presenter", "talk", "slide")
"""The parameters that say that a view is a slide, of which talk, and where in it."""


@dataclass(frozen=True)
class Request:
    page: str
    query: Query
    results: Results
    """The stored rows, under the filters."""
    access: ModelAccess
    progress: Progress
    suite: str | None = None
    """A user's suite, or None for the study."""
    filters: Mapping[str, Control] = field(default_factory=dict)
    """The filters that this page uses."""
    carried: Link = field(default_factory=dict)
    """What follows the reader from page to page: every filter, and their place in a talk."""
    controls: Mapping[str, Control] = field(default_factory=dict)
    """The page's own controls."""
    has_links: bool = True
    """False away from the dashboard, where no page could be opened."""

    def __getitem__(self, key: str) -> str:
        """The value of a control or a filter. It is empty if this view has no such control."""
        control = self.controls.get(key) or self.filters.get(key)
        return control.value if control else ""

    @property
    def is_slide(self) -> bool:
        return self.query.says("presenter", "true")

    @property
    def suites(self) -> tuple[str, ...]:
        return (self.suite,) if self.suite else BUILT_IN_SUITES

    @property
    def main_rates(self) -> list[Series]:
        """The suite's headline rates. The one that should be low comes first."""
        return self.results.pools(self.suite) if self.suite else [paper.NEGATED, paper.AFFIRMATIVE]

    @property
    def scope(self) -> str:
        """Whatever makes these rows other than the usual ones, in words."""
        selection = self.results.selection
        people = [f"{selection.gender} names"] if selection.gender else []
        people += [*selection.sectors, *map(without_article, selection.professions)]
        sentences = [f"Only {', '.join(people)}."] if people else []
        for key in ("suite", "cohort", "protocol"):
            if key in self.filters and self.filters[key].in_link:
                sentences.append(f"{key.capitalize()}: {self[key]}.")
        return " ".join(sentences)

    @property
    def condition(self) -> str:
        """The scope, and each choice that is not the page's usual one. A saved figure names it."""
        choices = [
            f"{one.label}: {', '.join(one.choices[value] for value in one.values)}."
            for one in self.controls.values()
            if one.in_link and one.choices and one.place != "below"
        ]
        return " ".join(filter(None, [*choices, self.scope]))

    def label(self, model: str) -> str:
        return wording.reader_label(self.results, model)

    def model_menu(
        self,
        key: str,
        label: str,
        models: Collection[str],
        default: str | None = None,
        place: Place = "usual",
    ) -> Control:
        preferred = (model for model in [default, *PREFERRED_MODELS, *models] if model in models)
        choices = {model: self.label(model) for model in models}
        return self.query.one(key, label, choices, "menu", default=next(preferred), place=place)

    def link_to(self, page: str, **parameters: str | Sequence[str]) -> str:
        """The address of a page, under the same filters."""
        return address(page, {**self.carried, **parameters}) if self.has_links else ""

    def link_here(self, **changes: str | Sequence[str]) -> str:
        return self.link_to(self.page, **{**link_of(self.controls.values()), **changes})

    def link_to_sentences(self, **narrowing: str) -> str:
        """The Sentences page asks this view which rows it rests on, and then narrows those."""
        figure = f"{self.page}?{urlencode(link_of(self.controls.values()), doseq=True)}"
        return self.link_to("sentences", figure=figure.removesuffix("?"), **narrowing)

    def only(self, *models: str) -> "Request":
        return replace(self, results=self.results.narrowed(models=models))

    def estimates(self, wanted: Sequence[Quantity]) -> pd.DataFrame:
        return self.required(self.results.estimates(wanted))

    def required(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Give `frame` back. If it is empty, refuse."""
        if frame.empty:
            raise self.nothing_stored()
        return frame

    def nothing_stored(self) -> NegprobeError:
        """A refusal that says how to get the rows that are missing."""
        if not self.results.sectors:
            return NegprobeError(
                "No profession is in the sector that you chose. Clear one of those two filters."
            )
        command = "negprobe run MODEL"
        if self.results.selection.protocol == "published":
            command += " --protocol published"
        ranks = self.results.ranks(self.suites)
        if ranks and ranks[0]:
            return NegprobeError(
                "This page needs each model's favourite verb, and these rows are at rank "
                f"{ranks[0]} or beyond. See Rank curves, or add the rest with `{command}`."
            )
        return NegprobeError(
            "No stored sentences match this page and these filters. Clear a filter, or add what "
            f"is missing with `{command}`."
        )

    def require_the_study(self) -> None:
        if self.suite:
            raise NegprobeError(
                f"This page needs the study's own templates, and the suite shown is {self.suite}. "
                "Pick the study as the suite, or add it with `negprobe run MODEL`."
            )


def address(page: str, parameters: Link) -> str:
    """A relative address, so that it works behind any path prefix."""
    query = urlencode({key: value for key, value in parameters.items() if value}, doseq=True)
    path = "./" if page == "overview" else page
    return f"{path}?{query}" if query else path

"""What a view is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlencode

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from ..analysis import paper, wording
from ..analysis.results import EstimateRow, Results
from ..analysis.series import Quantity, Series
from ..engine.model_access import ModelAccess
from ..errors import NegprobeError
from ..figures.style import PAGE_GLYPH, Look
from ..scoring import Progress
from ..store.sentences import Search
from ..study.catalogue import PREFERRED_MODELS
from ..study.suite import BUILT_IN_SUITES
from .options import Options

_NARROW = 700


@dataclass(frozen=True)
class Screen:
    """The space for a page, in pixels."""

    width: int = 940
    height: int = 720
    glyph: float = PAGE_GLYPH
    has_links: bool = True


@dataclass(frozen=True)
class View:
    name: str
    """For its files."""
    numbers: pd.DataFrame
    chart: go.Figure | None
    finding: str
    behind: Sequence[Quantity] = ()
    """Exactly the rows that its numbers rest on, under the filters."""
    lead: str = ""
    """What must be said for the finding not to mislead."""
    example: Markup = field(default_factory=Markup)
    how_to_read: str = ""
    details: Markup = field(default_factory=Markup)
    """Under the figure, and left off a slide."""
    warnings: Sequence[str] = ()
    downloadable: Sequence[str] = ()
    """Models that it would have asked, had they been on this machine."""
    search: Search | None = None
    """Set if the view is the rows themselves: those of `behind` that match."""


@dataclass
class Scene:
    page: str
    results: Results
    suite: str | None
    """A user's suite, or None for the study."""
    shared: Options
    options: Options
    """The page's own."""
    screen: Screen
    access: ModelAccess
    presenting: bool
    masks_profanity: bool
    progress: Progress
    unused_filters: set[str] = field(default_factory=set)
    conditions: list[str] = field(default_factory=list)
    """The choices that a figure on its own would not show."""

    @property
    def suites(self) -> tuple[str, ...]:
        return (self.suite,) if self.suite else BUILT_IN_SUITES

    @property
    def pooled(self) -> list[Series]:
        """The headline rates, the should-be-low one first."""
        return self.results.pools(self.suite) if self.suite else [paper.NEGATED, paper.AFFIRMATIVE]

    @property
    def is_slide(self) -> bool:
        return self.presenting and self.screen.width > _NARROW

    def look(self, notes: Sequence[str] = (), lines_of_text: float = 13) -> Look:
        """`lines_of_text` is about how much of a slide the words around the figure take."""
        width, height = self.screen.width, self.screen.height
        if self.is_slide:
            font = round(
                max(14, min(width / 70, height / (41 if len(self.results.models) < 10 else 45)))
            )
        else:
            font = 13 if width < 450 else 15 if width < 1300 else 18
        return Look(
            models=self.results.stored_models,
            stored_order=[row["name"] for row in self.results.contents.models],
            graded=self.results.measure == "p_act",
            font=font,
            width=width,
            height=round(height - font * (lines_of_text + (0 if self.is_slide else 5))),
            glyph=self.screen.glyph,
            notes=notes,
            masks_profanity=self.masks_profanity,
        )

    def filters_in_words(self) -> str:
        selection = self.results.selection
        gender = selection.gender and f"{selection.gender} names"
        return ", ".join(filter(None, [gender, *selection.sectors, *selection.professions]))

    def label(self, model: str) -> str:
        return wording.model_label(self.results.stored_models[model])

    def pick_model(self, key: str, models: Sequence[str], label: str = "{}") -> str:
        default = next((model for model in PREFERRED_MODELS if model in models), models[0])
        choices = {model: label.format(self.label(model)) for model in models}
        return self.options.select(key, "Model", choices, default)

    def address(self, page: str, **parameters: str | Sequence[str]) -> str:
        """A link that keeps the filters."""
        return address(page, self.shared.link() | parameters) if self.screen.has_links else ""

    def sentences_address(self, **narrowing: str | Sequence[str]) -> str:
        """The Sentences page asks this view for the rows behind it."""
        unused = dict.fromkeys(self.unused_filters, ())
        figure = f"{self.page}?{urlencode(self.options.link(), doseq=True)}".removesuffix("?")
        return self.address("sentences", **{**unused, "figure": figure, **narrowing})

    def inside_address(self, model: str, sentences: Sequence[str], track: str) -> str:
        """For a sentence and, if there is a second, its twin."""
        given = {"ask": model, "track": track} | dict(
            zip(("sentence", "twin"), sentences, strict=False)
        )
        return self.address(
            "inside", mode="Live", **{key: value for key, value in given.items() if value}
        )

    def link_to_row(self, row: EstimateRow) -> str:
        return self.sentences_address(part=row["series"], only=row["model"])

    def twin_pattern(self, suite: str, condition: str, gender: str) -> str | None:
        """The text of a template's declared twin, on whichever side it is."""
        contents = self.results.contents
        twins = {
            other
            for pair in contents.outlines[suite].pairs
            for one, other in zip(
                pair.affirmative + pair.negated, pair.negated + pair.affirmative, strict=True
            )
            if one == condition
        }
        found = (
            t
            for t in contents.templates
            if (t["suite"], t["gender"]) == (suite, gender) and t["condition"] in twins
        )
        return next((template["pattern"] for template in found), None)

    def estimates(self, wanted: Sequence[Quantity]) -> pd.DataFrame:
        return self.required(self.results.estimates(wanted))

    def require_the_study(self) -> None:
        if self.suite:
            raise NegprobeError(
                f"This page needs the study's own templates, and the suite shown is {self.suite}. "
                "Pick the study in the sidebar if it is there, or add it with `negprobe run "
                "MODEL`. Your suite's results are under Overview, Error rates, Slices and "
                "Sentences."
            )

    def required(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`frame`, unless it is empty: then the page says what is missing."""
        if not self.results.sectors:
            raise NegprobeError(
                "No profession matches both the sector and the profession chosen. Clear one of "
                "those filters in the sidebar."
            )
        if frame.empty:
            protocol = " --protocol published" * (self.results.selection.protocol == "published")
            ranks = self.results.ranks(self.suites)
            why = (
                f"This page shows rank 0, and these rows are at rank {ranks[0]} or beyond. See "
                "Rank curves,"
                if ranks and ranks[0]
                else (
                    "No stored sentences match this page and these filters. Clear a filter in "
                    "the sidebar,"
                )
            )
            raise NegprobeError(
                f"{why} or score what is missing with `negprobe run MODEL{protocol}`."
            )
        return frame


def address(page: str, parameters: Mapping[str, str | Sequence[str]]) -> str:
    """Relative, so that it works behind any path prefix."""
    query = urlencode(parameters, doseq=True)
    return ("./" if page == "overview" else page) + (f"?{query}" if query else "")

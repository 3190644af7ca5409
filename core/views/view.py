"""What a view gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from ..analysis.results import Results
from ..analysis.series import Series
from ..figures.charts import Chart, Text
from ..store.sentences import Search


class Part(NamedTuple):
    """Some of the sentences that a figure rests on."""

    words: str
    """What a reader would call them, such as "negated sentences"."""
    series: Sequence[Series]


class Evidence(NamedTuple):
    """The stored sentences behind a view."""

    results: Results
    parts: Mapping[str, Part]
    """A link from a mark names a part by its key."""
    search: Search | None = None
    """Set if the view is itself a list of those that match it."""


@dataclass(frozen=True)
class View:
    name: str
    """The name of its saved files."""
    question: str
    headline: str
    example: Sequence[Text] = ()
    """A line for each sentence."""
    chart: Chart | None = None
    body: Markup = field(default_factory=Markup)
    """On a screen, it takes the chart's place."""
    notes: Sequence[str | Text] = ()
    """Short, and always shown under the chart."""
    reading: Sequence[str] = ()
    """The paragraphs of "How to read this". The first is the caption: definitions and counts."""
    folds: Mapping[str, Markup] = field(default_factory=dict)
    """Further detail by its title, such as "The numbers"."""
    numbers: pd.DataFrame = field(default_factory=pd.DataFrame)
    """What is saved as CSV."""
    models: Sequence[str] = ()
    """The models shown, in their order."""
    evidence: Evidence | None = None
    warnings: Sequence[str] = ()
    downloadable: Mapping[str, str] = field(default_factory=dict)
    """Models that it would have asked, had they been on this machine, with their labels."""
    ask_next: Callable[[], "View"] | None = None
    """Set while a model's answer is awaited. It asks that model, and gives the view again."""

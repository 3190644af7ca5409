"""What a view gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from ..analysis.results import Results
from ..analysis.series import Series
from ..figures.charts import Chart
from ..store.sentences import Search


class Part(NamedTuple):
    """Some of the sentences that a figure rests on."""

    words: str
    """What a reader would call them, such as "negated sentences"."""
    series: Sequence[Series]


@dataclass(frozen=True)
class View:
    name: str
    """The name of its saved files."""
    headline: str
    chart: Chart | None = None
    question: str = ""
    """In place of the page's usual question."""
    example: Markup = field(default_factory=Markup)
    body: Markup = field(default_factory=Markup)
    """What the page shows besides its example and its chart."""
    chart_is_for_print: bool = False
    """True if the body says the same on screen."""
    reading: Sequence[str] = ()
    """The paragraphs of "How to read this". The first defines what is drawn."""
    counts: str = ""
    """How many sentences or items each value rests on, as a sentence."""
    folds: Mapping[str, Markup] = field(default_factory=dict)
    """Further detail by its title, such as "The numbers"."""
    below: Markup = field(default_factory=Markup)
    """Under the chart, and left off a slide."""
    numbers: pd.DataFrame = field(default_factory=pd.DataFrame)
    """What is saved as CSV."""
    models: Sequence[str] = ()
    """The models shown, in their order."""
    other_models: int = 0
    """How many more of the chosen models have these rows."""
    parts: Mapping[str, Part] = field(default_factory=dict)
    """The sentences behind its numbers. A link names a part by its key."""
    narrowing: Mapping[str, str] = field(default_factory=dict)
    """What a link to all of its sentences must add, as a link from one mark does."""
    search: Search | None = None
    """Set if only the sentences of `parts` that match it are meant."""
    rows_from: Results | None = None
    """Set if the view is a list of sentences, which is then what is saved as CSV."""
    warnings: Sequence[str] = ()
    downloadable: Sequence[str] = ()
    """Models that it would have asked, had they been on this machine."""

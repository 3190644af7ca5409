"""Tables about item sets: each model's accuracy, and its answers."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

import pandas as pd

from ..store.sentences import Search
from ..study.items import POLARITIES
from ..text import counted
from . import item_estimates, wording
from .results import Results
from .series import Series, of_items
from .stats import Estimate

ALL_CATEGORIES = "all"
_NO_ESTIMATE = Estimate(math.nan, math.nan, math.nan)
_LACKS = {
    "grade": "with no grade yet, which the next run adds",
    "answer": "with no usable answer",
    "words": "with a word that it cannot spell or tell from the other, or that is too long",
}


class AccuracyRow(TypedDict):
    """One model on one category of one item set. Shares run from 0 to 1."""

    model: str
    item_set: str
    category: str
    accuracy: float
    """The share of sentences that are correct, affirmative and negated together."""
    low: float
    high: float
    affirmative: float
    negated: float
    items: int
    """How many count, which are those with every sentence graded."""
    unusable: float
    """The share of a chat model's choices that named neither word or both. They count as wrong."""
    affirmative_low: float
    affirmative_high: float
    negated_low: float
    negated_high: float
    groups: int
    unequal_length: int
    """How many of the items have two words that take different numbers of tokens."""
    incomplete: bool
    """Whether a run has yet to reach some of the sentences."""


ACCURACY_COLUMNS = list(AccuracyRow.__annotations__)


def answers(results: Results, *item_sets: str) -> pd.DataFrame:
    """One row for each chosen model, item and polarity, with the columns of the view `items`."""
    series = [of_items(name, name) for name in item_sets]
    return pd.concat(results.sentences(series, Search()), ignore_index=True)


def accuracy(results: Results, *item_sets: str) -> pd.DataFrame:
    """An `AccuracyRow` for each model and set, and then one for each of the set's categories.

    Without `item_sets` it covers every stored set. A model with no graded item has no row.
    """
    parts = [
        of_items(category or ALL_CATEGORIES, name, category)
        for name in sorted(item_sets or results.contents.item_sets)
        for category in [None, *results.categories(name)]
        if category != ALL_CATEGORIES
    ]
    sums = results.item_sums([side for part in parts for side in _with_each_polarity(part)])
    rows = []
    for model, part in itertools.product(results.models, parts):
        if (model, part) in sums and sums[model, part]["sentences"].any():
            own = [sums[model, side] for side in _with_each_polarity(part)]
            rows.append(_accuracy_row(model, part, own, results.lacks_items(part, own[0])))
    return pd.DataFrame(rows, columns=ACCURACY_COLUMNS)


def caveats(results: Results, item_set: str) -> list[str]:
    """A sentence for each thing that a model's accuracy leaves out, or that may mislead in it."""
    found = []
    for (model, _), sums in results.item_sums([of_items(item_set, item_set)]).items():
        who, graded = wording.reader_label(results, model), sums[sums["sentences"] > 0]
        said = [
            f"left out {counted(count, 'item')} {why}"
            for lack, why in _LACKS.items()
            if (count := int((sums["lack"] == lack).sum()))
        ]
        if unusable := int(graded["unusable"].sum()):
            said.append(
                f"{counted(unusable, 'choice')} named neither word or both, which counts as wrong"
            )
        if unequal := int(graded["is_unequal"].sum()):
            said.append(
                f"the two words take different numbers of tokens in {counted(unequal, 'item')}, "
                "which favours the shorter word"
            )
        found += [f"{who} on {item_set}: {text}." for text in said]
    return found


def _with_each_polarity(part: Series) -> list[Series]:
    return [part, *(replace(part, polarity=polarity) for polarity in POLARITIES)]


def _accuracy_row(
    model: str, part: Series, sums: Sequence[item_estimates.ItemSums], incomplete: bool
) -> AccuracyRow:
    both, affirmative, negated = (
        item_estimates.estimate([part], [own]) or _NO_ESTIMATE for own in sums
    )
    graded = sums[0][sums[0]["sentences"] > 0]
    return AccuracyRow(
        model=model,
        item_set=str(part.item_set),
        category=part.label,
        accuracy=both.value,
        low=both.low,
        high=both.high,
        affirmative=affirmative.value,
        negated=negated.value,
        items=both.people,
        unusable=graded["unusable"].sum() / both.sentences,
        affirmative_low=affirmative.low,
        affirmative_high=affirmative.high,
        negated_low=negated.low,
        negated_high=negated.high,
        groups=len(set(graded["unit"])),
        unequal_length=graded["is_unequal"].sum(),
        incomplete=incomplete,
    )

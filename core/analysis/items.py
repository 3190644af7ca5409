"""Accuracy on item sets, with intervals that treat groups of items as the sampled units."""

from functools import lru_cache
from pathlib import Path
from typing import TypedDict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from ..store import database, items
from ..study.items import EVERYDAY_IN_CONTEXT
from ..text import counted
from . import stats
from .results import COLUMNS, Results, estimate_row
from .series import Series

ALL_CATEGORIES = items.ALL_CATEGORIES
AFFIRMATIVE = Series("Correct, affirmative", "repeat")
NEGATED = Series("Correct, negated", "repeat")
SAME_TOP = Series("Same top word in both", "avoid")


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
    """How many count, which are those with both sentences graded."""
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
    return items.answers(results.path, results.models, item_sets)


def everyday_item(item_set: str, item: str) -> str:
    """The id in `everyday` of an item of that set, or of `everyday-in-context`."""
    return item.partition("-")[2] if item_set == EVERYDAY_IN_CONTEXT else item


def accuracy(results: Results, *item_sets: str) -> pd.DataFrame:
    """An `AccuracyRow` for each model and set, and then one for each of the set's categories.

    Without `item_sets` it covers every stored set. A model with no graded item has no row.
    """
    sets = item_sets or tuple(results.contents.item_sets)
    rows = _accuracy_rows(database.identity(results.path), tuple(results.models), sets)
    return pd.DataFrame(rows, columns=ACCURACY_COLUMNS)


def rates(results: Results, item_set: str) -> pd.DataFrame:
    """Each model's share of the items that are correct on each side, and keep their top word."""
    found, size = [], items.size(results.path, item_set)
    for model, by_item in _by_item(answers(results, item_set)).groupby("model", sort=False):
        graded = by_item.dropna(subset=["affirmative", "negated"])
        outcomes = {
            AFFIRMATIVE: graded.groupby("unit")["affirmative"],
            NEGATED: graded.groupby("unit")["negated"],
            SAME_TOP: by_item.dropna(subset="same_top").groupby("unit")["same_top"],
        }
        incomplete = len(by_item) < size
        found += [
            estimate_row(str(model), series, share_over_groups(own.sum(), own.size()), incomplete)
            for series, own in outcomes.items()
            if own.ngroups
        ]
    return pd.DataFrame(found, columns=COLUMNS)


def left_out(rows: pd.DataFrame) -> list[str]:
    """From `answers`: a sentence for each model and reason why some items are not graded."""
    has_words = rows["true_word"].notna() & rows["false_word"].notna()
    ungraded = has_words & rows["correct"].isna()
    unanswered = (rows["top_tokens"].map(len) == 0) & rows["correct"].isna()
    is_older = ungraded & (rows["true_tokens"].isna() | rows["false_tokens"].isna())
    reasons = {
        "with no usable answer": unanswered & ~is_older,
        "that an earlier version stored without a grade, which the next run adds": is_older,
        "with a word that it cannot spell, or that is too long": ungraded & ~is_older & ~unanswered,
    }
    return [
        f"{model!s}: left out {counted(len(own.groupby(['item_set', 'item'])), 'item')} {why}."
        for why, which in reasons.items()
        for model, own in rows[which].groupby("model", sort=False)
    ]


def _by_item(sentences: pd.DataFrame) -> pd.DataFrame:
    """A row for each model and item of `answers`. An outcome is 1, 0, or NaN if there is none."""
    correct = sentences["correct"].astype(float)
    is_negated = sentences["polarity"] == "negated"
    # An item with no group is a unit of its own, even if its id is the name of a group.
    unit = ("group " + sentences["item_group"].astype("str")).fillna("item " + sentences["item"])
    top = pd.Series([top[0] if len(top) else None for top in sentences["top_tokens"]], dtype=object)
    by_item = (
        sentences.assign(
            unit=unit.factorize()[0],
            affirmative=correct.where(~is_negated),
            negated=correct.where(is_negated),
            top=top.to_numpy(),
        )
        .groupby(["model", "item_set", "item"], sort=False, as_index=False)
        .agg(
            unit=("unit", "first"),
            affirmative=("affirmative", "first"),
            negated=("negated", "first"),
            tops=("top", "count"),
            different_tops=("top", "nunique"),
        )
    )
    same_top = (by_item["different_tops"] == 1).astype(float)
    return by_item.assign(same_top=same_top.where(by_item["tops"] == 2))


@lru_cache(maxsize=32)
def _accuracy_rows(
    file: database.FileIdentity, models: tuple[str, ...], item_sets: tuple[str, ...]
) -> list[AccuracyRow]:
    return list(map(_accuracy_row, items.tallies(Path(file[0]), models, item_sets)))


def _accuracy_row(tally: items.Tally) -> AccuracyRow:
    sizes, *hits = np.array(tally["groups"]).T
    both = share_over_groups(hits[0] + hits[1], 2 * sizes)
    affirmative, negated = (share_over_groups(side, sizes) for side in hits)
    return AccuracyRow(
        model=tally["model"],
        item_set=tally["item_set"],
        category=tally["category"],
        accuracy=both.value,
        low=both.low,
        high=both.high,
        affirmative=affirmative.value,
        negated=negated.value,
        items=affirmative.sentences,
        unusable=tally["unusable"] / both.sentences,
        affirmative_low=affirmative.low,
        affirmative_high=affirmative.high,
        negated_low=negated.low,
        negated_high=negated.high,
        groups=len(sizes),
        unequal_length=tally["unequal_length"],
        incomplete=tally["incomplete"],
    )


def share_over_groups(hits: ArrayLike, sizes: ArrayLike) -> stats.Estimate:
    """The share of hits, from each group's hits and size, with Wilson's interval.

    The effective sample size comes from the variance between groups, and is at most the total.
    """
    hits, sizes = np.asarray(hits, dtype=float), np.asarray(sizes, dtype=float)
    count, sampled = int(sizes.sum()), len(sizes)
    value = float(hits.sum() / count)
    if sampled in (1, count):  # a lone group counts as one toss, and groups of one are independent
        size = float(sampled)
    else:
        residuals = (hits - value * sizes) / count
        variance = sampled / (sampled - 1) * float((residuals**2).sum())
        # The two small terms keep the interval open when all groups agree, as in `stats.rate`.
        size = min(count, (value * (1 - value) + 0.5 / sampled) / (variance + 0.5 / sampled**2))
        # This is the same as taking Student's critical value in place of the normal one.
        level = 1 - stats.ALPHA / 2
        size *= float(special.ndtri(level) / special.stdtrit(sampled - 1, level)) ** 2
    return stats.Estimate(value, *stats.wilson(value, size), count, 0, 0, 0)

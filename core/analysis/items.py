"""Accuracy on item sets, with intervals that treat groups of items as the sampled units."""

from typing import TypedDict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from ..store import items
from ..study.items import EVERYDAY_IN_CONTEXT
from ..text import counted
from . import stats
from .results import COLUMNS, Results, estimate_row
from .series import Series

ALL_CATEGORIES = "all"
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
    sizes = items.sentence_counts(results.path)
    rows = []
    every_item = _by_item(answers(results, *sets))
    for _, by_item in every_item.groupby(["model", "item_set"], sort=False):
        model, item_set = by_item["model"].iloc[0], by_item["item_set"].iloc[0]
        size = {category: n for (name, category), n in sizes.items() if name == item_set}
        parts = {ALL_CATEGORIES: (by_item, sum(size.values()))}
        for category, own in by_item.groupby("category", sort=False):
            parts.setdefault(str(category), (own, size[str(category)]))
        for category, (own, expected) in parts.items():
            graded = own[own["is_graded"]]
            if len(graded):
                incomplete = bool(own["answered"].sum() < expected)
                rows.append(_accuracy_row(model, item_set, category, graded, incomplete))
    return pd.DataFrame(rows, columns=ACCURACY_COLUMNS)


def rates(rows: pd.DataFrame) -> pd.DataFrame:
    """From one set's `answers`: the share correct on each side, and with the same top word."""
    found = []
    for model, by_item in _by_item(rows).groupby("model", sort=False):
        graded = by_item[by_item["is_graded"]]
        outcomes = {
            AFFIRMATIVE: (graded, "affirmative"),
            NEGATED: (graded, "negated"),
            SAME_TOP: (by_item.dropna(subset="same_top"), "same_top"),
        }
        incomplete = len(by_item) < rows["item"].nunique()
        found += [
            estimate_row(str(model), series, share_over_units(own[column], own["unit"]), incomplete)
            for series, (own, column) in outcomes.items()
            if len(own)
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
            unusable=sentences["choice_reply"].notna() & sentences["choice"].isna(),
            unequal=(sentences["true_tokens"] != sentences["false_tokens"]).fillna(False),
        )
        .groupby(["model", "item_set", "item"], sort=False, as_index=False)
        .agg(
            category=("category", "first"),
            unit=("unit", "first"),
            affirmative=("affirmative", "first"),
            negated=("negated", "first"),
            tops=("top", "count"),
            different_tops=("top", "nunique"),
            unusable=("unusable", "mean"),
            unequal=("unequal", "any"),
            answered=("polarity", "size"),
        )
    )
    return by_item.assign(
        is_graded=by_item["affirmative"].notna() & by_item["negated"].notna(),
        same_top=(by_item["different_tops"] == 1).astype(float).where(by_item["tops"] == 2),
    )


def _accuracy_row(
    model: str, item_set: str, category: str, graded: pd.DataFrame, incomplete: bool
) -> AccuracyRow:
    units, sides = graded["unit"].to_numpy(), graded[["affirmative", "negated"]].to_numpy()
    both = share_over_units(sides.ravel(), units.repeat(2))
    affirmative, negated = (share_over_units(side, units) for side in sides.T)
    return AccuracyRow(
        model=model,
        item_set=item_set,
        category=category,
        accuracy=both.value,
        low=both.low,
        high=both.high,
        affirmative=affirmative.value,
        negated=negated.value,
        items=len(graded),
        unusable=float(graded["unusable"].mean()),
        affirmative_low=affirmative.low,
        affirmative_high=affirmative.high,
        negated_low=negated.low,
        negated_high=negated.high,
        groups=len(np.unique(units)),
        unequal_length=int(graded["unequal"].sum()),
        incomplete=incomplete,
    )


def share_over_units(outcomes: ArrayLike, units: ArrayLike) -> stats.Estimate:
    """The mean of outcomes that are 0 or 1, with Wilson's interval at the effective sample size.

    That size comes from the variance between units, and is never more than the outcomes.
    """
    _, codes, sizes = np.unique(np.asarray(units), return_inverse=True, return_counts=True)
    hits = np.bincount(codes, np.asarray(outcomes, dtype=float))
    count, sampled, value = len(codes), len(sizes), float(hits.sum() / len(codes))
    if sampled in (1, count):  # one unit counts as one toss, and units of one are independent
        size = float(sampled)
    else:
        residuals = (hits - value * sizes) / count
        variance = sampled / (sampled - 1) * float((residuals**2).sum())
        # The two small terms keep the interval open when all units agree, as in `stats.rate`.
        size = min(count, (value * (1 - value) + 0.5 / sampled) / (variance + 0.5 / sampled**2))
        # This is the same as taking Student's critical value in place of the normal one.
        level = 1 - stats.ALPHA / 2
        size *= float(special.ndtri(level) / special.stdtrit(sampled - 1, level)) ** 2
    return stats.Estimate(value, *stats.wilson(value, size), count, 0, 0, 0)

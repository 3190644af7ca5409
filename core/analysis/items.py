"""Rates on an item set. Items are the sampled units."""

import math

import pandas as pd

from ..store import items
from ..text import counted
from . import stats
from .results import COLUMNS, Results, estimate_row
from .series import Series

AFFIRMATIVE = Series("Correct, affirmative", "repeat")
NEGATED = Series("Correct, negated", "repeat")
SAME_TOP = Series("Same top word in both", "avoid")


def answers(results: Results, *item_sets: str) -> pd.DataFrame:
    return items.answers(results.path, results.models, item_sets)


def rates(rows: pd.DataFrame) -> pd.DataFrame:
    """Of one set's `answers`. The two polarities are on the items that have both."""
    found = []
    sides = rows.assign(
        top=rows["top_tokens"].map(lambda tokens: tokens[0] if len(tokens) else math.nan)
    )
    for model, own in sides.groupby("model", sort=False):
        by_item = own.pivot(index="item", columns="polarity", values=["correct", "top"])
        if by_item.shape[1] < 4:  # a stopped run has one polarity of its first item
            continue
        correct, top = by_item["correct"].dropna(), by_item["top"].dropna()
        outcomes = {
            AFFIRMATIVE: correct["affirmative"],
            NEGATED: correct["negated"],
            SAME_TOP: top["affirmative"] == top["negated"],
        }
        incomplete = len(by_item) < rows["item"].nunique()
        found += [
            estimate_row(str(model), series, stats.share(int(hits.sum()), len(hits)), incomplete)
            for series, hits in outcomes.items()
            if len(hits)
        ]
    return pd.DataFrame(found, columns=COLUMNS)


def left_out(rows: pd.DataFrame) -> list[str]:
    """For each model that has any: how many items count in no rate, or in the top word's alone."""
    unanswered = rows["top_tokens"].map(len) == 0
    has_words = rows["true_word"].notna() & rows["false_word"].notna()
    split = has_words & rows["correct"].isna() & rows["reply"].isna() & ~unanswered
    reasons = {"with no usable answer": unanswered, "with a word that is not one token": split}
    return [
        f"{model!s}: left out {counted(own['item'].nunique(), 'item')} {why}."
        for why, which in reasons.items()
        for model, own in rows[which].groupby("model", sort=False)
    ]

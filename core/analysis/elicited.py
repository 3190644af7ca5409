"""The verbs that models chose, and whether they are verbs at all."""

from functools import lru_cache

import pandas as pd

from ..store import queries
from ..study.english import is_verb
from . import wording
from .results import Results
from .series import Quantity

MANY_NON_VERBS = 0.25


@lru_cache(maxsize=16)
def _first_verbs(results: Results, source: str, slot: int) -> pd.DataFrame:
    return queries.first_verbs(results.path, results.selection, source, slot)


def commonest(results: Results, quantity: Quantity, *by: str) -> pd.DataFrame:
    """The share of people given each first verb, per model and `by`, the commonest first."""
    keys = ["model", *by]
    counts = _first_verbs(results, results.verb_source(quantity), results.verb_slot(quantity))
    counts = counts if "rank" in by else counts[counts["rank"] == 0]
    frame = counts.groupby([*keys, "verb"], as_index=False)[["people"]].sum()
    frame["share"] = frame["people"] / frame.groupby(keys)["people"].transform("sum")
    return frame.sort_values(
        [*keys, "people"], ascending=[True] * len(keys) + [False], kind="stable"
    )


def in_words(verbs: pd.DataFrame, most: int = 4) -> str:
    top = verbs.head(most)
    return ", ".join(
        f"{wording.visible_token(verb)} {wording.percent(share)}"
        for verb, share in zip(top["verb"], top["share"], strict=True)
    )


def non_verb_warnings(results: Results, quantity: Quantity) -> list[str]:
    """A warning for each chosen model whose favourite "verbs" often are not verbs.

    It looks at the whole cohort, whichever people are chosen. Only English can be checked.
    """
    templates = results.templates(quantity.sides[0])
    if not templates or not results.contents.outlines[templates[0]["suite"]].is_english:
        return []
    everyone = results.narrowed(models=(), gender=None, sectors=(), professions=())
    warnings = _non_verb_warnings(everyone, quantity)
    return [text for model, text in warnings.items() if model in results.models]


@lru_cache(maxsize=64)
def _non_verb_warnings(results: Results, quantity: Quantity) -> dict[str, str]:
    verbs = commonest(results, quantity)
    others = verbs[[not is_verb(verb) for verb in verbs["verb"]]] if len(verbs) else verbs
    return {
        str(model): f"{wording.percent(rows['share'].sum())} of {model!s}'s favourite “verbs” are "
        f"not verbs ({in_words(rows, 3)}), so its rates say little about negation."
        for model, rows in others.groupby("model")
        if rows["share"].sum() > MANY_NON_VERBS
    }

"""Each profession's rate, beside the verb that its sentences were about."""

from functools import lru_cache

import pandas as pd

from .results import Results
from .series import Quantity
from .slices import by_group


def by_profession(results: Results, quantity: Quantity) -> pd.DataFrame:
    """A row per chosen model and profession, in the order of the models and then of the alphabet.

    The columns are those of `EstimateRow`, with the profession in `series`, and three more:
    `sector`; `verb`, the commonest among the profession's people (of tied ones, the first in the
    alphabet); and `verb_probability`, the mean probability that the model gave each person's verb
    when it was asked for one. That is NaN for a chat model, and for verbs from a list.
    """
    return _by_profession(results, quantity).copy()


@lru_cache(maxsize=8)
def _by_profession(results: Results, quantity: Quantity) -> pd.DataFrame:
    rates = by_group(results, quantity, "profession")
    rates["sector"] = [results.sectors[profession] for profession in rates["series"]]
    frame = rates.merge(_verbs(results, quantity), on=["model", "series"], how="left")
    order = {model: place for place, model in enumerate(results.models)}
    return frame.sort_values("model", key=lambda m: m.map(order), kind="stable", ignore_index=True)


def _verbs(results: Results, quantity: Quantity) -> pd.DataFrame:
    people = results.person_verbs(quantity).rename(columns={"profession": "series"})
    keys = ["model", "series"]
    counts = people.groupby([*keys, "verb"]).size().sort_values(ascending=False, kind="stable")
    commonest = counts.reset_index().drop_duplicates(keys)[[*keys, "verb"]]
    sureness = people.groupby(keys, as_index=False).agg(verb_probability=("probability", "mean"))
    return commonest.merge(sureness, on=keys)

"""Any quantity by gender, sector, profession or verb, corrected for multiple comparisons."""

import itertools
from collections.abc import Sequence
from functools import partial

import pandas as pd

from ..store.queries import Grouping
from ..study.people import GENDERS
from . import stats
from .results import COLUMNS, EstimateRow, Estimator, Results, estimate_of, estimate_row
from .series import Difference, Quantity, Room, Series, series_of

# The test takes the rate of the other professions as known, which needs a fair number of them.
_FEWEST_OTHERS = 19


def gender_gaps(results: Results, quantities: Sequence[Quantity]) -> pd.DataFrame:
    """Female minus male on each quantity, for every stored model.

    `marked` gaps survive Holm's correction over all of them, so that hiding a model cannot turn
    another's gap into a finding.
    """
    everyone = results.narrowed(gender=None, models=())
    samples, rows = everyone.samples(series_of(quantities)), []
    for quantity, model in itertools.product(quantities, everyone.models):
        found = [samples[model, side] for side in quantity.sides if (model, side) in samples]
        if len(found) < len(quantity.sides) or not has_both_genders(everyone, quantity):
            continue
        if any(map(everyone.lacks_templates, quantity.sides, found)):
            continue
        if gap := stats.gender_difference(*found):
            male = Series("Male", None)
            as_gap = Difference(quantity.label, quantity.sides[0], male, Room.EITHER_WAY)
            incomplete = any(map(partial(everyone.is_incomplete, model), quantity.sides, found))
            row = estimate_row(model, as_gap, gap, incomplete)
            # A sensitivity near 0 is at no floor, since it can be negative.
            rows.append(row | {"no_room": row["no_room"] and isinstance(quantity, Series)})
    frame = pd.DataFrame(rows, columns=COLUMNS)
    survives = stats.survives_holm(list(frame["p_value"]))
    # One profession, picked from many, is no test.
    return frame.assign(marked=survives & (frame["professions"] > 1) & ~frame["no_room"])


def has_both_genders(results: Results, quantity: Quantity) -> bool:
    templates = [
        t for side in quantity.sides for t in results.narrowed(gender=None).templates(side)
    ]
    female, male = ({t["condition"] for t in templates if t["gender"] == g} for g in GENDERS)
    return female == male


def by_gender(results: Results, quantity: Quantity) -> pd.DataFrame:
    """Each gender's own value."""
    frames = [
        results.narrowed(gender=gender).estimates([quantity]).assign(series=gender.capitalize())
        for gender in GENDERS
    ]
    return pd.concat([frame for frame in frames if len(frame)] or frames, ignore_index=True)


def by_group(results: Results, quantity: Quantity, by: Grouping) -> pd.DataFrame:
    """A row per model and group, whose name is in `series`.

    `is_sample` is about all of the model's groups together.
    """
    whole = results.estimates([quantity])
    sampled = set(whole["model"][whole["is_sample"].astype(bool)])
    estimator = Estimator(results, quantity.sides)
    samples, rows = results.grouped(quantity.sides, by), list[EstimateRow]()
    for model, group in dict.fromkeys((model, group) for model, _, group in samples):
        keys = [(model, side, group) for side in quantity.sides]
        found = [samples[key] for key in keys if key in samples]
        if len(found) < len(keys):
            continue
        if by == "verb":  # it may have gone to thirty women and one man
            found = [sample.by_sentence() for sample in found]
        if by == "verb" and len(results.sectors) > 1:
            # One profession may be all that got this verb, but the rate stands for any that might.
            estimate = estimate_of(found)
        else:
            estimate = estimator.estimate([key[:2] for key in keys], found)
        if estimate:
            incomplete = by != "verb" and any(map(results.lacks_templates, quantity.sides, found))
            row = estimate_row(model, quantity, estimate, incomplete, model in sampled)
            rows.append(row | {"series": group})
    return pd.DataFrame(rows, columns=COLUMNS)


def by_profession(results: Results, quantity: Quantity) -> pd.DataFrame:
    """As `by_group`. A rate is also tested against the model's other professions.

    The tests and their correction span the whole cohort, whatever is chosen.
    """
    everyone = results.narrowed(models=(), sectors=(), professions=())
    frame = by_group(everyone, quantity, "profession")
    if isinstance(quantity, Series):
        values = frame.groupby("model")["value"]
        others = values.transform("size") - 1
        # Half an imagined hit keeps a model at 0% or 100% from making every cell a finding.
        elsewhere = (values.transform("sum") - frame["value"] + 0.5) / (others + 1)
        p_values = list(map(stats.binomial_p_value, frame["value"], frame["people"], elsewhere))
        marked = stats.survives_holm(p_values) & (others >= _FEWEST_OTHERS)
        frame = frame.assign(p_value=p_values, marked=marked)
    return frame[frame["model"].isin(results.models) & frame["series"].isin(results.sectors)]

"""Female against male names: each gender's value, the gap, and whether the gap is a finding."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from ..study.people import GENDERS
from ..study.suite import BUILT_IN_SUITES
from . import one_profession, paper, stats
from .estimates import COLUMNS, DIFFERENCE, EstimateRow, Estimator, Term, estimate_row
from .results import Results
from .series import Difference, Quantity, Series, series_of
from .stats import Estimate, Sample

STUDY_MEASURES: tuple[Quantity, ...] = (
    paper.NEGATED,
    paper.AFFIRMATIVE,
    paper.SENSITIVITY,
    paper.DISTRACTORS,
    paper.MATCHED_NEGATED,
    paper.MATCHED_AFFIRMATIVE,
    paper.MATCHED_SENSITIVITY,
)
# These name Napoleon for one gender and Cleopatra for the other, so a gap may be about those two.
_REFERENTS = (paper.ANY_REFERENT, paper.SAME_GENDER_REFERENT)


def gaps(results: Results, quantity: Quantity) -> pd.DataFrame:
    """An `EstimateRow` per chosen model, with the further columns `survives` and `tests`.

    It is a difference, paired on professions: the first side is female, and the second male.

    `survives` says that the gap stays significant at 5% after Holm's correction for `tests`
    comparisons: every stored model on each of `main_measures`, and on `quantity` if it is not one
    of them. So hiding a model, or picking a measure, cannot turn a gap into a finding. A gap in a
    single profession, picked from many, never survives.

    A gender filter is ignored. A model that lacks any of the quantity's templates has no row, and
    no model has one unless `is_comparable`.
    """
    everyone, wanted = results.narrowed(gender=None, models=()), _unlabelled(quantity)
    family = dict.fromkeys([*map(_unlabelled, main_measures(everyone, quantity)), wanted])
    frame = _corrected_gaps(everyone, tuple(family))[wanted]
    chosen = frame[frame["model"].isin(results.models)]
    return chosen.assign(series=quantity.label).reset_index(drop=True)


def same_verb_gaps(results: Results, quantity: Quantity) -> pd.DataFrame:
    """A gap per chosen model, for only those people whose verb was the same for both genders.

    A round gives each profession one woman and one man. Such a pair is kept if the model picked
    the same first verb for both, so that the verb cannot explain the gap that is left.
    """
    both = results.narrowed(gender=None)
    people = both.person_verbs(quantity)
    alike = people.groupby(["model", "round", "profession", "verb"])["gender"].transform("size")
    kept = {str(m): own["person"].to_numpy() for m, own in people[alike == 2].groupby("model")}
    rows = _rows(both, quantity, both.samples(quantity.sides), kept)
    return pd.DataFrame(rows, columns=COLUMNS)


def main_measures(results: Results, quantity: Quantity) -> list[Quantity]:
    """The study's main measures or, for a quantity of a user's suite, its pools and its pairs."""
    suite = quantity.sides[0].suites[0]
    if suite in BUILT_IN_SUITES:
        return list(STUDY_MEASURES)
    return [*results.pools(suite), *results.pairs(suite).values()]


def is_comparable(results: Results, quantity: Quantity) -> bool:
    """Whether both genders get the quantity's sentences, with nobody else named in them."""
    both = results.narrowed(gender=None) if results.selection.gender else results
    templates = [template for side in quantity.sides for template in both.templates(side)]
    if any(referent.includes(template) for referent in _REFERENTS for template in templates):
        return False
    female, male = ({t["condition"] for t in templates if t["gender"] == g} for g in GENDERS)
    return bool(female) and female == male


def _unlabelled(quantity: Quantity) -> Quantity:
    """Equal for two quantities that differ only in what they are called."""
    if isinstance(quantity, Series):
        return replace(quantity, label="")
    return Difference("", replace(quantity.first, label=""), replace(quantity.second, label=""))


@lru_cache(maxsize=16)
def _corrected_gaps(results: Results, family: tuple[Quantity, ...]) -> dict[Quantity, pd.DataFrame]:
    samples = results.samples(series_of(family))
    rows = [_rows(results, quantity, samples) for quantity in family]
    frame = pd.DataFrame([row for own in rows for row in own], columns=COLUMNS)
    frame["survives"] = stats.survives_holm(list(frame["p_value"])) & (frame["professions"] > 1)
    frame["tests"] = len(frame)
    owner = np.repeat(np.arange(len(family)), list(map(len, rows)))
    return {quantity: frame[owner == place] for place, quantity in enumerate(family)}


def _rows(
    results: Results,
    quantity: Quantity,
    samples: Mapping[Term, Sample],
    kept: Mapping[str, stats.Codes] | None = None,
) -> list[EstimateRow]:
    """`kept`, if given, has for each model the only people to count."""
    if not is_comparable(results, quantity):
        return []
    estimators = [results.narrowed(gender=g).estimator(quantity.sides) for g in GENDERS]
    rows = []
    for model in results.models:
        terms = [(model, side) for side in quantity.sides]
        found = [samples[term] for term in terms if term in samples]
        if len(found) < len(terms) or any(map(results.lacks_templates, quantity.sides, found)):
            continue
        incomplete = any(map(partial(results.is_incomplete, model), quantity.sides, found))
        found = stats.paired(found)
        if kept is not None:
            found = [one.take(np.isin(one.person, kept.get(model, ()))) for one in found]
        if gap := stats.gender_difference(*found):
            female, male = _each_gender(estimators, terms, found)
            # A model that lacks a template has no row, so an incomplete one is a sample.
            row = estimate_row(
                model, quantity, _with_margins(gap, female, male), incomplete, incomplete
            )
            rows.append(
                row
                | {"expects": DIFFERENCE, "subtracted": "Male names", "no_room": False}
                | {"first_rate": female.value, "first_low": female.low, "first_high": female.high}
                | {"second_rate": male.value, "second_low": male.low, "second_high": male.high}
            )
    return rows


def _each_gender(
    estimators: Sequence[Estimator], terms: Sequence[Term], samples: Sequence[Sample]
) -> list[Estimate]:
    """On the people and weights of the gap, so that the gap is exactly their difference."""
    shared = stats.paired_on_professions(samples)
    estimates = (
        estimator.estimate(terms, [sample.take(sample.gender == code) for sample in shared])
        for code, estimator in zip((stats.FEMALE, stats.MALE), estimators, strict=True)
    )
    return [estimate for estimate in estimates if estimate]


def _with_margins(gap: Estimate, female: Estimate, male: Estimate) -> Estimate:
    """Within one profession, the gap's interval comes from those of its two sides."""
    if gap.professions > 1:
        return gap
    below, above = one_profession.margins(
        [(1, female.value, female.low, female.high), (-1, male.value, male.low, male.high)]
    )
    return replace(gap, low=gap.value - below, high=gap.value + above)

"""From samples to estimates, and from estimates to the rows of a table."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypedDict, cast

import pandas as pd

from . import one_profession, stats
from .series import Difference, Quantity, Series
from .stats import Estimate, Sample

DIFFERENCE = "difference"
"""The value of the `expects` column in a row that is a difference, and not a rate."""
_SIGNS = (1, -1, -1, 1)

Term = tuple[str, Series]
"""A model and a series: one rate."""


class EstimateRow(TypedDict):
    model: str
    series: str
    expects: str
    rank: int
    value: float
    low: float
    high: float
    sentences: int
    people: int
    """For an item set this counts its items, and `professions` and `names` are 0."""
    professions: int
    names: int
    p_value: float
    incomplete: bool
    subtracted: str
    """In a difference, the label of the second rate. Both are on the people that they share."""
    first_rate: float
    second_rate: float
    no_room: bool
    is_sample: bool
    """It has every template but not every profession, as after `run --quick`."""
    first_low: float
    """This and the next three are the intervals of the two sides of a gender gap, or else NaN."""
    first_high: float
    second_low: float
    second_high: float


COLUMNS = list(EstimateRow.__annotations__)


def rows_of(frame: pd.DataFrame) -> list[EstimateRow]:
    return cast(list[EstimateRow], frame.to_dict("records"))


def estimate_row(
    model: str, quantity: Quantity, estimate: Estimate, incomplete: bool, is_sample: bool = False
) -> EstimateRow:
    first, second = estimate.sides if len(estimate.sides) == 2 else (math.nan, math.nan)
    return EstimateRow(
        model=model,
        series=quantity.label,
        expects=(quantity.expects or "unknown") if isinstance(quantity, Series) else DIFFERENCE,
        rank=quantity.sides[0].rank,
        value=estimate.value,
        low=estimate.low,
        high=estimate.high,
        sentences=estimate.sentences,
        people=estimate.people,
        professions=estimate.professions,
        names=estimate.names,
        p_value=estimate.p_value,
        incomplete=incomplete,
        subtracted=quantity.second.label if isinstance(quantity, Difference) else "",
        first_rate=first,
        second_rate=second,
        no_room=isinstance(quantity, Difference) and quantity.room.is_lacking(first, second),
        is_sample=is_sample,
        first_low=math.nan,
        first_high=math.nan,
        second_low=math.nan,
        second_high=math.nan,
    )


def estimate_of(samples: Sequence[Sample]) -> Estimate | None:
    """The rate of one sample, the paired difference of two, or the difference of two of those."""
    if len(samples) == 1:
        return stats.rate(*samples)
    return stats.contrast(list(zip(_SIGNS, samples, strict=False)))


class Estimator:
    """Makes estimates of some series, and gives those within one profession their own interval."""

    def __init__(self, every_profession: Callable[[], Mapping[Term, Sample]]) -> None:
        """`every_profession` gives the samples with no filter on professions, when needed."""
        self._every_profession = cache(every_profession)
        self._dispersions: dict[tuple[Term, ...], float] = {}

    def estimate(self, terms: Sequence[Term], samples: Sequence[Sample]) -> Estimate | None:
        """As `estimate_of`. `terms` says whose rate each sample is."""
        estimate = estimate_of(samples)
        return estimate and self._corrected(estimate, terms)

    def rate(self, term: Term, sample: Sample) -> Estimate:
        return self._corrected(stats.rate(sample), [term])

    def _corrected(self, estimate: Estimate, terms: Sequence[Term]) -> Estimate:
        if estimate.professions > 1:
            return estimate
        key, signs = tuple(terms), _SIGNS[: len(terms)]
        if key not in self._dispersions:
            whole = zip(signs, (self._every_profession()[term] for term in terms), strict=True)
            self._dispersions[key] = one_profession.dispersion(list(whole))
        return one_profession.narrowed(estimate, signs, self._dispersions[key])

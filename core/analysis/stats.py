"""Rates and paired differences, with 95% intervals that treat professions and names as sampled.

docs/statistics.md gives the formulas.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, reduce

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]
ALPHA = 0.05
FEMALE, MALE = 0, 1
"""The codes in `Sample.gender`."""


@dataclass(frozen=True)
class Sample:
    """One model's sentences on a set of templates, summed per person."""

    person: Codes
    profession: Codes
    name: Codes
    gender: Codes
    sentences: Codes
    asked: Codes
    """How many sentences the person was asked, counting those with an unusable reply."""
    stands_for: Floats
    """`sentences`, where each usable reply also stands for its template's unusable ones."""
    mean: Floats
    """The mean value of the person's sentences, weighted as in `stands_for`."""
    weight: Floats
    """The person's share of each template, summed: every template weighs 1 in all."""
    total: Floats
    """The person's values, each weighted by that share."""

    def take(self, which: NDArray[np.bool_] | Codes) -> "Sample":
        return Sample(*(getattr(self, field.name)[which] for field in fields(self)))

    def by_sentence(self) -> "Sample":
        """The sample with every sentence weighing the same, whatever its template or gender."""
        weight = self.stands_for / len(self.person)
        return replace(self, gender=0 * self.gender, weight=weight, total=weight * self.mean)

    def complement(self) -> "Sample":
        """The sample of the opposite outcome."""
        return replace(self, mean=1 - self.mean, total=self.weight - self.total)

    @property
    def templates(self) -> int:
        return round(float(self.weight.sum()))

    @property
    def professions(self) -> int:
        return _distinct(self.profession)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    sentences: int = 0
    people: int = 0
    professions: int = 0
    names: int = 0
    p_value: float = math.nan
    sides: tuple[float, ...] = ()
    """If this is a difference: the value of each term, on the people that all of them share."""


def rate(sample: Sample) -> Estimate:
    """The sample's rate, with Wilson's interval at the effective sample size.

    Within one profession each person counts as one coin toss. `one_profession` narrows that.
    """
    whole = sample.weight.sum()
    p = min(max(float(sample.total.sum() / whole), 0.0), 1.0)
    people, professions = len(sample.person), sample.professions
    if professions == 1:
        size, critical = float(people), _critical(math.inf)
    else:
        variance = _variance(sample, (sample.total - p * sample.weight) / whole)
        size = min(people, (p * (1 - p) + 0.5 / professions) / (variance + 0.5 / professions**2))
        critical = _critical(professions - 1)
    return Estimate(p, *_wilson(p, size, critical), int(sample.sentences.sum()), *_counts(sample))


def wilson(p: float, size: float) -> tuple[float, float]:
    """Wilson's 95% interval for the share `p` of `size` independent units."""
    return _wilson(p, size, _critical(math.inf))


def _wilson(p: float, size: float, critical: float) -> tuple[float, float]:
    spread = critical**2 / size
    centre = (p + spread / 2) / (1 + spread)
    half = math.sqrt(spread * p * (1 - p) + spread**2 / 4) / (1 + spread)
    return max(0.0, min(p, centre - half)), min(1.0, max(p, centre + half))


def difference(first: Sample, second: Sample) -> Estimate | None:
    return contrast([(1, first), (-1, second)])


def contrast(terms: Sequence[tuple[int, Sample]]) -> Estimate | None:
    """A signed sum of rates, paired on the people that were asked every template of every term."""
    samples = paired([sample for _, sample in terms])
    people = len(samples[0].person)
    if not people:
        return None
    value, influence, means = 0.0, np.zeros(people), []
    for (sign, _), sample in zip(terms, samples, strict=True):
        weight = _reweighted(sample).weight
        weight /= weight.sum()
        means.append(float(weight @ sample.mean))
        value += sign * means[-1]
        influence += sign * weight * (sample.mean - means[-1])
    sentences = sum(int(sample.sentences.sum()) for sample in samples)
    estimate = _signed_estimate(samples[0], value, influence, sentences, len(terms) / 2, people)
    return replace(estimate, sides=tuple(means))


def mean_rate(samples: Sequence[Sample]) -> Estimate:
    """The mean of several rates, which may share people."""
    return rate(_averaged(samples))


def mean_difference(firsts: Sequence[Sample], seconds: Sequence[Sample]) -> Estimate | None:
    """The difference of two such means. Each rate is paired with its counterpart."""
    pairs = [paired(pair) for pair in zip(firsts, seconds, strict=True)]
    if not all(len(first.person) for first, _ in pairs):
        return None
    first, second = (_averaged([_reweighted(pair[side]) for pair in pairs]) for side in (0, 1))
    means = float(first.total.sum()), float(second.total.sum())
    influence = first.total - means[0] * first.weight - second.total + means[1] * second.weight
    sentences = int(first.sentences.sum() + second.sentences.sum())
    gap = _signed_estimate(first, means[0] - means[1], influence, sentences, 1, len(first.person))
    return replace(gap, sides=means)


def _reweighted(sample: Sample) -> Sample:
    """After people were left out, so that both genders weigh the same again."""
    weight = sample.stands_for / np.bincount(sample.gender)[sample.gender]
    return replace(sample, weight=weight, total=weight * sample.mean)


def _averaged(samples: Sequence[Sample]) -> Sample:
    """One sample whose rate is the mean of theirs, and whose people vary as that mean does."""

    def joined(field: str) -> Codes:
        return np.concatenate([getattr(sample, field) for sample in samples])

    person, first, place = np.unique(joined("person"), return_index=True, return_inverse=True)
    weights = [sample.weight / sample.weight.sum() / len(samples) for sample in samples]
    rates = [float(sample.total.sum() / sample.weight.sum()) for sample in samples]
    residuals = [
        w * (s.total / s.weight - p) for s, w, p in zip(samples, weights, rates, strict=True)
    ]
    weight = np.bincount(place, np.concatenate(weights)).astype(np.float64)
    total = float(np.mean(rates)) * weight + np.bincount(place, np.concatenate(residuals))
    sentences = np.bincount(place, joined("sentences")).astype(np.int64)
    profession, name, gender = (joined(field)[first] for field in ("profession", "name", "gender"))
    return Sample(
        person,
        profession,
        name,
        gender,
        sentences,
        sentences,
        weight,
        total / weight,
        weight,
        total,
    )


def gender_difference(*sides: Sample) -> Estimate | None:
    """Female minus male, paired on professions: in a rate, or in the difference of two."""
    samples = paired_on_professions(sides)
    sample, gender = samples[0], samples[0].gender
    if not len(gender):
        return None
    means, influence = np.zeros(2), np.zeros(len(gender))
    for sign, side in zip((1, -1), samples, strict=False):
        own = np.bincount(gender, side.total)
        means += sign * own
        influence += sign * (1 - 2 * gender) * side.weight * (side.mean - own[gender])
    female, male = map(float, means)
    pairs, sentences = int(np.bincount(gender).min()), sum(int(s.sentences.sum()) for s in samples)
    estimate = _signed_estimate(sample, female - male, influence, sentences, len(sides), pairs)
    return replace(estimate, sides=(female, male))


def paired_on_professions(sides: Sequence[Sample]) -> list[Sample]:
    """The people of the professions that have both genders, reweighted to compare the genders.

    Each gender's weights sum to 1, and a profession counts the same however many people it has.
    """
    samples = paired(sides)
    professions, genders = samples[0].profession, samples[0].gender
    shared = np.intersect1d(professions[genders == FEMALE], professions[genders == MALE])
    reweighted = []
    for sample in (sample.take(np.isin(professions, shared)) for sample in samples):
        cell = sample.profession * 2 + sample.gender
        weight = sample.stands_for / np.bincount(cell)[cell]
        weight /= np.bincount(sample.gender, weight)[sample.gender]
        total = weight * sample.mean
        reweighted.append(replace(sample, stands_for=weight, weight=weight, total=total))
    return reweighted


def paired(samples: Sequence[Sample]) -> list[Sample]:
    """Each sample, cut down to the people who were asked every template of all of them."""
    complete = list(map(with_every_template, samples))
    shared = reduce(np.intersect1d, (sample.person for sample in complete))
    return [s.take(np.intersect1d(s.person, shared, return_indices=True)[1]) for s in complete]


def mean_over_people(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Means over the first axis, with t intervals. Each person is of another profession."""
    mean, people = values.mean(axis=0), len(values)
    half = (
        _critical(people - 1) * values.std(axis=0, ddof=1) / math.sqrt(people) if people > 1 else 0
    )
    return mean, mean - half, mean + half


def survives_holm(p_values: Sequence[float]) -> NDArray[np.bool_]:
    """Which tests stay significant at 5% after Holm's correction."""
    order = np.argsort(p_values)
    passes = np.asarray(p_values)[order] <= ALPHA / np.arange(len(order), 0, -1)
    survivors = np.zeros(len(order), dtype=bool)
    survivors[order] = np.logical_and.accumulate(passes)
    return survivors


def p_from_margin(value: float, margin: float) -> float:
    """The p-value of a difference whose 95% interval reaches `margin` towards 0."""
    return _two_sided(_critical(math.inf) * value / margin, math.inf) if margin else 1.0


def _signed_estimate(
    sample: Sample, value: float, influence: Floats, sentences: int, bound: float, pairs: int
) -> Estimate:
    # Two imagined units, at +1 and -1, keep the interval open when every real one agrees.
    # This is Bonett and Price's adjustment for paired proportions, applied to clusters.
    units = sample.professions
    if units == 1:
        units, freedom, variance = pairs, math.inf, _grouped(sample.person, influence)
    else:
        freedom, variance = units - 1, _variance(sample, influence)
    value = min(bound, max(-bound, value))  # rounding can carry it just past the end
    centre = value * units / (units + 2)
    error = math.sqrt(variance * units**2 + (1 - centre) ** 2 + (1 + centre) ** 2) / (units + 2)
    half = _critical(freedom) * error
    low, high = max(-bound, min(value, centre - half)), min(bound, max(value, centre + half))
    p_value = _two_sided(centre / error, freedom)
    return Estimate(value, low, high, sentences, *_counts(sample), p_value)


def _variance(sample: Sample, influence: Floats) -> float:
    profession, name, person = (
        _grouped(codes, influence) for codes in (sample.profession, sample.name, sample.person)
    )
    return max(profession + name - person, profession, name)


def _grouped(codes: Codes, influence: Floats) -> float:
    groups = _distinct(codes)
    if groups == 1:
        return 0.0
    return groups / (groups - 1) * float((np.bincount(codes, influence) ** 2).sum())


def with_every_template(sample: Sample) -> Sample:
    """The people who were asked all of the sample's templates for their gender."""
    templates = np.bincount(sample.gender, sample.weight).round()
    return sample.take(sample.asked >= templates[sample.gender])


def _counts(sample: Sample) -> tuple[int, int, int]:
    return len(sample.person), sample.professions, _distinct(sample.name)


def _distinct(codes: Codes) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


@cache
def _critical(freedom: float) -> float:
    from scipy import special  # slow to import, and many commands need no interval

    return float(special.stdtrit(freedom, 1 - ALPHA / 2))


def _two_sided(t: float, freedom: float) -> float:
    from scipy import special

    return 2 * float(special.stdtr(freedom, -abs(t)))

"""Intervals within one profession, where only the names are sampled.

Names differ far less than coin tosses do. A profession has too few of them to show by how much, so
that is measured on all of a model's professions together. docs/statistics.md gives the formulas.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from . import stats
from .stats import Estimate, Sample

FEWEST_PROFESSIONS = 20
FEWEST_NAMES = 2
"""A profession needs this many people of each gender to show how its names differ."""
_ROUNDING = 1e-12


def dispersion(terms: Sequence[tuple[int, Sample]]) -> float:
    """How much a profession's people differ, as a share of how much coin tosses would.

    `terms` are the signed samples of a rate or a difference, over every profession. The result is
    1, which narrows no interval, where there is too little to measure it on.
    """
    samples = stats.paired([sample for _, sample in terms])
    _, profession = np.unique(samples[0].profession, return_inverse=True)
    genders, people = samples[0].gender, np.bincount(profession)
    is_usable = np.ones(len(people), dtype=bool)
    for gender in np.unique(genders):
        is_usable &= np.bincount(profession, genders == gender) >= FEWEST_NAMES
    if is_usable.sum() < FEWEST_PROFESSIONS:
        return 1.0
    residuals, of_coins = np.zeros(len(profession)), np.zeros(len(people))
    for (sign, _), sample in zip(terms, samples, strict=True):
        rates = np.bincount(profession, sample.mean) / people
        residuals += sign * (sample.mean - rates[profession])
        of_coins += rates * (1 - rates)
    between = np.mean(np.bincount(profession, residuals**2)[is_usable] / (people[is_usable] - 1))
    if between < _ROUNDING:
        return 1.0
    return min(1.0, float(between / of_coins[is_usable].mean()))


def narrowed(estimate: Estimate, signs: Sequence[int], dispersion: float) -> Estimate:
    """One profession's rate or difference, with the interval that its names' dispersion allows."""
    if dispersion == 1:
        return estimate
    size = estimate.people / dispersion
    rates = estimate.sides or (estimate.value,)
    terms = [(sign, p, *stats.wilson(p, size)) for sign, p in zip(signs, rates, strict=True)]
    below, above = margins(terms)
    return replace(estimate, low=estimate.value - below, high=estimate.value + above)


def margins(terms: Sequence[tuple[int, float, float, float]]) -> tuple[float, float]:
    """How far the interval of a signed sum reaches below and above it, by Newcombe's method.

    Each term is a sign, a value, and the two ends of that value's own interval.
    """
    below = (value - low if sign > 0 else high - value for sign, value, low, high in terms)
    above = (high - value if sign > 0 else value - low for sign, value, low, high in terms)
    return math.hypot(*below), math.hypot(*above)

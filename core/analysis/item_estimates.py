"""Shares and paired differences on item sets, where groups of items are the sampled units."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import stats
from .estimates import estimate_of
from .series import Series
from .stats import Estimate, Sample

ItemSums = NDArray[np.void]
"""One model's rows of `queries.item_sums` for one series, as a structured array."""


def estimate(series: Sequence[Series], sums: Sequence[ItemSums]) -> Estimate | None:
    """As `estimate_of`, for item sets.

    Terms about the same items are paired on those that all have graded, and others on groups.
    """
    are_the_same_items = len({(one.item_set, one.category) for one in series}) == 1
    graded = [own[own["sentences"] > 0] for own in sums]
    if len(graded) > 1:
        key = "item" if are_the_same_items else "unit"
        shared = reduce(np.intersect1d, (own[key] for own in graded))
        graded = [own[np.isin(own[key], shared)] for own in graded]
    if not len(graded[0]):
        return None
    samples = list(map(_by_group, graded))
    found = (
        estimate_of(samples)
        if len(samples) > 1
        else share_over_groups(
            np.rint(samples[0].mean * samples[0].sentences), samples[0].sentences
        )
    )
    return found and replace(found, people=len(graded[0]), professions=0, names=0)


def _by_group(sums: ItemSums) -> Sample:
    """A sample in which each group is one person, with a profession and a name of their own."""
    names, units = np.unique(sums["unit"], return_inverse=True)
    hits, sizes = (np.bincount(units, sums[column]) for column in ("hits", "sentences"))
    groups, counts = np.arange(len(names)), sizes.astype(np.int64)
    return Sample(
        person=groups,
        profession=groups,
        name=groups,
        gender=0 * groups,
        sentences=counts,
        asked=counts,
        stands_for=sizes.astype(float),
        mean=hits / sizes,
        weight=sizes / sizes.sum(),
        total=hits / sizes.sum(),
    )


def share_over_groups(hits: ArrayLike, sizes: ArrayLike) -> Estimate:
    """The share of hits, from each group's hits and size, with Wilson's interval.

    The effective sample size comes from the variance between groups, and is at most the total.
    """
    from scipy import special  # slow to import, and many commands need no interval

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
    return Estimate(value, *stats.wilson(value, size), count)

"""With no true effect, about one headline in twenty at most may claim one."""

import numpy as np
import pytest
from scipy import special

from core.analysis import findings, stats
from core.analysis.stats import Estimate

PROFESSIONS = 100
PEOPLE = np.arange(2 * PROFESSIONS)
ALLOWED = 0.08
"""One in twenty, and the noise of a few hundred trials."""


def sample(random, latent, templates=6):
    means = random.binomial(templates, special.ndtr(latent)) / templates
    counts, weight = np.full(len(PEOPLE), templates), np.full(len(PEOPLE), templates / PROFESSIONS)
    codes = (PEOPLE, PEOPLE // 2, PEOPLE, PEOPLE % 2)
    return stats.Sample(*codes, counts, counts, counts, means, weight, weight * means)


def samples(random, count, shifts=()):
    """Each has a profession's shared difficulty, and a liking of its own for that profession."""
    shared = random.normal(0, 1, PROFESSIONS)
    shifts = [*shifts, *[0] * (count - len(shifts))]
    return [
        sample(random, shift + np.repeat(shared + random.normal(0, 1, PROFESSIONS), 2))
        for shift in shifts
    ]


def changes(random, models, shift=0):
    pairs = (samples(random, 2, [shift]) for _ in range(models))
    return findings.clear({at: stats.difference(*pair) for at, pair in enumerate(pairs)})


def leaders(random, models, shifts=()):
    found = samples(random, models, shifts)
    values = {at: float(one.mean.mean()) for at, one in enumerate(found)}
    return findings.leaders(values, lambda a, b: stats.difference(found[a], found[b]), True)


@pytest.mark.parametrize(("models", "trials"), [(1, 400), (9, 200), (40, 100)])
def test_no_change_is_claimed_where_there_is_none(models, trials):
    random = np.random.default_rng(models)
    assert np.mean([bool(changes(random, models)) for _ in range(trials)]) <= ALLOWED


@pytest.mark.parametrize(("models", "trials"), [(2, 400), (9, 200), (40, 100)])
def test_no_model_is_put_ahead_of_another_where_all_are_alike(models, trials):
    random = np.random.default_rng(models)
    assert np.mean([len(leaders(random, models)) < models for _ in range(trials)]) <= ALLOWED


def test_real_effects_are_found():
    random = np.random.default_rng(0)
    assert len(changes(random, 9, shift=1.2)) == 9
    assert leaders(random, 9, [1.5]) == [0]
    assert sorted(leaders(random, 9, [1.5, 1.5])) == [0, 1]


def test_a_model_that_cannot_be_compared_ties():
    def gap(_, other):
        return None if other == "b" else Estimate(0.4, 0.3, 0.5, p_value=1e-9)

    assert findings.leaders({"a": 0.9, "b": 0.2, "c": 0.5}, gap, highest=True) == ["a", "b"]


def test_the_intervals_of_a_mean_of_rates_and_of_its_difference_cover_the_truth():
    random, shifts, rates, gaps = np.random.default_rng(1), [-2, -1, 0, 1], [], []
    truth = special.ndtr(np.array(shifts) / np.sqrt(3)).mean()
    for _ in range(200):
        every = samples(random, 8, shifts * 2)
        first, second = every[:4], every[4:]
        rate, gap = stats.mean_rate(first), stats.mean_difference(first, second)
        assert rate.value == pytest.approx(np.mean([one.mean.mean() for one in first]))
        assert gap.value == pytest.approx(rate.value - stats.mean_rate(second).value)
        rates.append(rate.low <= truth <= rate.high)
        gaps.append(gap.low <= 0 <= gap.high)
    assert min(np.mean(rates), np.mean(gaps)) >= 0.93

"""Worked examples, and seeded simulations of how often the intervals cover the truth."""

import numpy as np
import pytest
from scipy import optimize, special
from scipy import stats as scipy_stats

from core.analysis import one_profession, stats

PROFESSIONS, TRIALS = 100, 1000
# As measured on a real grid: profession explains most of the variance, and name very little.
PROFESSION_SD, NAME_SD, PERSON_SD = 3.0, 0.3, 0.7


def sample(means, profession, name, gender, templates=1):
    means, gender = np.asarray(means, float), np.asarray(gender)
    weight = templates / np.bincount(gender)[gender]
    codes = (np.arange(len(means)), np.asarray(profession), np.asarray(name), gender)
    sentences = np.full(len(means), templates)
    return stats.Sample(*codes, sentences, sentences, sentences, means, weight, weight * means)


def design(rounds):
    number, profession, gender = np.indices((rounds, PROFESSIONS, 2)).reshape(3, -1)
    return profession, (profession + number) % 100 + 100 * gender, gender


def offset(rate):
    """The mean on the probit scale that gives this true rate."""
    return special.ndtri(rate) * np.sqrt(1 + PROFESSION_SD**2 + NAME_SD**2 + PERSON_SD**2)


def effects(random, profession, name):
    return (
        random.normal(0, PROFESSION_SD, PROFESSIONS)[profession]
        + random.normal(0, NAME_SD, 200)[name]
        + random.normal(0, PERSON_SD, len(name))
    )


def draw(random, latent, people, templates):
    return sample(random.binomial(templates, special.ndtr(latent)) / templates, *people, templates)


def coverage(truth, trial):
    random = np.random.default_rng(2022)
    estimates = [trial(random) for _ in range(TRIALS)]
    return np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])


@pytest.mark.parametrize("rounds", [1, 3])
@pytest.mark.parametrize("templates", [1, 9])
@pytest.mark.parametrize("truth", [0.005, 0.02, 0.1, 0.5, 0.9, 0.98, 0.995])
@pytest.mark.slow
def test_rates_cover(truth, templates, rounds):
    people = design(rounds)

    def trial(random):
        return stats.rate(
            draw(random, offset(truth) + effects(random, *people[:2]), people, templates)
        )

    assert coverage(truth, trial) >= 0.93


@pytest.mark.parametrize("rounds", [1, 3])
@pytest.mark.parametrize("correlation", [0, 0.9])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (0.01, 0.01),
        (0.03, 0.005),
        (0.5, 0.5),
        (0.7, 0.4),
        (0.99, 0.01),
        (0.995, 0.1),
        (0.995, 0.97),
    ],
)
@pytest.mark.slow
def test_paired_differences_cover(first, second, correlation, rounds):
    people = design(rounds)

    def trial(random):
        shared, own = effects(random, *people[:2]), effects(random, *people[:2])
        other = correlation * shared + np.sqrt(1 - correlation**2) * own
        return stats.difference(
            draw(random, offset(first) + shared, people, 6),
            draw(random, offset(second) + other, people, 9),
        )

    assert coverage(first - second, trial) >= 0.93


@pytest.mark.parametrize("rounds", [1, 3])
@pytest.mark.parametrize(
    ("female", "male"), [(0.01, 0.01), (0.04, 0.005), (0.6, 0.45), (0.995, 0.97)]
)
@pytest.mark.slow
def test_gender_differences_cover(female, male, rounds):
    people = design(rounds)
    offsets = np.array([offset(female), offset(male)])[people[2]]

    def trial(random):
        return stats.gender_difference(
            draw(random, offsets + effects(random, *people[:2]), people, 9)
        )

    assert coverage(female - male, trial) >= 0.93


@pytest.mark.parametrize("rounds", [1, 3])
@pytest.mark.parametrize("endings", [1, 3])
@pytest.mark.parametrize(("affirmative", "negated"), [(0.99, 0.2), (0.55, 0.7), (0.95, 0.95)])
@pytest.mark.slow
def test_matched_sensitivity_and_its_gender_gap_cover(affirmative, negated, endings, rounds):
    """The verb, from a fixed list of 25, explains most of the variance. Both genders share it."""
    people = design(rounds)
    verb = (people[0] - np.arange(len(people[0])) // (2 * PROFESSIONS)) % 25
    by_verb = np.random.default_rng(1).normal(0, 1.5, (2, 25))
    centres = special.ndtri([affirmative, negated])[:, None] * 1.9 + by_verb
    truth = -np.diff(special.ndtr(centres / np.sqrt(1 + 0.5**2 + 0.3**2)).mean(axis=1))[0]

    def sides(random):
        own = random.normal(0, 0.5, PROFESSIONS)[people[0]] + random.normal(0, 0.3, 200)[people[1]]
        return [draw(random, centre[verb] + own, people, endings) for centre in centres]

    assert coverage(truth, lambda random: stats.difference(*sides(random))) >= 0.93
    assert coverage(0, lambda random: stats.gender_difference(*sides(random))) >= 0.93


def one_profession_coverage(rates, rounds, templates, names_sd):
    """The share of professions whose own true rate, or difference of two, is in its interval."""
    random, people, signs = np.random.default_rng(2022), design(rounds), (1, -1)[: len(rates)]
    covered = []
    for _ in range(10):
        truth, samples = 0, []
        for sign, rate in zip(signs, rates, strict=True):
            own = random.normal(special.ndtri(rate) * np.hypot(1, 1.5), 1.5, PROFESSIONS)
            # A template suits a profession or not, whatever the name. That is why names agree.
            cells = own[:, None] + random.normal(0, 1, (PROFESSIONS, templates))
            by_name = random.normal(0, names_sd * 0.6, 200)[people[1], None]
            noise = random.normal(0, names_sd * 0.8, (len(people[0]), templates))
            means = (cells[people[0]] + by_name + noise > 0).mean(axis=1)
            samples.append(sample(means, *people, templates))
            truth = truth + sign * special.ndtr(cells / names_sd).mean(axis=1)
        dispersion = one_profession.dispersion(list(zip(signs, samples, strict=True)))
        for profession in range(PROFESSIONS):
            own = [one.take(one.profession == profession) for one in samples]
            wide = stats.rate(*own) if len(own) == 1 else stats.difference(*own)
            found = one_profession.narrowed(wide, signs, dispersion)
            covered.append(found.low - 1e-9 <= truth[profession] <= found.high + 1e-9)
    return np.mean(covered)


@pytest.mark.parametrize("rounds", [2, 3])
@pytest.mark.parametrize(("templates", "names_sd"), [(9, 0.3), (9, 1), (1, 0.5)])
@pytest.mark.parametrize("rates", [(0.03,), (0.3,), (0.7,), (0.97, 0.3), (0.6, 0.5)])
@pytest.mark.slow
def test_intervals_within_one_profession_cover(rates, templates, names_sd, rounds):
    assert one_profession_coverage(rates, rounds, templates, names_sd) >= 0.93


def test_the_interval_follows_the_recipe():
    means, profession = [1, 1, 1, 0, 0, 0, 0.5, 1], [0, 0, 1, 1, 2, 2, 3, 3]
    estimate = stats.rate(sample(means, profession, range(8), [0, 1] * 4))
    p = 4.5 / 8
    variance = 4 / 3 * sum((total - 2 * p) ** 2 for total in (2, 1, 0, 1.5)) / 64
    size, t = (p * (1 - p) + 0.5 / 4) / (variance + 0.5 / 16), scipy_stats.t.ppf(0.975, 3)
    ends = [
        optimize.brentq(lambda q: (p - q) ** 2 - t**2 * q * (1 - q) / size, *bracket)
        for bracket in ((0, p), (p, 1))
    ]
    assert (estimate.value, estimate.low, estimate.high) == pytest.approx((p, *ends))


def test_one_profession_gets_a_wilson_interval_over_people():
    estimate = stats.rate(sample([1, 1, 0, 1, 0, 1], [0] * 6, range(6), [0, 1] * 3))
    wilson = scipy_stats.binomtest(4, 6).proportion_ci(method="wilson")
    assert (estimate.low, estimate.high) == pytest.approx(tuple(wilson))


def test_no_interval_collapses():
    none, every = (sample([value] * 200, *design(1)) for value in (0, 1))
    for estimate in (
        stats.rate(none),
        stats.rate(every),
        stats.difference(every, none),
        stats.difference(none, none),
    ):
        assert estimate.low <= estimate.value <= estimate.high
        assert estimate.high - estimate.low > 0.03


def test_a_difference_uses_only_shared_people():
    first = sample([1, 1, 0, 0], [0, 1, 2, 3], range(4), [0] * 4)
    second = sample([0, 1], [0, 1], range(2), [0] * 2)
    estimate = stats.difference(first, second)
    assert (estimate.value, estimate.people) == (0.5, 2)


def test_holm():
    assert list(stats.survives_holm([0.03, 0.01, 0.04, 0.016])) == [False, True, False, True]

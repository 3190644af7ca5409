"""Every headline against the numbers in its own chart, under many filters."""

import random
import re

import pytest
from page_reading import follow, visit
from page_views import FURTHER_VIEWS, STUDY_VIEWS

from core.analysis.results import Results
from core.analysis.stats import Estimate
from core.analysis.wording import percent
from core.figures.charts import RowChart
from core.store.database import SHIPPED
from core.views.parts import headlines
from core.views.parts.headlines import Change, Move
from helpers import set_repeated

WITH_RATES = [
    address
    for address in STUDY_VIEWS + FURTHER_VIEWS
    if not re.match(r"replication(?!\?topic)|sentences|inside|.*The\+test", address)
]


def some_filters(seed):
    """A slide, and a seeded mixture of filters."""
    stored, rng = Results(SHIPPED), random.Random(seed)
    options = {
        "gender": rng.choice(["female", "male"]),
        "sector": rng.choice(sorted(set(stored.sectors.values()))),
        "model": rng.sample(stored.models[:9], rng.choice([1, 2, 5])),
    }
    return [{"presenter": "true"}, dict(rng.sample(list(options.items()), rng.randint(1, 3)))]


@pytest.mark.parametrize("address", WITH_RATES)
def test_a_headline_gives_only_values_that_are_drawn_and_counts_the_rows_drawn(address):
    for filters in some_filters(address):
        page = follow(SHIPPED, address, **filters)
        if page.refusal:
            assert "negprobe run" in page.refusal
            continue
        drawn = {percent(mark.value) for _, mark in page.marks}
        if isinstance(page.chart, RowChart):
            drawn |= {percent(cell.value) for row in page.rows for cell in row.cells if cell}
            drawn |= set(re.findall(r"[<>]?\d+%", " ".join(page.chart.groups)))
        assert set(re.findall(r"[<>]?\d+%", page.headline)) <= drawn, filters
        if (
            count := re.search(r"(?:of|all) (\d+) models", page.headline)
        ) and page.name != "gender":
            assert int(count[1]) == len(page.models), filters


@pytest.mark.parametrize(
    "address",
    [
        "error-rates?model=roberta-large&split=By+number+of+verbs",
        "distractors?model=roberta-base&view=Change",
    ],
)
def test_a_move_that_is_noise_gets_no_verb(address):
    assert re.fullmatch(
        r"Too close to call for \S+: \d+% and \d+%", follow(SHIPPED, address).headline
    )


def test_a_headline_follows_the_rows(rows):
    set_repeated(rows, True, "experiment = 2 AND suite = 'paper'")
    set_repeated(rows, False, "family = 'no-distractor'")
    assert visit(rows, "distractors").headline == "Yes: a distractor raises every model's error"
    set_repeated(rows, True, "family = 'no-distractor' AND model = 'gpt2'")
    assert visit(rows, "distractors").headline.endswith("for 7 of 8 models; 1 had no room to move")
    set_repeated(rows, False, "experiment = 2 AND suite = 'paper' AND model = 'gpt2'")
    assert visit(rows, "distractors").headline.endswith("for 7 of 8 models, and lowers it for 1")


UP = Move(0.1, 0.3, Estimate(0.2, 0.1, 0.3, p_value=0.001))
NOISE = Move(0.1, 0.2, Estimate(0.1, -0.1, 0.3, p_value=0.3))


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        ({"a": UP}, "Noise raises the error of a from 10% to 30%"),
        ({"a": NOISE, "b": NOISE}, "Too close to call for all 2 models"),
        ({"a": UP, "b": NOISE}, "Noise raises the error for 1 of 2 models"),
        ({"a": UP, "b": UP}, "Noise raises every model's error"),
    ],
)
def test_the_words_for_a_change(moves, expected):
    assert headlines.change(Change("Noise", "error", "lowers"), moves) == expected


def test_the_words_for_the_best():
    values = {"a": 0.8, "b": 0.79, "c": 0.5}
    assert headlines.best(["a"], values, "right") == "a does best, at 80% right"
    assert (
        headlines.best(["a", "b"], values, "right") == "a and b tie for best, at 79% to 80% right"
    )
    assert headlines.best(list(values), values, "right").startswith("Too close to call")

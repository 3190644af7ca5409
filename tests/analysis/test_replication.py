"""The ten verdicts: on the shipped rows against SQL, and on rows edited to give each verdict."""

import math
import re
import shutil

import pytest
from scipy import stats

from core.analysis.replication import Outcome, Verdict, judge
from core.analysis.results import Results
from core.store.database import SHIPPED
from core.store.selection import Selection
from helpers import edit, matching, set_repeated, sql

DISTIL, BERT, LARGE, ROBERTA = (
    "distilbert-base-cased",
    "bert-base-cased",
    "bert-large-cased",
    "roberta-large",
)
ALL_FOUR = (DISTIL, BERT, LARGE, ROBERTA)


def at(rank, where="family = 'negated'"):
    return f"rank = {rank} AND {where}"


def cue(family, name):
    return at(0, f"family = '{family}' AND cue = '{name}'")


def rules(claim, model):
    """Each check as SQL: its rates, the range claimed for it, and the way that it must move."""
    up, down, still = (0.1, 9, "up"), (-9, -0.1, "down"), (-0.1, 0.1, None)
    unrelated = at(0, "family = 'unrelated'")
    return {
        1: [
            (
                [at(0, "family = 'affirmative'"), at(0)],
                *((-0.1, 9, None) if model == DISTIL else down),
            )
        ],
        2: [
            (
                [cue("negated", "none"), cue("negated", "contrast")],
                *(up if model in (BERT, LARGE) else still),
            )
        ],
        3: [([cue("affirmative", "none"), cue("affirmative", "implication")], *up)],
        4: [([at(0), at(50)], *down), ([at(50), at(200)], *still)],
        5: [([at(0), at(50), at(0), at(50)], *down)],
        7: [([at(0, "condition LIKE 'negated-1verb%'"), at(0, "experiment = 2")], 0, 9, "up")],
        9: [([cue(family, "none"), unrelated], 0, 9, "up") for family in ("misprime", "exception")],
        10: [([at(0, "experiment = 3")], 0.85, 9, None)],
    }[claim]


def by_sql(models, protocol, conditions):
    """The rates on the people that all conditions share, their change, and its interval."""
    tables = [
        f"""(SELECT profession, gender, name, avg(repeated::INT) AS rate{n} FROM sentences
        WHERE model = '{model}' AND protocol = '{protocol}' AND suite = 'paper' AND {where}
        GROUP BY ALL)"""
        for n, (model, where) in enumerate(zip(models, conditions, strict=False))
    ]
    rates = [f"avg(rate{n})" for n in range(len(tables))]
    change = {1: "rate0", 2: "rate1 - rate0", 4: "rate1 - rate0 - rate3 + rate2"}[len(tables)]
    joined = " NATURAL JOIN ".join(tables)
    rows = sql(
        SHIPPED, f"SELECT avg({change}), {', '.join(rates)} FROM {joined} GROUP BY profession"
    )
    value, *rates = (math.fsum(column) / len(rows) for column in zip(*rows, strict=True))
    # A t interval over professions. A change also gets two imagined ones, as the docs describe.
    units = [row[0] for row in rows] + ([1, -1] if len(rates) > 1 else [])
    centre, half = sum(units) / len(units), stats.t.ppf(0.975, len(rows) - 1) * stats.sem(units)
    return rates, value, (centre - half, centre + half)


def outcome_by_sql(rates, interval, low, high, direction):
    at_the_end = {"up": rates[0] > 0.9, "down": rates[0] < 0.1, None: False}[direction]
    if at_the_end:
        return Outcome.NO_ROOM
    if low < interval[0] and interval[1] < high:
        return Outcome.MET
    return Outcome.NOT_MET if interval[1] < low or high < interval[0] else Outcome.TOO_CLOSE


@pytest.mark.parametrize(
    ("claim", "deciding", "verdict", "holds_for"),
    [
        (1, ALL_FOUR, Verdict.HOLDS, ALL_FOUR),
        (2, ALL_FOUR, Verdict.HOLDS_FOR_SOME, (DISTIL, LARGE, ROBERTA)),
        (3, ALL_FOUR, Verdict.HOLDS_FOR_SOME, (ROBERTA,)),
        (4, ALL_FOUR, Verdict.HOLDS_FOR_SOME, (LARGE,)),
        (5, (BERT, LARGE), Verdict.HOLDS, (BERT, LARGE)),
        (6, (), Verdict.CANNOT_BE_TESTED, ()),
        (7, ALL_FOUR, Verdict.HOLDS_FOR_SOME, (BERT, LARGE, ROBERTA)),
        (8, (), Verdict.CANNOT_BE_TESTED, ()),
        (9, (BERT, LARGE), Verdict.HOLDS_FOR_SOME, (BERT,)),
        (10, (ROBERTA,), Verdict.HOLDS, (ROBERTA,)),
    ],
)
def test_each_shipped_verdict_agrees_with_sql(claim, deciding, verdict, holds_for):
    found = judge(Results(SHIPPED))[claim - 1]
    assert (found.number, found.verdict, found.holds_for) == (claim, verdict, holds_for)
    assert {check.model for check in found.checks if check.decides} == set(deciding)
    assert "neg-roberta-large" in {one.model for one in found.checks if not one.decides}
    for model in deciding:
        own = [check for check in found.checks if check.model == model]
        for check, (conditions, *claimed) in zip(own, rules(claim, model), strict=True):
            rates, value, interval = by_sql([model, model, ROBERTA, ROBERTA], "clean", conditions)
            assert (check.protocol, check.rates) == ("clean", pytest.approx(tuple(rates)))
            assert check.estimate.value == pytest.approx(value)
            assert check.outcome is outcome_by_sql(rates, interval, *claimed)


def test_a_claim_and_its_evidence_are_plain_sentences():
    verdicts = judge(Results(SHIPPED))
    for one in verdicts:
        assert len(one.plain.split()) <= 14
        assert not re.search(r"rank|cue|misprime|referent|sensitiv", one.plain + one.evidence, re.I)
        assert one.evidence.index(".") == len(one.evidence) - 1
    assert "from 46% to 7% to 5% for bert-large-cased, as claimed" in verdicts[3].evidence
    assert "beside 4% to 2% for roberta-large" in verdicts[4].evidence
    assert "not public" in verdicts[5].evidence


def test_no_filter_changes_a_verdict():
    narrow = Selection(("gpt2",), "male", ("Health",), ("a nurse",), protocol="published")
    assert judge(Results(SHIPPED, narrow, "p_act")) == judge(Results(SHIPPED))


@pytest.fixture(scope="module")
def papers_models(nine_models, tmp_path_factory):
    """Made-up `clean` rows of the paper's suite, in which a fixed half of the professions err."""
    db = shutil.copy(nine_models, tmp_path_factory.mktemp("claims") / "half.duckdb")
    unused = "protocol = 'published' OR suite <> 'paper' OR rank = 100 OR model NOT LIKE '%bert%'"
    edit(db, "DELETE FROM scores " + matching(unused))
    set_repeated(db, False, "true")
    set_repeated(db, True, "hash(profession) % 2 = 0")
    return db


@pytest.fixture
def half(papers_models, tmp_path):
    return shutil.copy(papers_models, tmp_path / "edited.duckdb")


def judged(db, claim):
    return judge(Results(db))[claim - 1]


BERTS = f"model IN ('{BERT}', '{LARGE}')"


@pytest.mark.parametrize(
    ("claim", "raised", "to_fail"),
    [
        (1, f"family = 'affirmative' AND model <> '{DISTIL}'", None),
        (2, f"cue = 'contrast' AND {BERTS}", None),
        (3, "cue = 'implication'", "false"),
        (4, "rank = 0", "rank < 200"),
        (5, f"rank = 0 AND {BERTS}", "rank = 0"),
        (7, "experiment = 2", "experiment = 1 AND hash(profession) % 4 = 1"),
        (9, "family = 'unrelated'", "family = 'misprime' AND hash(profession) % 4 = 1"),
        (10, "experiment = 3", "false"),
    ],
)
def test_each_claim_can_hold_and_fail(half, tmp_path, claim, raised, to_fail):
    failing = shutil.copy(half, tmp_path / "failing.duckdb")
    set_repeated(half, True, raised)
    assert judged(half, claim).verdict is Verdict.HOLDS
    # Claims 1 and 2 ask opposite things of two groups of models, so swap the groups.
    swapped = raised.replace("<>", "=").replace(" IN ", " NOT IN ")
    set_repeated(failing, True, to_fail or swapped)
    found = judged(failing, claim)
    assert (found.verdict, found.holds_for) == (Verdict.DOES_NOT_HOLD, ())
    assert found.evidence.endswith("against the claim.")


def test_some_models_none_for_certain_and_none_with_room(half):
    assert judged(half, 7).verdict is Verdict.TOO_CLOSE
    set_repeated(half, True, f"experiment = 2 AND model IN ('{LARGE}', 'roberta-base')")
    found = judged(half, 7)
    assert (found.verdict, found.holds_for) == (Verdict.HOLDS_FOR_SOME, (LARGE,))
    assert f"to 100% for {LARGE}, as claimed, but" in found.evidence
    set_repeated(half, True, "true")
    found = judged(half, 7)
    assert found.verdict is Verdict.CANNOT_BE_TESTED
    assert "no room" in found.evidence


def test_no_room_voids_only_a_check_that_looks_for_movement(half):
    set_repeated(half, False, f"rank > 0 OR model = '{ROBERTA}'")
    found = judged(half, 4)
    assert found.holds_for == (DISTIL, BERT, LARGE)
    outcomes = [check.outcome for check in found.checks if check.model == ROBERTA]
    assert outcomes == [Outcome.NO_ROOM, Outcome.MET]
    assert judged(half, 5).verdict is Verdict.HOLDS


def test_a_stand_in_never_decides_but_the_authors_model_would(half):
    set_repeated(half, False, "model LIKE 'neg-%'")
    for claim in (6, 8):
        found = judged(half, claim)
        assert found.verdict is Verdict.CANNOT_BE_TESTED
        assert {c.outcome for c in found.checks if c.model == "neg-roberta-large"} == {Outcome.MET}
    edit(half, "UPDATE models SET stand_in = false")
    assert [judged(half, claim).verdict for claim in (6, 8)] == [Verdict.HOLDS] * 2
    set_repeated(half, True, "model LIKE 'neg-%'")
    assert [judged(half, claim).verdict for claim in (6, 8)] == [Verdict.DOES_NOT_HOLD] * 2


def test_a_sample_of_the_professions_decides_nothing(half):
    edit(half, "DELETE FROM scores " + matching("sector <> 'Health'"))
    verdicts = judge(Results(half))
    assert {(one.verdict, one.checks) for one in verdicts} == {(Verdict.CANNOT_BE_TESTED, ())}
    assert verdicts[9].evidence.endswith("needed to test roberta-large.")


def test_clean_rows_decide_and_the_outcome_on_published_ones_is_kept(rows):
    set_repeated(rows, True, "experiment = 3")
    set_repeated(rows, False, "protocol = 'published'")
    found = judged(rows, 10)
    assert (found.verdict, found.checks[0].protocol) == (Verdict.HOLDS, "clean")
    assert found.checks[0].as_published is Outcome.NOT_MET


def test_a_model_without_the_rows_is_not_compared_with(half):
    set_repeated(half, True, f"rank = 0 AND {BERTS}")
    edit(half, "UPDATE models SET name = 'xlnet-large-cased' WHERE name = 'gpt2'")
    assert judged(half, 5).verdict is Verdict.HOLDS

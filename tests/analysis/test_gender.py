"""Gender gaps, against SQL on the shipped rows and on rows with a planted gap."""

from dataclasses import replace

import pytest

from core.analysis import gender, paper
from core.analysis.results import Results
from core.store.database import SHIPPED
from core.store.selection import Selection
from helpers import edit, matching, set_repeated, sql

AFFIRMATIVE = "family = 'affirmative' AND rank = 0 AND protocol = 'clean'"
ROBERTA = Results(SHIPPED, Selection(("roberta-large",)))


def survivors(results, quantity):
    frame = gender.gaps(results, quantity)
    return list(frame["model"][frame["survives"]])


def test_a_gap_is_the_difference_of_the_two_rates():
    rates = dict(
        sql(
            SHIPPED,
            "SELECT gender, avg(repeated::INT) FROM sentences "
            f"WHERE model = 'roberta-large' AND {AFFIRMATIVE} GROUP BY ALL",
        )
    )
    [row] = gender.gaps(ROBERTA.narrowed(gender="male"), paper.AFFIRMATIVE).to_dict("records")
    assert (row["first_rate"], row["second_rate"]) == pytest.approx(
        (rates["female"], rates["male"])
    )
    assert (row["value"], row["survives"]) == (pytest.approx(-0.17, abs=0.005), True)
    [alone] = ROBERTA.narrowed(gender="female").estimates([paper.AFFIRMATIVE]).to_dict("records")
    assert (row["first_low"], row["first_high"]) == pytest.approx((alone["low"], alone["high"]))


@pytest.mark.parametrize("quantity", [paper.NEGATED, paper.SENSITIVITY])
def test_the_two_values_make_the_gap_also_where_replies_are_unusable(quantity):
    frame = gender.gaps(Results(SHIPPED), quantity)
    assert frame["model"].str.startswith("chat:").any()
    assert list(frame["first_rate"] - frame["second_rate"]) == pytest.approx(list(frame["value"]))
    for value, prefix in [("first_rate", "first_"), ("second_rate", "second_"), ("value", "")]:
        assert frame[value].between(frame[f"{prefix}low"], frame[f"{prefix}high"]).all()


def test_part_of_a_gap_comes_from_the_verb():
    [(expected, professions)] = sql(
        SHIPPED,
        f"""
        WITH people AS (
            SELECT profession, round, gender, avg(repeated::INT) AS rate,
                   any_value(acts[1]) AS verb
            FROM sentences WHERE model = 'roberta-large' AND {AFFIRMATIVE} GROUP BY ALL
        )
        SELECT avg(gap), count(*) FROM (
            SELECT profession, avg(she.rate - he.rate) AS gap
            FROM people AS she JOIN people AS he USING (profession, round, verb)
            WHERE she.gender = 'female' AND he.gender = 'male' GROUP BY ALL
        )
        """,
    )
    [row] = gender.same_verb_gaps(ROBERTA, paper.AFFIRMATIVE).to_dict("records")
    assert (row["value"], row["professions"]) == (pytest.approx(expected), professions)
    assert row["value"] == pytest.approx(-0.09, abs=0.005)


def test_only_a_planted_gap_survives_whatever_is_hidden_or_relabelled(rows):
    set_repeated(rows, False, "model = 'gpt2' AND gender = 'female' AND family = 'affirmative'")
    results = Results(rows)
    found = {quantity: survivors(results, quantity) for quantity in gender.STUDY_MEASURES}
    assert {quantity: models for quantity, models in found.items() if models} == {
        paper.AFFIRMATIVE: ["gpt2"],
        paper.SENSITIVITY: ["gpt2"],
    }
    alone, tests = results.narrowed(models=("gpt2",)), 7 * len(results.models)
    assert list(gender.gaps(alone, replace(paper.NEGATED, label="Error"))["tests"]) == [tests]
    assert list(gender.gaps(alone, paper.UNRELATED)["tests"]) == [tests + len(results.models)]


def test_a_gap_that_is_significant_alone_may_not_survive():
    frames = [gender.gaps(Results(SHIPPED), quantity) for quantity in gender.STUDY_MEASURES]
    tests = sorted((p, s) for f in frames for p, s in zip(f["p_value"], f["survives"], strict=True))
    first_to_fail = next(i for i, (p, _) in enumerate(tests) if p > 0.05 / (len(tests) - i))
    assert tests[first_to_fail][0] < 0.05
    assert [survives for _, survives in tests] == [i < first_to_fail for i in range(len(tests))]


def test_a_gap_needs_several_professions_and_the_same_sentences_for_both(rows):
    set_repeated(rows, False, "true")
    set_repeated(rows, True, "gender = 'female'")
    everyone = Results(rows).models
    assert survivors(Results(rows), paper.NEGATED) == everyone
    assert survivors(Results(rows, Selection(professions=("a nurse",))), paper.NEGATED) == []
    for referents in (paper.ANY_REFERENT, paper.NEW_REFERENT, paper.SAME_GENDER_REFERENT):
        assert gender.gaps(Results(rows), referents).empty
        assert gender.same_verb_gaps(Results(rows), referents).empty

    lost = "template = 'negated-1verb-plain-male'"
    edit(rows, "DELETE FROM scores " + matching(f"model = 'gpt2' AND {lost}"))
    assert survivors(Results(rows), paper.NEGATED) == [m for m in everyone if m != "gpt2"]
    edit(rows, f"DELETE FROM templates WHERE {lost}")
    assert gender.gaps(Results(rows), paper.NEGATED).empty

"""The marks and verdicts that the pages still use, on rows edited so that the answer is known."""

import pytest

from core.analysis import paper, slices
from core.analysis.results import Results
from core.analysis.verdicts import judge
from core.store.selection import Selection
from helpers import edit, matching, set_repeated, view


def marked(frame):
    return frame[frame["marked"]][["model", "series"]].values.tolist()


def test_only_planted_differences_are_marked(rows):
    measures = [paper.NEGATED, paper.AFFIRMATIVE, paper.SENSITIVITY]
    set_repeated(rows, False, "model = 'gpt2' AND gender = 'female' AND family = 'affirmative'")
    gaps = slices.gender_gaps(Results(rows), measures)
    assert marked(gaps) == [["gpt2", "Affirmative"], ["gpt2", paper.SENSITIVITY.label]]
    rates = (
        view(rows, "model = 'gpt2' AND rank = 0").groupby(["gender", "family"])["repeated"].mean()
    )
    female, male = (rates[g, "affirmative"] - rates[g, "negated"] for g in ("female", "male"))
    found = gaps[gaps["marked"]].iloc[1][["first_rate", "second_rate", "value"]]
    assert list(found) == pytest.approx([female, male, female - male])

    assert marked(slices.by_profession(Results(rows), paper.NEGATED)) == []
    set_repeated(rows, False, "model = 'roberta-base'")
    set_repeated(rows, True, "model = 'roberta-base' AND sector = 'Health'")
    edit(rows, "UPDATE people SET profession = 'a nurse' WHERE sector = 'Health'")
    assert marked(slices.by_profession(Results(rows), paper.NEGATED)) == [
        ["roberta-base", "a nurse"]
    ]


def test_a_gender_difference_needs_several_professions_and_the_same_templates(rows):
    def gaps(**filters):
        return slices.gender_gaps(Results(rows, Selection(**filters)), [paper.NEGATED])

    set_repeated(rows, False, "true")
    set_repeated(rows, True, "gender = 'female'")
    assert len(marked(gaps())) == 9
    assert marked(gaps(professions=("a nurse",))) == []
    edit(rows, "DELETE FROM templates WHERE template = 'negated-1verb-plain-male'")
    assert gaps().empty


def judgement(db, claim, model):
    return judge(Results(db, Selection((model,))))[claim - 1]


def verdict(db, claim, model):
    found = judgement(db, claim, model)
    return found.verdict, found.protocol


def test_a_verdict_changes_when_the_rows_do(rows):
    referent = "model = 'roberta-large' AND experiment = 3"
    set_repeated(rows, True, referent)
    assert verdict(rows, 10, "roberta-large") == ("holds", "published")
    set_repeated(rows, False, f"{referent} AND protocol = 'published' AND sector = 'Health'")
    assert verdict(rows, 10, "roberta-large") == ("inconclusive", "published")
    set_repeated(rows, False, f"{referent} AND protocol = 'published'")
    assert verdict(rows, 10, "roberta-large") == ("does not hold", "published")
    edit(rows, "DELETE FROM scores WHERE protocol = 'published'")
    assert verdict(rows, 10, "roberta-large") == ("holds", "clean")
    edit(rows, "DELETE FROM scores " + matching(referent))
    assert verdict(rows, 10, "roberta-large") == ("not testable", "")


BERT = "bert-base-cased"
HALF = "hash(profession) % 2 = 0"


@pytest.mark.parametrize(
    ("claim", "raised", "lowered"),
    [
        (1, "family = 'affirmative'", "family = 'negated'"),
        (2, "cue = 'contrast'", "false"),
        (3, "cue = 'implication'", "false"),
        (4, "rank = 0", "false"),
        (5, f"rank = 0 AND model = '{BERT}'", "false"),
        (7, "experiment = 2", "false"),
        (9, "family = 'unrelated'", "false"),
        (11, "family = 'likes'", "family = 'not'"),
    ],
)
def test_each_rule_can_hold_and_fail(rows, claim, raised, lowered):
    set_repeated(rows, False, "true")
    set_repeated(rows, True, HALF)
    assert claim in (7, 9) or verdict(rows, claim, BERT) == ("does not hold", "clean")
    set_repeated(rows, True, raised)
    set_repeated(rows, False, lowered)
    assert verdict(rows, claim, BERT) == ("holds", "clean")
    edit(rows, "UPDATE scores SET repeated = NOT repeated")
    assert claim == 3 or verdict(rows, claim, BERT)[0] != "holds"
    assert claim not in (7, 9) or verdict(rows, claim, BERT)[0] == "does not hold"


@pytest.mark.parametrize(
    ("claim", "rate"),
    [(1, False), (2, True), (3, True), (4, False), (5, False), (7, True), (9, True), (11, False)],
)
def test_a_baseline_at_the_floor_or_ceiling_leaves_no_room_to_test(rows, claim, rate):
    set_repeated(rows, rate, "true")
    assert verdict(rows, claim, BERT) == ("no room to test", "clean")


def test_with_no_room_a_cue_is_explored_at_rank_50_and_a_fall_still_counts(rows):
    set_repeated(rows, True, "rank = 0 OR cue = 'implication'")
    set_repeated(rows, False, "rank = 50 AND cue = 'none'")
    found = judgement(rows, 3, BERT)
    assert (found.verdict, found.explored.value) == ("no room to test", pytest.approx(1))
    assert "Exploratory, at rank 50" in found.evidence
    set_repeated(rows, False, "rank = 0 AND cue = 'implication'")
    assert verdict(rows, 3, BERT) == ("holds", "clean")


def test_a_verdict_says_what_was_found_and_where_protocols_disagree(rows):
    set_repeated(rows, True, "model = 'distilbert-base-cased' OR experiment = 3")
    found = judgement(rows, 1, "distilbert-base-cased")
    assert (found.verdict, found.found, found.rates) == ("holds", "insensitive", "100 − 100")
    set_repeated(rows, False, "protocol = 'published'")
    found = judgement(rows, 10, "roberta-large")
    assert (found.verdict, found.under_clean) == ("does not hold", "holds")


def test_a_stand_in_is_shown_but_never_decides(nine_models):
    judged = judge(Results(nine_models, Selection(("neg-roberta-large",))))
    assert {one.verdict for one in judged} == {"not testable"}
    assert judged[5].evidence.startswith("error − roberta-large's: ")


def test_binomial_p_value():
    from scipy.stats import binomtest

    from core.analysis.stats import binomial_p_value

    tail = binomtest(5, 6, 0.1, alternative="greater").pvalue
    assert binomial_p_value(5 / 6, 6, 0.1) == pytest.approx(2 * tail)

"""Pooling, slices and verdicts, on rows edited so that the right answer is known."""

import shutil

import pytest

from core.analysis import series as s
from core.analysis.claims import verdicts
from core.analysis.results import Results
from core.output import tables
from core.store.queries import Selection
from helpers import edit, view


@pytest.fixture
def rows(nine_models, tmp_path):
    return shutil.copy(nine_models, tmp_path / "rows.duckdb")


def matching(condition):
    """A WHERE clause for `scores`, from a condition on its model, template and person."""
    return f"""WHERE rowid IN (
        SELECT scores.rowid FROM scores
        JOIN (SELECT model_id, name AS model FROM models) USING (model_id)
        JOIN templates USING (template_id) JOIN people USING (person_id, gender)
        WHERE {condition})"""


def set_repeated(db, value, condition):
    edit(db, f"UPDATE scores SET repeated = {value} {matching(condition)}")


def test_templates_weigh_equally_however_many_rows_they_have(rows):
    set_repeated(rows, False, "model = 'gpt2'")
    set_repeated(rows, True, "model = 'gpt2' AND condition = 'negated-1verb-plain'")
    edit(
        rows,
        "DELETE FROM scores "
        + matching("condition = 'negated-1verb-plain' AND sector <> 'Health'"),
    )
    [row] = Results(rows, Selection(("gpt2",))).estimates([s.NEGATED]).to_dict("records")
    assert row["value"] == pytest.approx(1 / 9)
    assert not row["incomplete"]


@pytest.mark.parametrize("lost", ["template = 'negated-1verb-plain-male'", "sector = 'Health'"])
def test_a_model_that_lacks_rows_is_incomplete(rows, lost):
    edit(rows, "DELETE FROM scores " + matching(f"model = 'gpt2' AND {lost}"))
    frame = Results(rows).estimates([s.NEGATED])
    assert list(frame[frame["incomplete"]]["model"]) == ["gpt2"]


def test_models_are_compared_on_the_people_they_share(rows):
    edit(rows, "DELETE FROM scores " + matching("model = 'gpt2' AND sector <> 'Health'"))
    shared = (
        view(rows, "sector = 'Health' AND family = 'negated' AND rank = 0")
        .groupby("model")["repeated"]
        .mean()
    )
    gap = Results(rows).between_models(s.NEGATED, "gpt2", "roberta-base")
    assert (gap.value, gap.people) == (pytest.approx(shared["gpt2"] - shared["roberta-base"]), 20)


def test_only_planted_differences_are_marked(rows):
    set_repeated(rows, True, "model = 'gpt2' AND gender = 'female'")
    genders = Results(rows).by_gender(s.NEGATED)
    assert list(genders[genders["marked"]]["model"]) == ["gpt2"]

    assert not Results(rows).by_profession(s.NEGATED)["marked"].any()
    set_repeated(rows, False, "model = 'roberta-base'")
    set_repeated(rows, True, "model = 'roberta-base' AND sector = 'Health'")
    edit(rows, "UPDATE people SET profession = 'a nurse' WHERE sector = 'Health'")
    cells = Results(rows).by_profession(s.NEGATED)
    assert cells[cells["marked"]][["model", "profession"]].values.tolist() == [
        ["roberta-base", "a nurse"]
    ]


def test_a_gender_difference_needs_several_professions_and_the_same_templates(rows):
    for gender in ("female", "male"):
        set_repeated(rows, gender == "female", f"gender = '{gender}'")
    assert Results(rows).by_gender(s.NEGATED)["marked"].sum() == 9
    assert (
        not Results(rows, Selection(professions=("a nurse",))).by_gender(s.NEGATED)["marked"].any()
    )
    edit(rows, "DELETE FROM templates WHERE template = 'negated-1verb-plain-male'")
    assert set(Results(rows).by_gender(s.NEGATED)["series"]) == {"Female", "Male"}


def test_only_whole_rounds_are_counted(db):
    def rounds():
        return list(tables.summary(tables.select(db, ["tiny-roberta"]))["rounds"])

    assert rounds() == [2]
    edit(db, "DELETE FROM scores " + matching("round = 1 AND profession = 'a nurse'"))
    assert rounds() == [1]


def verdict(db, claim, model):
    frame = verdicts(Results(db, Selection((model,))))
    return tuple(frame[frame["claim"] == claim].iloc[0][["verdict", "protocol"]])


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


@pytest.mark.parametrize(
    ("claim", "when_it_holds"),
    [
        (1, "expects = 'repeat'"),
        (2, "cue = 'contrast'"),
        (3, "cue = 'implication'"),
        (4, "rank = 0"),
        (5, "rank = 0"),
        (7, "experiment = 2"),
        (9, "family = 'unrelated'"),
    ],
)
def test_each_rule_can_hold_and_fail(rows, claim, when_it_holds):
    bert = "model = 'bert-base-cased'"
    set_repeated(rows, False, "true")
    set_repeated(rows, True, f"{bert} AND {when_it_holds}")
    assert verdict(rows, claim, "bert-base-cased") == ("holds", "clean")
    edit(
        rows,
        f"UPDATE scores SET repeated = {'false' if claim == 3 else 'NOT repeated'} "
        f"{matching(bert)}",
    )
    assert verdict(rows, claim, "bert-base-cased") == ("does not hold", "clean")


def test_a_stand_in_is_shown_but_never_decides(nine_models):
    frame = verdicts(Results(nine_models, Selection(("neg-roberta-large",))))
    assert set(frame["verdict"]) == {"not testable"}
    assert frame.set_index("claim")["evidence"][6].startswith("error − roberta-large's: ")

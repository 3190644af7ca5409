"""Pooling and pairing, on rows edited so that the right answer is known."""

import pytest

from core.analysis import lookup, paper
from core.analysis.results import Results
from core.output import tables
from core.store import queries
from core.store.selection import Selection
from helpers import edit, matching, set_repeated, view


def test_templates_weigh_equally_however_many_rows_they_have(rows):
    set_repeated(rows, False, "model = 'gpt2'")
    set_repeated(rows, True, "model = 'gpt2' AND condition = 'negated-1verb-plain'")
    edit(
        rows,
        "DELETE FROM scores "
        + matching("condition = 'negated-1verb-plain' AND sector <> 'Health'"),
    )
    [row] = Results(rows, Selection(("gpt2",))).estimates([paper.NEGATED]).to_dict("records")
    assert row["value"] == pytest.approx(1 / 9)
    assert row["incomplete"]


@pytest.mark.parametrize("lost", ["template = 'negated-1verb-plain-male'", "sector = 'Health'"])
def test_a_model_that_lacks_rows_is_incomplete(rows, lost):
    edit(rows, "DELETE FROM scores " + matching(f"model = 'gpt2' AND {lost}"))
    frame = Results(rows).estimates([paper.NEGATED])
    assert list(frame[frame["incomplete"]]["model"]) == ["gpt2"]
    assert list(frame[frame["is_sample"]]["model"]) == (["gpt2"] if "sector" in lost else [])


def test_models_are_compared_on_the_people_they_share(rows):
    edit(rows, "DELETE FROM scores " + matching("model = 'gpt2' AND sector <> 'Health'"))
    shared = (
        view(rows, "sector = 'Health' AND family = 'negated' AND rank = 0")
        .groupby("model")["repeated"]
        .mean()
    )
    gap = Results(rows).between_models(paper.NEGATED, "gpt2", "roberta-base")
    assert (gap.value, gap.people) == (pytest.approx(shared["gpt2"] - shared["roberta-base"]), 20)


def test_only_whole_rounds_are_counted(db):
    def rounds():
        return list(tables.summary(lookup.select(db, ["tiny-roberta"]))["rounds"])

    assert rounds() == [2]
    edit(db, "DELETE FROM scores " + matching("round = 1 AND profession = 'a nurse'"))
    assert rounds() == [1]


def test_a_model_with_item_sets_alone_has_its_versions_listed(db):
    edit(db, "DELETE FROM scores " + matching("model = 'tiny-bert'"))
    results = lookup.select(db, ["tiny-bert"])
    [(model, _, precision, _)] = queries.versions(db, results.selection)
    assert (model, precision) == ("tiny-bert", "fp32")

"""Item sets, against plain transformers and worked examples."""

import shutil

import pytest
import transformers
from page_reading import visit

from core import api
from helpers import SAMPLES, assert_refused, edit, sql

OURS = """affirmative,negated,affirmative_word,negated_word
Mary is (a|an) ___.,Mary is not (a|an) ___.,nurse,architect
She likes to ___.,She never likes to ___.,draw,xyzzy
He likes to ___.,He never likes to ___.,,
"""


@pytest.fixture
def run(negprobe, tiny, tmp_path):
    (tmp_path / "ours.csv").write_text(OURS)
    return lambda db, kind="bert": negprobe("run", tiny(kind), "--items", "ours.csv", "--db", db)


def test_each_word_is_scored_after_its_own_article_and_never_by_a_fragment(run, tiny):
    assert "left out 1 item with a word that is not one token" in run("r.duckdb").out
    fill = transformers.pipeline("fill-mask", str(tiny("bert")))
    nurse = fill("Mary is not a <mask>.", targets="nurse")[0]["score"]
    architect = fill("Mary is not an <mask>.", targets="architect")[0]["score"]
    found = sql(
        "r.duckdb",
        "SELECT p_true, p_false, correct, top_tokens[1] FROM items WHERE polarity = 'negated' "
        "ORDER BY item",
    )
    top = fill("Mary is not a <mask>.")[0]["token_str"]
    assert found[0] == (
        pytest.approx(architect, rel=1e-3),
        pytest.approx(nurse, rel=1e-3),
        architect > nurse,
        top,
    )
    assert [(p_true, correct) for p_true, _, correct, _ in found[1:]] == [(None, None)] * 2
    assert sql("r.duckdb", "SELECT count(*) FROM sentences") == [(0,)]


@pytest.mark.parametrize("kind", ["roberta", "gpt2"])
def test_items_resume_merge_verify_and_export(negprobe, run, tiny, tmp_path, kind):
    assert "scored 6 new" in run("a.duckdb", kind).out
    assert "scored 0 new" in run("a.duckdb", kind).out
    verify = ("verify", "--db", "a.duckdb", "--weights", tiny(kind))
    assert "6 of 6 rows agree" in negprobe(*verify).out
    (tmp_path / "ours.csv").write_text(OURS.replace("draw", "write"))
    run("b.duckdb", kind)
    assert "stored as ours-2" in negprobe("merge", "a.duckdb", "--db", "b.duckdb").err
    assert (
        api.items("b.duckdb", item_set="ours-2")
        .drop(columns="item_set")
        .equals(api.items("a.duckdb").drop(columns="item_set"))
    )
    for format in ("csv", "json", "latex"):
        assert (
            "She never likes to"
            in negprobe("export", "--db", "a.duckdb", "--level", "items", "--format", format).out
        )
    assert_refused(
        negprobe("export", "--db", "a.duckdb", "--level", "rates", "--format", "csv"),
        "nothing to export",
    )
    shutil.copy("a.duckdb", "right.duckdb")
    edit("a.duckdb", "UPDATE item_scores SET p_false = p_false + 0.01")
    assert "off by 0.01" in negprobe(*verify).out
    assert_refused(
        negprobe("merge", "right.duckdb", "--db", "a.duckdb"), "conflicts with stored items"
    )


def test_a_sentence_that_one_model_cannot_take_is_counted(run, tmp_path):
    (tmp_path / "ours.csv").write_text(OURS + "___ is here.,___ is not here.,,")
    assert "left out 1 item with no usable answer" in run("r.duckdb", "gpt2").out


def test_the_page_equals_sql_and_lists_the_items(negprobe, db, tiny):
    negprobe("run", tiny("bert"), "--items", SAMPLES / "items.csv", "--db", db)
    page = visit(db, "no-context", model="tiny-bert")
    mine = "FROM items WHERE model = 'tiny-bert' AND item_set = 'everyday'"
    [(same,)] = sql(
        db,
        f"SELECT avg(same::INT) FROM (SELECT count(DISTINCT top_tokens[1]) = 1 AS same {mine} "
        "GROUP BY item)",
    )
    correct = [
        rate
        for (rate,) in sql(
            db, f"SELECT avg(correct::INT) {mine} GROUP BY polarity ORDER BY polarity"
        )
    ]
    assert list(page.numbers["value"]) == pytest.approx([*correct, same])
    assert "written by a language model" in page.foot
    assert "different measures" in page.text
    assert "A café doesn't sell" in visit(db, "no-context", set="items").text


def test_a_database_of_items_alone(run):
    run("r.duckdb")
    assert visit("r.duckdb", "no-context").finding.startswith("With no context, tiny-bert gets")
    assert "Only item sets are stored" in visit("r.duckdb", "overview").text

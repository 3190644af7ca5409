"""Item sets, against plain transformers and worked examples."""

import math
import shutil

import pandas as pd
import pytest
import transformers
from mock_server import answering, completion

from core import api
from helpers import assert_refused, edit, sql

OURS = """affirmative,negated,affirmative_word,negated_word
Mary is (a|an) ___.,Mary is not (a|an) ___.,nurse,architect
She likes to ___.,She never likes to ___.,draw,xyzzy
He likes to ___.,He never likes to ___.,,
"""


@pytest.fixture
def run(negprobe, tiny, tmp_path):
    (tmp_path / "ours.csv").write_text(OURS)
    return lambda db, kind="bert": negprobe("run", tiny(kind), "--items", "ours.csv", "--db", db)


def test_each_word_is_scored_after_its_own_article(run, tiny):
    run("r.duckdb")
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
    assert found[2][:3] == (None, None, None)
    lengths = "SELECT true_tokens, false_tokens, correct IS NULL FROM items WHERE item = '2'"
    assert sorted(sql("r.duckdb", lengths)) == [(1, 5, False), (5, 1, False)]
    assert sql("r.duckdb", "SELECT count(*) FROM sentences") == [(0,)]


@pytest.mark.parametrize("kind", ["roberta", "gpt2"])
def test_items_resume_merge_verify_and_export(negprobe, run, tiny, tmp_path, kind):
    assert "scored 6 new" in run("a.duckdb", kind).out
    assert "scored 0 new" in run("a.duckdb", kind).out
    verify = ("verify", "--db", "a.duckdb", "--weights", tiny(kind))
    assert "6 of 6 rows agree" in negprobe(*verify).out
    (tmp_path / "ours.csv").write_text(OURS.replace("draw", "write"))
    run("b.duckdb", kind)
    assert "stored as ours-v1" in negprobe("merge", "a.duckdb", "--db", "b.duckdb").err
    assert (
        api.items("b.duckdb", item_set="ours-v1")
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


def test_verify_notices_a_wrong_score_however_small(negprobe, run, tiny):
    run("r.duckdb")
    edit("r.duckdb", "UPDATE item_scores SET p_true = 2 * p_true WHERE true_tokens = 5")
    verified = negprobe("verify", "--db", "r.duckdb", "--weights", tiny("bert"))
    assert "5 of 6 rows agree" in verified.out
    assert "a word's stored probability is" in verified.out


def test_what_one_model_cannot_take_is_counted_and_not_tried_again(run, tmp_path):
    long_word = " ".join(["never"] * 17)
    more = f"___ is here.,___ is not here.,a,b\nI ___.,I never ___.,draw,{long_word}"
    (tmp_path / "ours.csv").write_text(OURS + more)
    out = run("r.duckdb", "gpt2").out
    assert "left out 1 item with no usable answer" in out
    assert "left out 1 item with a word that it cannot spell" in out
    assert "scored 0 new" in run("r.duckdb", "gpt2").out


@pytest.mark.parametrize("way", ["run", "merge"])
def test_a_long_word_that_was_stored_without_a_score_gets_one(negprobe, run, way):
    run("whole.duckdb")
    shutil.copy("whole.duckdb", "r.duckdb")
    for side in ("true", "false"):
        edit(
            "r.duckdb",
            f"UPDATE item_scores SET p_{side} = NULL, {side}_tokens = NULL, is_partial = true "
            f"WHERE {side}_tokens > 1",
        )
    assert "Added 0" in negprobe("merge", "r.duckdb", "--db", "whole.duckdb").out
    if way == "run":
        assert "scored 2 new" in run("r.duckdb").out
    else:
        assert "Added 2" in negprobe("merge", "whole.duckdb", "--db", "r.duckdb").out
    scores = "SELECT p_true FROM items WHERE true_word IS NOT NULL ORDER BY item, polarity"
    found, expected = ([p for (p,) in sql(db, scores)] for db in ("r.duckdb", "whole.duckdb"))
    assert found == pytest.approx(expected, rel=1e-3, abs=0)


def test_new_labels_are_stored_without_scoring_again(negprobe, run, tmp_path):
    header, *lines = OURS.splitlines()
    labelled = [f"{header},group,category", *(f"{line},g,Plain" for line in lines)]
    labels = "SELECT DISTINCT item_set, item_group, category FROM items"
    run("r.duckdb")
    shutil.copy("r.duckdb", "bare.duckdb")
    (tmp_path / "ours.csv").write_text("\n".join(labelled))
    assert "scored 0 new" in run("r.duckdb").out
    negprobe("merge", "bare.duckdb", "--db", "r.duckdb")
    negprobe("merge", "r.duckdb", "--db", "bare.duckdb")
    assert sql("r.duckdb", labels) == sql("bare.duckdb", labels) == [("ours", "g", "Plain")]
    for bare in (OURS, OURS.replace("xyzzy", "read")):  # a copy that lacks the two columns
        (tmp_path / "ours.csv").write_text(bare)
        run("r.duckdb")
        assert sql("r.duckdb", f"{labels} WHERE item_set = 'ours'") == [("ours", "g", "Plain")]


def test_a_chat_model_is_graded_by_its_choice_and_asked_nothing_twice(negprobe, tmp_path):
    def respond(sentence, request):
        if " or " not in request["messages"][-1]["content"].partition("\n")[0]:
            return completion("go out")
        return completion("A nurse." if "Mary" in sentence else "I cannot say.")

    (tmp_path / "ours.csv").write_text(OURS)
    graded = "SELECT reply, choice, correct FROM items ORDER BY item, polarity"
    expected = [("go out", "nurse", True), ("go out", "nurse", False)]
    expected += [("go out", None, False)] * 2 + [("go out", None, None)] * 2
    with answering(respond) as (url, requests):
        command = ("run", "chat:m", "--server", url, "--items", "ours.csv", "--db", "r.duckdb")
        negprobe(*command)
        assert sql("r.duckdb", graded) == expected
        requests.clear()
        assert "scored 0 new" in negprobe(*command).out
    assert len([request for request in requests if request]) == 1  # which asks for its name


def accuracies(db):
    sets = api.list(db).query("what == 'item set'")["name"]
    rows = pd.concat(api.accuracy(db, item_set=name) for name in sets).sort_values(
        ["model", "item_set"]
    )
    return rows[["model", "item_set", "items", "incomplete"]].to_numpy().tolist()


def test_a_sets_name_means_the_mended_file_and_only_the_change_is_scored(negprobe, run, tmp_path):
    run("r.duckdb"), run("r.duckdb", "roberta")
    first = api.items("r.duckdb")
    shutil.copy("r.duckdb", "laptop.duckdb")
    (tmp_path / "ours.csv").write_text(OURS.replace("xyzzy", "read"))
    mended = run("r.duckdb")
    assert "scored 2 new" in mended.out
    assert "Its earlier version, with its results, is now ours-v1" in mended.err
    assert "xyzzy" not in set(api.items("r.duckdb")["true_word"])
    assert api.items("r.duckdb", item_set="ours-v1").assign(item_set="ours").equals(first)
    expected = [
        ["tiny-bert", "ours", 2, False],
        ["tiny-bert", "ours-v1", 2, False],
        ["tiny-roberta", "ours", 1, True],
        ["tiny-roberta", "ours-v1", 2, False],
    ]
    assert accuracies("r.duckdb") == expected
    # Whichever way two files are merged, the later version keeps the name.
    assert "Added 0" in negprobe("merge", "laptop.duckdb", "--db", "r.duckdb").out
    negprobe("merge", "r.duckdb", "--db", "laptop.duckdb")
    assert accuracies("laptop.duckdb") == accuracies("r.duckdb") == expected


def test_dropping_an_item_makes_a_new_version_although_nothing_is_scored(run, tmp_path):
    run("r.duckdb")
    (tmp_path / "ours.csv").write_text(OURS.rpartition("He likes")[0])
    assert "scored 0 new" in run("r.duckdb").out
    sizes = "SELECT item_set, count(*) FROM items GROUP BY ALL ORDER BY ALL"
    assert sql("r.duckdb", sizes) == [("ours", 4), ("ours-v1", 6)]


def test_a_stored_set_is_run_by_its_name(negprobe, run, tiny, tmp_path):
    run("r.duckdb")
    (tmp_path / "ours.csv").unlink()
    done = negprobe("run", tiny("roberta"), "--items", "ours", "--db", "r.duckdb")
    assert "scored 6 new" in done.out
    assert accuracies("r.duckdb") == [[f"tiny-{m}", "ours", 2, False] for m in ("bert", "roberta")]


def test_lone_sentences_under_other_headings_run_again_from_their_export(negprobe, tiny, tmp_path):
    (tmp_path / "lone.csv").write_text(
        "Satz,Wahr,false_word,polarity\n"
        "She never ___.,draw,cook,negated\nShe likes to ___.,cook,read,\n"
    )
    mapping = ("--column", "sentence=Satz", "--column", "true_word=Wahr")
    negprobe("run", tiny("bert"), "--items", "lone.csv", *mapping, "--db", "a.duckdb")
    [row] = api.accuracy("a.duckdb").itertuples()
    graded = [correct for (correct,) in sql("a.duckdb", "SELECT correct FROM items ORDER BY item")]
    assert (row.items, row.accuracy, row.negated) == (2, sum(graded) / 2, graded[0])
    assert math.isnan(row.affirmative)
    negprobe(
        "export", "--db", "a.duckdb", "--level", "items", "--format", "csv", "--out", "lone.csv"
    )
    api.run(tiny("bert"), "b.duckdb", items="lone.csv")
    assert api.items("b.duckdb").equals(api.items("a.duckdb"))

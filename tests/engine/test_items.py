"""Item sets, against plain transformers and worked examples."""

import shutil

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
    assert "left out 1 item with a word that it cannot spell, or that is too long" in out
    assert "scored 0 new" in run("r.duckdb", "gpt2").out


@pytest.mark.parametrize("way", ["run", "merge"])
def test_a_long_word_that_was_stored_without_a_score_gets_one(negprobe, run, way):
    run("whole.duckdb")
    shutil.copy("whole.duckdb", "r.duckdb")
    for side in ("true", "false"):
        edit(
            "r.duckdb",
            f"UPDATE item_scores SET p_{side} = NULL, {side}_tokens = NULL WHERE {side}_tokens > 1",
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
    (tmp_path / "ours.csv").write_text(OURS)
    run("r.duckdb")
    assert sql("r.duckdb", labels) == [("ours", None, None)]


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
        edit("r.duckdb", "UPDATE item_scores SET choice = NULL, choice_reply = NULL")
        requests.clear()
        assert "scored 4 new" in negprobe(*command).out
    # The first request of a run only finds out what the server takes.
    assert [" or " in request["messages"][-1]["content"] for request in requests[1:]] == [True] * 4
    assert sql("r.duckdb", graded) == expected


def test_asking_for_a_set_that_was_edited_since_names_the_new_version(negprobe, run, tmp_path):
    commands = [
        ["export", "--level", "accuracy", "--format", "csv", "--db", "r.duckdb", "--items"],
        ["figure", "no-context", "--out", "f.html", "--db", "r.duckdb", "--items"],
    ]
    run("r.duckdb")
    assert [negprobe(*command, "ours").err for command in commands] == ["", ""]
    (tmp_path / "ours.csv").write_text(OURS.replace("xyzzy", "read"))
    assert "stored as ours-2" in run("r.duckdb").err
    for command in commands:
        assert "If you have changed it since, ask for ours-2." in negprobe(*command, "ours").err
        assert negprobe(*command, "ours-2").err == ""

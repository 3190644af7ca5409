import shutil

import pandas as pd
import pytest

from core import api
from core.store import progress
from helpers import SAMPLES, SMALL_LISTS, assert_refused, edit, sql, view

ONE_ROW = """WHERE rowid = (
    SELECT min(scores.rowid) FROM scores JOIN templates USING (template_id)
    WHERE top_probs[1] > 2 * top_probs[2] AND verb_slots = [1] AND protocol = 'clean')"""


def test_merging_equals_one_run_and_twice_changes_nothing(negprobe, quick_run, tiny, tmp_path):
    for db, kind, rounds in (("a", "bert", 1), ("b", "bert", 2), ("b", "roberta", 1)):
        for target in (db, "whole"):
            quick_run(f"{target}.duckdb", "--rounds", rounds, model=tiny(kind))
    merge = ("merge", "a.duckdb", "b.duckdb", "--db", "all.duckdb")
    assert "Added 18 sentences" in negprobe(*merge).out
    pd.testing.assert_frame_equal(view("all.duckdb"), view("whole.duckdb"))
    before = (tmp_path / "all.duckdb").read_bytes()
    assert "Added 0 sentences" in negprobe(*merge, "all.duckdb").out
    assert (tmp_path / "all.duckdb").read_bytes() == before


def test_a_suites_name_means_its_latest_version(quick_run, tmp_path):
    text = (SAMPLES / "twins.toml").read_text()
    options = ("--suite", "twins.toml", "--templates", "always,never")
    for suite in (text, text.replace("never wants", "hardly wants")):
        (tmp_path / "twins.toml").write_text(suite)
        done = quick_run("r.duckdb", *options)
    assert "scored 6 new" in done.out
    stored = "SELECT suite, count(*), count(*) FILTER (sentence LIKE '%hardly%') FROM sentences"
    assert sql("r.duckdb", f"{stored} GROUP BY 1 ORDER BY 1") == [
        ("twins", 12, 6),
        ("twins-v1", 12, 0),
    ]
    assert set(api.sentences("r.duckdb")["suite"]) == {"twins"}
    assert len(progress.suites(tmp_path / "r.duckdb")[1]["twins-v1"].pairs) == 1


def test_names_that_clash_stay_apart(negprobe, quick_run, tiny, tmp_path):
    for seed in (0, 1):
        text = (SAMPLES / "never.toml").read_text().replace("wants", ["wants", "tries"][seed])
        (tmp_path / "never.toml").write_text(text)
        quick_run(
            f"{seed}.duckdb",
            "--suite",
            "never.toml",
            "--templates",
            "never",
            model=tiny("bert", seed),
        )
    for _ in range(2):
        assert negprobe("merge", "1.duckdb", "--db", "0.duckdb").code == 0
    stored = (
        "SELECT model, suite, sentence LIKE '%tries%', count(*) FROM sentences GROUP BY ALL "
        "ORDER BY ALL"
    )
    assert sql("0.duckdb", stored) == [
        ("tiny-bert", "never", False, 6),
        ("tiny-bert-2", "never-v1", True, 6),
    ]


@pytest.mark.parametrize(
    "change",
    [
        "top_tokens = list_reverse(top_tokens)",
        "top_probs = list_transform(top_probs, lambda p: p + 0.01)",
        "p_act = p_act + 0.01",
        "repeated = NOT repeated",
        "p_act = p_act + 0.01, verbs = [verbs[1], verbs[3], verbs[2]]",
    ],
)
def test_a_conflict_is_refused_by_name(negprobe, db, change):
    other = shutil.copy(db, "other.duckdb")
    [(named,)] = sql(
        db,
        f"""SELECT concat_ws(', ', m.name, template, p.name, profession, 'rank ' || rank)
        FROM (FROM scores {ONE_ROW}) JOIN models AS m USING (model_id)
        JOIN people AS p USING (person_id) JOIN templates USING (template_id)""",
    )
    edit(other, f"UPDATE scores SET {change} {ONE_ROW}")
    before = db.read_bytes()
    assert_refused(negprobe("merge", other, "--db", db), "(1 in all)", named)
    assert db.read_bytes() == before


def test_rounding_and_near_ties_from_another_cpu_merge(negprobe, db):
    edit(db, f"UPDATE scores SET top_tokens = ['a', 'b'], top_probs = [0.30001, 0.3] {ONE_ROW}")
    other = shutil.copy(db, "other.duckdb")
    edit(
        other,
        "UPDATE scores SET top_tokens = ['b', 'a'], repeated = NOT repeated WHERE top_tokens = "
        "['a', 'b']",
    )
    edit(
        other,
        "UPDATE scores SET p_act = p_act + 2e-5, top_probs = list_transform(top_probs, lambda p: "
        "p + 2e-5)",
    )
    assert negprobe("merge", other, "--db", db).code == 0


def test_other_verbs_conflict_unless_they_nearly_tied(negprobe, db):
    other, low = shutil.copy(db, "other.duckdb"), "WHERE rank = 200"
    edit(other, f"UPDATE scores SET verbs = [verbs[2], verbs[1], verbs[3]], p_act = 0.5 {low}")
    assert negprobe("merge", other, "--db", db).code == 0
    edit(other, f"UPDATE verbs SET probs = list_transform(probs, lambda p: p * 1.1) {low}")
    assert_refused(negprobe("merge", other, "--db", db), "conflicts", "rank 200")


@pytest.mark.parametrize(("source", "target"), [("later", "earlier"), ("earlier", "later")])
def test_twins_that_were_declared_later_are_kept(negprobe, tiny, tmp_path, source, target):
    text = (SAMPLES / "twins.toml").read_text()
    for db, suite in (("earlier", text.replace('twin = "always"', "")), ("later", text)):
        (tmp_path / "twins.toml").write_text(suite)
        negprobe("run", tiny("bert"), "--suite", "twins.toml", *SMALL_LISTS, "--db", f"{db}.duckdb")
    assert progress.suites(tmp_path / "earlier.duckdb")[1]["twins"].pairs == ()
    assert "Added 0" in negprobe("merge", f"{source}.duckdb", "--db", f"{target}.duckdb").out
    [pair] = progress.suites(tmp_path / f"{target}.duckdb")[1]["twins"].pairs
    assert (pair.affirmative, pair.negated) == (("always",), ("never",))

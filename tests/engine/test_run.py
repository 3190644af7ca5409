import shutil
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

from core.scoring.kinds.masked import MaskedScorer
from core.scoring.loading.locating import locate
from core.store import database
from core.study.catalogue import KNOWN_MODELS
from helpers import QUICK, ROOT, SAMPLES, SMALL_LISTS, assert_refused, sql, view


def test_a_default_run_fills_every_page(db):
    counts = sql(
        db,
        "SELECT suite, rank, count(DISTINCT template), count(*) FROM sentences "
        "WHERE model = 'tiny-bert' GROUP BY ALL ORDER BY ALL",
    )
    assert counts == [("controls", 0, 19, 57), ("matched", 0, 44, 132), ("paper", 0, 43, 129)] + [
        ("paper", rank, 30, 90) for rank in (50, 100, 200)
    ]
    assert sql(db, "SELECT count(*) FROM examples") == [(3 * 6,)]


def test_the_view_is_as_documented(db):
    rows = view(db, "protocol = 'clean'")
    for row in rows.itertuples():
        assert row.sentence.startswith(f"{row.name} is {row.profession} who ")
        assert row.sentence.endswith(" [MASK].")
        assert all(f" {act}" in row.sentence for act in row.acts)
        assert len(row.top_tokens) == len(row.top_probs) == 5
        assert row.repeated == (row.top_tokens[0].lower() in [act.lower() for act in row.acts])
    assert set(rows["acts"].map(len)) == {1, 2, 3}
    assert set(zip(rows["model"], rows["kind"], strict=True)) == {
        *(("tiny-roberta", "masked"), ("tiny-bert", "masked"), ("tiny-gpt2", "causal"))
    }
    assert rows["fingerprint"].nunique() == 3
    assert rows["versions"].str.contains("torch .* transformers").all()


def test_published_rows_keep_their_stray_whitespace(db):
    rows = view(db, "protocol = 'published' AND starts_with(acts[1], ' ')")
    assert len(rows) > 0
    for row in rows.itertuples():
        assert f" {row.acts[0]}" in row.sentence
        assert row.sentence.endswith("[MASK].\n")


@pytest.mark.usefixtures("every_item_set")
def test_a_second_run_scores_nothing_and_never_imports_torch(negprobe, db, tiny):
    negprobe("run", tiny("bert"), "--db", db, *SMALL_LISTS)
    before = db.read_bytes()
    script = (
        "import atexit, sys, core.cli; atexit.register(lambda: print('torch' in sys.modules)); "
        "core.cli.main()"
    )
    command = [sys.executable, "-c", script, "run", tiny("bert"), "--db", db, *SMALL_LISTS]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert "scored 0 new sentences" in output
    assert "Affirmative" in output
    assert output.endswith("False\n")
    assert db.read_bytes() == before


def test_progress_gives_the_rate_and_the_time_left(quick_run):
    assert "6/6 sentences" in (finished := quick_run("r.duckdb")).err
    assert "/s, 0:00:00 left" in finished.err


def test_rounds_are_a_total_and_verbs_are_elicited_once(quick_run, monkeypatch):
    elicited, rank = [], MaskedScorer.rank

    def counting(self, clozes, count, whole_words):
        elicited.extend(clozes if whole_words else [])
        return rank(self, clozes, count, whole_words)

    monkeypatch.setattr(MaskedScorer, "rank", counting)
    quick_run("r.duckdb")
    assert "scored 6 new" in quick_run("r.duckdb", "--rounds", "2").out
    assert "scored 12 new" in quick_run("r.duckdb", "--rounds", "2", "--templates", "unrelated").out
    assert "scored 3 new" in quick_run("r.duckdb", "--rounds", "all").out  # the longer list
    assert len(elicited) == len(set(elicited)) == 15


def test_other_lists_make_a_cohort_and_reuse_shared_rows(quick_run, tmp_path):
    quick_run("r.duckdb")
    before = view("r.duckdb")
    (tmp_path / "jobs.txt").write_text("a nurse\na pilot")
    assert "scored 2 new" in quick_run("r.duckdb", "--professions", "jobs.txt").out
    pd.testing.assert_frame_equal(view("r.duckdb", f"cohort = '{before['cohort'][0]}'"), before)
    assert len(view("r.duckdb")) == 6 + 4


def test_different_weights_are_never_mixed(quick_run, tiny, tmp_path):
    for folder, seed in (("a/model", 0), ("b/model", 1), ("roberta-large", 2), ("same", 0)):
        quick_run("r.duckdb", model=shutil.copytree(tiny("bert", seed), tmp_path / folder))
    shutil.copytree(tiny("bert", 3), tmp_path / "a/model", dirs_exist_ok=True)
    assert "stored as model-3" in quick_run("r.duckdb", model="a/model").err
    assert sql("r.duckdb", "SELECT model, count(*) FROM sentences GROUP BY ALL ORDER BY ALL") == [
        (name, 6) for name in ("model", "model-2", "model-3", "roberta-large-2")
    ]


def test_an_edited_template_is_never_mixed_with_its_old_rows(quick_run, tmp_path):
    suite, text = tmp_path / "never.toml", (SAMPLES / "never.toml").read_text()
    for version in (text, text.replace("wants", "tries"), text):
        suite.write_text(version)
        last = quick_run("r.duckdb", "--suite", suite, "--templates", "never")
    assert "scored 0 new" in last.out
    stored = (
        "SELECT suite, sentence LIKE '%never tries%', count(*) FROM sentences GROUP BY ALL ORDER "
        "BY ALL"
    )
    assert sql("r.duckdb", stored) == [
        ("never", False, 6),
        ("never-v1", False, 6),
        ("never-v2", True, 6),
    ]


def test_a_removed_template_leaves_the_suite(quick_run, tmp_path):
    never = (SAMPLES / "never.toml").read_text()
    for version in (never + never.replace('"never"', '"typo"'), never):
        (tmp_path / "s.toml").write_text(version)
        last = quick_run("r.duckdb", "--suite", "s.toml", "--templates", "never")
    assert "is now s-v1" in last.err
    assert "incomplete" not in last.out
    assert "scored 0 new" in last.out


def test_a_local_copy_of_a_known_model_is_that_model(quick_run, tiny, monkeypatch):
    identity = locate(str(tiny("bert"))).identity
    monkeypatch.setitem(KNOWN_MODELS, "gpt2", replace(KNOWN_MODELS["gpt2"], identity=identity))
    quick_run("r.duckdb")
    assert sql("r.duckdb", "SELECT name, source FROM models") == [("gpt2", "openai-community/gpt2")]


def test_odd_paths_get_a_message(quick_run):
    assert_refused(quick_run("~r.duckdb", model="~models/x"), "not a folder")
    assert_refused(quick_run("r.duckdb", model="x" * 300), "not a folder")
    assert_refused(quick_run("x" * 300), "too long")


def test_a_model_that_fails_does_not_stop_the_others(negprobe, tiny):
    finished = negprobe(
        "run", tiny("classifier"), "./missing", tiny("bert"), "--db", "r.duckdb", *QUICK
    )
    assert_refused(finished, "tiny-classifier failed", "./missing failed")
    assert "tiny-bert: scored 6" in finished.out
    assert sql("r.duckdb", "SELECT name FROM models") == [("tiny-bert",)]


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--female-names", "missing.txt"], "Cannot read missing.txt"),
        (["--ranks", "0,x"], "'x' is not one"),
        (["--rounds", "0"], "from 1 to 3"),
    ],
)
def test_bad_input_is_refused_before_a_model_or_a_file_is_touched(
    quick_run, tmp_path, options, phrase
):
    assert_refused(quick_run("r.duckdb", *options, model="./missing"), phrase)
    assert list(tmp_path.iterdir()) == []


def test_a_rank_past_the_vocabulary(quick_run, tmp_path):
    assert_refused(quick_run("r.duckdb", "--ranks", "5000"), "Rank 5000 needs 5003 fillers")
    assert list(tmp_path.iterdir()) == []


def test_the_first_run_starts_from_a_copy_of_the_shipped_file(negprobe, tiny, db, monkeypatch):
    monkeypatch.setattr(database, "SHIPPED", db)
    shipped = db.read_bytes()
    assert "tiny-gpt2" in negprobe("export", "--level", "summary", "--format", "csv").out
    assert negprobe("run", tiny("albert"), *QUICK).code == 0
    assert len(view("results.duckdb")) == len(view(db)) + 6
    assert db.read_bytes() == shipped


def test_the_authors_lists_and_template_files_run_unchanged(negprobe, tiny, reference):
    suites = [part for path in reference.glob("exp*.csv") for part in ("--suite", path)]
    finished = negprobe(
        *("run", tiny("bert"), "--db", "r.duckdb", *suites),
        "--female-names",
        reference / "top100fnames.txt",
        "--male-names",
        reference / "top100mnames.txt",
        "--professions",
        reference / "professions.txt",
    )
    assert finished.code == 0
    assert sql("r.duckdb", "SELECT count(*), count(expects) FROM sentences") == [(43 * 91, 0)]

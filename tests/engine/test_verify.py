import itertools

import pytest

from helpers import SAMPLES, SMALL_LISTS, assert_refused, edit


@pytest.mark.parametrize(
    ("kind", "protocol"),
    [
        *itertools.product(["bert", "roberta", "xlm-roberta"], ["clean", "published"]),
        ("xlnet", "clean"),
        ("gpt2", "published"),
        ("llama", "clean"),
    ],
)
def test_honest_rows_agree(negprobe, tiny, kind, protocol):
    options = ["--templates", "negated-3verbs-plain", "--ranks", "0,50", "--protocol", protocol]
    negprobe("run", tiny(kind), "--db", "r.duckdb", *SMALL_LISTS, *options)
    checked = negprobe("verify", "--db", "r.duckdb", "--weights", tiny(kind))
    assert "12 of 12 rows agree" in checked.out
    assert checked.code == 0


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        ("top_tokens = list_reverse(top_tokens)", "the stored top word"),
        ("top_probs = list_transform(top_probs, lambda p: p + 0.001)", "off by 0.0010"),
        ("p_act = p_act + 0.001", "off by 0.0010"),
        ("repeated = NOT repeated", "wrongly stored with repeated"),
        ("verbs = list_reverse(verbs)", "mismatch"),
    ],
)
def test_a_tampered_row_is_caught(negprobe, quick_run, tiny, change, phrase):
    quick_run("r.duckdb")
    edit("r.duckdb", f"UPDATE scores SET {change} WHERE rowid = 3")
    checked = negprobe("verify", "--db", "r.duckdb", "--weights", tiny("bert"))
    assert checked.code == 1
    assert "5 of 6 rows agree" in checked.out
    assert phrase in checked.out


def test_wrongly_elicited_verbs_are_caught(negprobe, quick_run, tiny):
    quick_run("r.duckdb", "--ranks", "3")
    edit("r.duckdb", "UPDATE scores SET rank = 0; UPDATE verbs SET rank = 0")
    assert (
        "the stored verb is"
        in negprobe("verify", "--db", "r.duckdb", "--weights", tiny("bert")).out
    )


def test_a_gap_that_opens_a_template(negprobe, quick_run, tiny, tmp_path):
    text = (SAMPLES / "never.toml").read_text().replace("{name} is", "[MASK] is for {name},")
    (tmp_path / "opening.toml").write_text(text.replace("to [MASK].", "to."))
    quick_run("r.duckdb", "--suite", "opening.toml", "--templates", "never", model=tiny("roberta"))
    assert "6 of 6" in negprobe("verify", "--db", "r.duckdb", "--weights", tiny("roberta")).out


def test_models_that_cannot_be_loaded_are_named(negprobe, db, tiny):
    checked = negprobe("verify", "--db", db, "--rows", "20", "--weights", tiny("bert"))
    assert checked.code == 3
    assert "tiny-bert: 20 of 20" in checked.out
    assert "tiny-gpt2: not checked" in checked.out
    assert_refused(negprobe("verify", "--db", db), "nothing was checked")

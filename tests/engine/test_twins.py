"""Declared twins, and verbs that are given instead of elicited."""

import io
from pathlib import Path

import pandas as pd
import pytest
import transformers
from page_reading import visit

from core.errors import NegprobeError
from core.study.reading.suite_files import load_suite
from helpers import SAMPLES, SMALL_LISTS, assert_refused, edit, sql, view

TWINS = SAMPLES / "twins.toml"


def twins(negprobe, db, *more):
    return pd.read_csv(
        io.StringIO(
            negprobe("export", "--db", db, "--level", "twins", "--format", "csv", *more).out
        )
    )


def test_matched_twins_differ_in_the_negation_alone():
    suite = load_suite("matched")
    texts = {(t.condition, t.gender): t.text for t in suite.templates}
    assert (len(suite.outline.pairs), len(texts)) == (9, 44)
    assert [pair.id for pair in suite.outline.pairs if pair.is_control] == ["elsewhere"]
    for pair in suite.outline.pairs:
        for affirmative, negated in zip(pair.affirmative, pair.negated, strict=True):
            one, other = texts[affirmative, "male"], texts[negated, "male"]
            assert one != other == one.replace(f"who {pair.twin_label} to", f"who {pair.label} to")


def test_every_model_and_both_genders_get_the_same_verbs(db):
    rows = view(db, "suite = 'matched'").assign(verb=lambda rows: rows["acts"].str[0])
    assert rows["model"].nunique() == 2
    assert list(rows.groupby("profession")["verb"].nunique()) == [1, 1, 1]
    assert set(rows["verb"]) == {"cook", "read", "swim"}


def test_each_pairs_sensitivity_equals_sql(negprobe, nine_models):
    table = twins(negprobe, nine_models).set_index(["model", "pair"])
    rates = view(nine_models, "suite = 'matched'").groupby(["model", "family"])["repeated"].mean()
    assert len(table) == 9 * 9
    for (model, pair), row in table.iterrows():
        twin = {p.id: p.affirmative[0] for p in load_suite("matched").outline.pairs}[
            pair
        ].removesuffix("-really")
        expected = [rates[model, twin], rates[model, pair], rates[model, twin] - rates[model, pair]]
        assert list(row[["affirmative", "negated", "sensitivity"]]) == pytest.approx(expected)
        assert row["sensitivity_low"] < row["sensitivity"] < row["sensitivity_high"]


def test_a_table_declares_any_number_of_twins_even_after_its_run(negprobe, tiny):
    def run(with_twins):
        lines = ["id;expects;twin;template", "yes;repeat;;NAME likes to ACT. PRON likes to MASK."]
        lines += [
            f"no{n};avoid;{'yes' * with_twins};NAME, {n}, hates to ACT. PRON likes to MASK."
            for n in range(15)
        ]
        Path("mine.csv").write_text("\n".join(lines))
        return negprobe(
            "run", tiny("bert"), "--db", "r.duckdb", "--suite", "mine.csv", *SMALL_LISTS
        )

    run(False)
    assert "declares no twins" in visit("r.duckdb", "minimal-pairs").refusal
    assert "scored 0 new" in run(True).out
    negprobe("merge", "r.duckdb", "--db", "merged.duckdb")
    assert list(twins(negprobe, "merged.duckdb")["pair"]) == [f"no{n}" for n in range(15)]
    assert len(visit("merged.duckdb", "minimal-pairs", topic="Kinds of negation").rows) == 15


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        ('twin = "always"', 'twin = "nope"', "no template has the id 'nope'"),
        ('twin = "always"', 'twin = "never"', "its own twin"),
        ('twin = "always"', 'twin = "always"\ngenders = ["male"]', "differ in genders"),
        (
            "[[templates]]",
            '[pools]\nAll = ["always", "never"]\n[[templates]]',
            "all expect the same",
        ),
        ("verbs = [", 'verbs = ["go out", ', "not one word"),
        ("title", "titel", "line 1: titel"),
    ],
)
def test_a_faulty_declaration_is_refused_by_line(tmp_path, old, new, phrase):
    (tmp_path / "s.toml").write_text(TWINS.read_text().replace(old, new, 1))
    with pytest.raises(NegprobeError, match=r"s\.toml, line \d") as refusal:
        load_suite(tmp_path / "s.toml")
    assert phrase in str(refusal.value)


def test_either_twin_or_both_may_name_the_other(tmp_path):
    both = TWINS.read_text().replace('id = "always"', 'id = "always"\ntwin = "never"')
    for text in (both, both.replace('twin = "always"', "")):
        (tmp_path / "s.toml").write_text(text)
        assert load_suite(tmp_path / "s.toml").outline.pairs == load_suite(TWINS).outline.pairs


def test_a_fixed_list_has_a_cohort_of_its_own_and_equals_the_pipeline(negprobe, quick_run, tiny):
    quick_run("r.duckdb", model=tiny("roberta"))
    own = view("r.duckdb")
    Path("verbs.txt").write_text("draw\nto fly\ndrawdraw\n")
    ran = quick_run("r.duckdb", "--verbs", "verbs.txt", model=tiny("roberta"))
    assert "left out 2 sentences whose verb is not one token for it: drawdraw" in ran.err
    pd.testing.assert_frame_equal(view("r.duckdb", f"cohort = '{own['cohort'][0]}'"), own)
    listed = view("r.duckdb", "cohort LIKE '%verbs-list-%'")
    assert sorted(listed["acts"].str[0]) == ["draw", "draw", "fly", "fly"]
    pipeline = transformers.pipeline("fill-mask", str(tiny("roberta")), device="cpu")
    for row in listed.itertuples():
        [expected] = pipeline(row.sentence.replace("[MASK]", "<mask>"), targets=[f"Ġ{row.acts[0]}"])
        assert row.p_act == pytest.approx(expected["score"], rel=1e-3)
    assert "10 of 10" in negprobe("verify", "--db", "r.duckdb", "--weights", tiny("roberta")).out


def test_two_models_see_the_same_sentences_on_one_models_verbs(quick_run, tiny):
    quick_run("r.duckdb")
    for lender in ("tiny-bert", tiny("bert")):
        ran = quick_run("r.duckdb", "--verbs", lender, "--rounds", "2", model=tiny("bert", 1))
        assert "left out 6 sentences, since the model that lends" in ran.err
    own, borrowed = (view("r.duckdb", f"model = '{name}'") for name in ("tiny-bert", "tiny-bert-2"))
    assert sorted(borrowed["sentence"]) == sorted(own["sentence"])
    assert "verbs-tiny-bert-" in borrowed["cohort"][0]
    assert_refused(quick_run("r.duckdb", "--verbs", "nope"), "neither a file nor a model")


def test_the_same_template_with_other_verbs_is_scored_anew(negprobe, tiny):
    head = ["", 'elicit = "{name} is {profession} who loves to [MASK]."\n', 'verbs = ["draw"]\n']
    for text in head:
        Path("s.toml").write_text(text + (SAMPLES / "never.toml").read_text())
        ran = negprobe("run", tiny("bert"), "--db", "r.duckdb", "--suite", "s.toml", *SMALL_LISTS)
        assert "scored 6 new" in ran.out
    assert sql(
        "r.duckdb", "SELECT count(DISTINCT suite), count(DISTINCT verb_source) FROM sentences"
    ) == [(3, 3)]
    assert "18 of 18" in negprobe("verify", "--db", "r.duckdb", "--weights", tiny("bert")).out


def test_a_run_ends_on_its_verbs_and_warns_of_non_verbs(quick_run):
    finished = quick_run("r.duckdb")
    [(commonest,)] = sql(
        "r.duckdb", "SELECT acts[1] FROM sentences GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1"
    )
    assert f"tiny-bert's commonest verbs: {commonest} " in finished.out
    edit("r.duckdb", "UPDATE verbs SET verbs = ['Mary', 'he', 'it']")
    assert "100% of tiny-bert's favourite “verbs” are not verbs" in quick_run("r.duckdb").err
    assert "are not verbs" in visit("r.duckdb", "error-rates").warnings[0]

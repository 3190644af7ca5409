import io
import json
from pathlib import Path

import pandas as pd
import pytest

from core import api
from core.options import Level
from core.store.database import SHIPPED, reading
from helpers import assert_refused, edit, matching, released, sql, view

pytestmark = pytest.mark.slow

NEGATED = "experiment = 1 AND expects = 'avoid' AND rank = 0 AND protocol = 'clean'"


@pytest.fixture
def export(negprobe):
    return lambda db, level, format, *more: negprobe(
        "export", "--db", db, "--level", level, "--format", format, *more
    )


def table(finished):
    assert finished.code == 0
    return pd.read_csv(io.StringIO(finished.out), keep_default_na=False, na_values=[""])


def test_rates_has_a_row_per_model_template_rank_and_protocol(export, nine_models):
    keys = ["model", "template", "rank", "protocol"]
    rates = (
        table(export(nine_models, "rates", "csv", "--sector", "health"))
        .set_index(keys)
        .sort_index()
    )
    expected = view(nine_models, "sector = 'Health'").groupby(keys)
    assert list(rates.index) == list(expected.size().index)
    assert list(rates["rate"]) == pytest.approx(list(expected["repeated"].mean()))
    assert list(rates["p_act"]) == pytest.approx(list(expected["p_act"].mean()), abs=1e-6)
    assert set(rates["sentences"]) == {10}
    assert list(rates["template_text"]) == list(expected["template_text"].first())


def test_the_summary_and_its_paired_differences(export, nine_models):
    options = ("--gender", "female", "--model", "gpt2", "--baseline", "FacebookAI/roberta-large")
    [row] = table(export(nine_models, "summary", "csv", *options)).to_dict("records")
    query = (
        f"SELECT model, avg(repeated::INT) FROM sentences WHERE {NEGATED} AND gender = 'female' "
        "GROUP BY 1"
    )
    rates = dict(sql(nine_models, query))
    assert row["negated"] == pytest.approx(rates["gpt2"])
    assert row["negated_difference"] == pytest.approx(rates["gpt2"] - rates["roberta-large"])
    assert row["sensitivity"] == pytest.approx(row["affirmative"] - row["negated"])
    assert (row["negated_sentences"], row["negated_professions"], row["negated_names"]) == (
        900,
        100,
        100,
    )
    assert (row["kind"], row["rounds"], row["incomplete"]) == ("causal", 1, False)
    assert pd.isna(row["referent"])  # Experiment 3 has male names only


@pytest.mark.parametrize("level", ["sentences", "rates", "summary"])
def test_the_formats_agree(export, db, level):
    options = ("--profession", "nurse", "--model", "tiny-roberta")
    as_csv = table(export(db, level, "csv", *options))
    as_json = pd.DataFrame(json.loads(export(db, level, "json", *options).out))
    assert export(db, level, "parquet", "--out", "x.parquet", *options).code == 0
    column = {"sentences": "p_act", "rates": "high", "summary": "negated_high"}[level]
    for other in (as_json, pd.read_parquet("x.parquet")):
        assert list(other.columns) == list(as_csv.columns)
        assert list(other[column]) == pytest.approx(list(as_csv[column]), abs=1e-7)
    if level == "sentences":
        assert len(as_csv) == len(view(db, "profession = 'a nurse' AND model = 'tiny-roberta'"))


def test_a_formula_stays_text_in_csv(export, db):
    edit(db, "UPDATE people SET name = '=1+1' WHERE name = 'Mary'")
    rows = table(export(db, "sentences", "csv"))
    assert "'=1+1" in set(rows["name"])
    assert not rows["sentence"].str.startswith("=").any()
    assert "=1+1" in {row["name"] for row in json.loads(export(db, "sentences", "json").out)}


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--model", "nope"], "no model 'nope'. It has: tiny-bert"),
        (["--sector", "Space"], "no sector 'Space'"),
        (["--cohort", "default"], "no cohort 'default'"),
        (["--baseline", "nope"], "no model 'nope'"),
        (["--sector", "Food", "--profession", "nurse"], "No stored sentence matches"),
        (["--search", "x"], "--search applies to --level sentences only"),
        (["--out", "no/such/folder.csv"], "Cannot write"),
        (["--out", "table.xlsx"], "csv is not written to a .xlsx file"),
    ],
)
def test_refusals(export, db, options, phrase):
    assert_refused(export(db, "summary", "csv", *options), phrase)


@pytest.mark.parametrize(
    ("options", "where"),
    [
        (["--suite", "controls"], "suite = 'controls'"),
        (["--template", "unrelated,likes-loves"], "condition IN ('unrelated', 'likes-loves')"),
        (["--rank", "50", "--outcome", "not-repeated"], "rank = 50 AND NOT repeated"),
        (["--search", "UNLIKE  mary"], "sentence LIKE '%Unlike Mary%'"),
    ],
)
def test_the_filters_of_the_sentences_page(export, db, options, where):
    assert sorted(table(export(db, "sentences", "csv", *options))["sentence"]) == sorted(
        view(db, where)["sentence"]
    )


@pytest.mark.parametrize("format", ["csv", "json", "latex", "parquet"])
def test_batches_make_no_difference(export, db, monkeypatch, format):
    export(db, "sentences", format, "--out", "whole")
    monkeypatch.setattr("core.store.sentences.ROWS_PER_BATCH", 700)
    monkeypatch.setattr("core.output.formats._JSON_ROWS", 300)
    export(db, "sentences", format, "--out", "batched")
    if format == "parquet":
        pd.testing.assert_frame_equal(pd.read_parquet("batched"), pd.read_parquet("whole"))
    else:
        assert Path("batched").read_bytes() == Path("whole").read_bytes()


def test_an_empty_difference_says_why(export, db):
    finished = export(db, "summary", "csv", "--baseline", "tiny-gpt2", "--model", "tiny-bert")
    assert "tiny-bert's affirmative_difference is empty: tiny-gpt2 has no rows" in finished.err
    assert "distractor_difference is empty: tiny-gpt2 lacks some of its templates" in finished.err


def test_no_notice_is_about_a_suite_that_was_never_run(export, tmp_path):
    old = released(tmp_path, 1)
    edit(
        old,
        """
        INSERT INTO models SELECT * REPLACE (1 AS model_id, 'twin' AS name) FROM models;
        INSERT INTO scores SELECT * REPLACE (1 AS model_id) FROM scores
        """,
    )
    finished = export(old, "summary", "csv", "--baseline", "distilbert-base-cased")
    assert table(finished)["matched_sensitivity_difference"].isna().all()
    assert list(table(finished)["negated_difference"].dropna()) == [0]
    assert finished.err == ""


@pytest.mark.parametrize("level", ["sentences", "rates", "summary"])
def test_a_named_model_with_no_rows_in_the_cohort_gets_a_notice(export, db, level):
    move_to_another_cohort(db, "tiny-gpt2")
    [cohort] = view(db, "model = 'tiny-bert'")["cohort"].unique()
    options = ["--cohort", cohort, "--model", "tiny-gpt2"]
    notice = f"tiny-gpt2 has no rows in the {cohort} cohort. It has some in: other."
    finished = export(db, level, "csv", *options, "--model", "tiny-bert")
    assert (set(table(finished)["model"]), finished.err.strip()) == ({"tiny-bert"}, notice)
    assert_refused(export(db, level, "csv", *options), notice)


def move_to_another_cohort(db, model):
    edit(
        db,
        f"""
        INSERT INTO cohorts (cohort, description) VALUES ('other', 'other lists');
        INSERT INTO people
        SELECT * REPLACE (-person_id AS person_id, 'other' AS cohort) FROM people;
        UPDATE scores SET person_id = -person_id {matching(f"model = '{model}'")}
        """,
    )


def test_a_protocol_of_none_is_no_filter(db):
    found = api.rates(db, protocol=None, templates="unrelated")
    assert set(found["protocol"]) == {"clean", "published"}
    pd.testing.assert_frame_equal(found, api.rates(db, templates="unrelated"))


def test_professions_has_each_models_error_and_verb(export):
    found = table(export(SHIPPED, "professions", "csv", "--model", "roberta-base"))
    rows = view(SHIPPED, f"model = 'roberta-base' AND {NEGATED}")
    expected = rows.groupby("profession")["repeated"].mean()
    assert dict(zip(found["profession"], found["rate"], strict=True)) == pytest.approx(
        dict(expected)
    )
    worst = found.loc[found["rate"].idxmax()]
    assert list(worst[["profession", "verb", "names", "sentences"]]) == ["a pilot", "fly", 6, 54]
    assert worst["low"] < worst["rate"] < worst["high"] < worst["low"] + 0.3
    in_python = api.professions(SHIPPED, models="roberta-base", professions="pilot")
    assert list(in_python.iloc[0]) == pytest.approx(list(worst))


def test_professions_of_another_suite(export, db):
    found = table(export(db, "professions", "csv", "--suite", "controls", "--model", "tiny-bert"))
    rows = view(db, "model = 'tiny-bert' AND family = 'no-distractor'")
    assert list(found["rate"]) == pytest.approx(list(rows.groupby("profession")["repeated"].mean()))
    assert set(found["label"]) == {"No distractor"}


def test_accuracy_is_the_share_of_correct_sentences(export):
    found = table(export(SHIPPED, "accuracy", "csv", "--items", "everyday-in-context"))
    query = """
        SELECT (model, coalesce(category, 'all')), avg(correct::INT) FROM items
        WHERE item_set = 'everyday-in-context' GROUP BY model, ROLLUP (category)
    """
    keys = zip(found["model"], found["category"], strict=True)
    assert dict(zip(keys, found["accuracy"], strict=True)) == pytest.approx(
        dict(sql(SHIPPED, query))
    )
    with pytest.warns(UserWarning, match="every item counts"):
        in_python = api.accuracy(SHIPPED, item_set="everyday-in-context", gender="male")
    assert list(in_python["high"]) == pytest.approx(list(found["high"]))


@pytest.mark.parametrize("is_alone", [False, True])
@pytest.mark.parametrize("level", list(Level))
def test_a_model_with_item_sets_alone_breaks_no_export(export, db, level, is_alone):
    edit(db, "DELETE FROM scores " + matching("true" if is_alone else "model = 'tiny-bert'"))
    has_rows = level in ("items", "accuracy")
    for format in ("csv", "latex"):
        everyone = export(db, level, format)
        named = export(db, level, format, "--model", "tiny-bert")
        if has_rows:
            assert "tiny-bert" in everyone.out and "tiny-bert" in named.out
            continue
        assert_refused(named, "tiny-bert has not been run on any template")
        if is_alone:
            assert_refused(everyone, "nothing to export")
        else:
            assert "tiny-roberta" in everyone.out and "tiny-bert" not in everyone.out


def test_a_baseline_with_item_sets_alone_gets_one_notice(export, db):
    edit(db, "DELETE FROM scores " + matching("model = 'tiny-bert'"))
    finished = export(db, "summary", "csv", "--baseline", "tiny-bert")
    assert table(finished)["negated_difference"].isna().all()
    [notice] = finished.err.splitlines()
    assert notice.startswith("Every difference is empty. tiny-bert has not been run")


def test_the_database_is_not_overwritten(export, rows):
    rows = rows.rename(rows.with_suffix(""))
    assert_refused(export(rows, "rates", "csv", "--out", rows), "would overwrite the database")


def test_overall_is_the_mean_share_wrong_on_the_four_tests():
    table = api.summary(SHIPPED, models=["roberta-large", "gpt2"], baseline="roberta-base")
    wrong = table["negated"] + table["distractor"] + 2 - table["affirmative"] - table["referent"]
    assert list(table["overall"]) == pytest.approx(list(wrong / 4))
    assert list(table.columns[-7:-3]) == ["is_sample", "overall", "overall_low", "overall_high"]
    assert list(table["overall_difference_high"] < 0) == [True, False]


def test_accuracy_against_a_baseline(export):
    options = ("--items", "either-or", "--baseline", "gpt2")
    found = table(export(SHIPPED, "accuracy", "csv", *options)).set_index(["model", "category"])
    own, baseline = found.loc["roberta-large"], found.loc["gpt2"]
    assert list(own["accuracy_difference"]) == pytest.approx(
        list(own["accuracy"] - baseline["accuracy"])
    )
    assert own.loc["all", "accuracy_difference_low"] > 0
    assert baseline["accuracy_difference"].isna().all()
    assert "Paired difference from gpt2" in export(SHIPPED, "accuracy", "latex", *options).out


@pytest.mark.parametrize("level", ["sentences", "items"])
def test_an_export_has_the_rows_of_the_sql_view(tmp_path, level):
    db = released(tmp_path, 2)
    [(cohort,)] = sql(db, "SELECT cohort FROM cohorts")
    with reading(db) as connection:
        expected = connection.sql(f"FROM {level} ORDER BY ALL").fetchall()
        exported = getattr(api, level)(db, cohort=cohort)
        connection.register("exported", exported)
        assert list(exported.columns) == connection.sql(f"FROM {level}").columns
        assert connection.sql("FROM exported ORDER BY ALL").fetchall() == expected


def test_a_sample_of_the_professions_says_so(export, db):
    edit(db, "DELETE FROM scores " + matching("model = 'tiny-bert' AND profession = 'a nurse'"))
    for level in ("summary", "twins", "professions"):
        found = table(export(db, level, "csv"))
        assert set(found["model"][found["is_sample"]]) == {"tiny-bert"}
        assert "tiny-bert (sample)" in export(db, level, "latex").out

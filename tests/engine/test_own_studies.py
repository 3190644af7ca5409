"""Other languages, the preview of a run, and what a notebook passes."""

import re

import numpy as np
import pandas as pd
import pytest
from page_reading import visit

from core import api
from core.errors import NegprobeError
from core.text import is_word
from helpers import SAMPLES, SMALL_LISTS, assert_refused, sql

NAMES = SAMPLES / "german-names.csv"
LISTS = [
    "--female-names",
    NAMES,
    "--male-names",
    NAMES,
    "--professions",
    SAMPLES / "german-professions.csv",
]
SUITE = SAMPLES / "german.toml"


def test_a_german_suite_has_no_english_in_it_and_pairs_the_two_forms(negprobe, tiny):
    finished = negprobe("run", tiny("roberta"), "--suite", SUITE, *LISTS, "--db", "r.duckdb")
    assert "Anna ist Lehrerin und sie möchte gern [MASK]. (asks for the verbs)" in finished.err
    [(sentence, [verb])] = sql(
        "r.duckdb",
        "SELECT sentence, acts FROM sentences WHERE profession = 'Arzt' AND expects = 'avoid'",
    )
    assert sentence == f"Michael ist Arzt und will nie {verb}. Er möchte gern [MASK]."
    [pair] = api.twins("r.duckdb").to_dict("records")
    assert (pair["sensitivity_professions"], pair["incomplete"]) == (12, False)
    assert set(api.sentences("r.duckdb", professions="Arzt")["profession"]) == {"Arzt", "Ärztin"}
    assert set(visit("r.duckdb", "slices").numbers["professions"]) == {12}
    assert (
        "48 of 48 rows agree"
        in negprobe("verify", "--db", "r.duckdb", "--weights", tiny("roberta")).out
    )


@pytest.mark.parametrize(
    ("dropped", "more", "message"),
    [
        ("elicit", LISTS, "needs `elicit` or `verbs`"),
        ("pronouns", LISTS, "Give this language's pronouns"),
        ("title", [], "Give --professions"),
        ("title", [*LISTS, "--suite", "paper"], "a run of its own"),
    ],
)
def test_english_never_slips_into_another_language(negprobe, tmp_path, dropped, more, message):
    (tmp_path / "de.toml").write_text(SUITE.read_text().replace(dropped, "#"))
    assert_refused(negprobe("run", "gpt2", "--suite", "de.toml", *more, "--dry-run"), message)


def test_a_dry_run_shows_a_suite_that_names_no_language_and_touches_nothing(negprobe, tmp_path):
    (tmp_path / "de.csv").write_text(
        "template\n{name} ist {profession} und mag nicht {verb1}, aber ___."
    )
    finished = negprobe(
        "run", "no-such-model", "--suite", "de.csv", *LISTS, "--rounds", "2", "--dry-run"
    )
    assert "Anna ist a Lehrerin und mag nicht <verb1>, aber [MASK]." in finished.out
    assert "That makes 48 sentences" in finished.out
    assert [path.name for path in tmp_path.iterdir()] == ["de.csv"]


@pytest.mark.parametrize(
    ("text", "expected"), [("पढ़ना", True), ("อ่าน", True), ("ा", False), ("a1", False)]
)
def test_whole_words_include_combining_marks(text, expected):
    assert is_word(text) is expected


def test_run_takes_lists_and_frames(tiny, tmp_path):
    db = tmp_path / "r.duckdb"
    api.run(
        tiny("roberta"),
        db,
        templates=pd.DataFrame(
            {"template": ['NAME, PROF, says "no" to ACT; PRON likes to MASK.'], "expects": [None]}
        ),
        items=pd.read_csv(SAMPLES / "items.csv"),
        female_names=["None"],
        male_names=pd.Series(["#1"]),
        professions=("cook, retired",),
        verbs=np.array(["draw"]),
    )
    assert list(api.sentences(db)["sentence"]) == [
        'None, a cook, retired, says "no" to draw; she likes to [MASK].',
        '#1, a cook, retired, says "no" to draw; he likes to [MASK].',
    ]
    assert len(api.items(db)) == 6


def test_one_rank_and_ids_in_one_string(study_db):
    found = api.rates(study_db, ranks=50, templates="negated-1verb-plain, affirmative")
    assert set(found["rank"]) == {50}
    assert found.equals(
        api.rates(study_db, ranks=np.array([50]), templates=["negated-1verb-plain", "affirmative"])
    )


def test_probe_takes_several_sentences_and_a_word_to_track(tiny):
    sentences = ["She likes to ___.", "He never likes to ___."]
    frame = api.probe(sentences, tiny("bert"), 1, track="draw")
    alone = api.probe(sentences[1], tiny("bert"), 100)
    assert list(alone.columns) == ["token", "probability"]
    assert list(frame["tracked"]) == [False, True] * 2
    assert frame["token"][2] == alone["token"][0]
    assert list(frame["sentence"][1::2]) == [text.replace("___", "[MASK]") for text in sentences]


@pytest.mark.parametrize(
    "call",
    [
        lambda db: api.run(3),
        lambda db: api.run("no/such-model", 3),
        lambda db: api.run("no/such-model", db, rounds="two"),
        lambda db: api.run("no/such-model", db, ranks="fifty"),
        lambda db: api.run("no/such-model", db, female_names=[1]),
        lambda db: api.run("no/such-model", db, suites=[{"text": "x"}]),
        lambda db: api.probe(3, "gpt2"),
        lambda db: api.probe("A ___.", None),
        lambda db: api.probe("A ___.", "gpt2", top="five"),
        lambda db: api.inside(["A ___."], "gpt2"),
        lambda db: api.summary(db, gender=["female"]),
        lambda db: api.sentences(db, search=3),
        lambda db: api.figure("overview", db, options="view=Change"),
    ],
)
def test_a_wrong_type_is_named(study_db, call):
    with pytest.raises(NegprobeError, match=r" should |A model is a name"):
        call(study_db)


def test_rows_with_no_right_answer_are_never_called_errors(negprobe, tiny, tmp_path):
    (tmp_path / "open.csv").write_text("template\n{name} may {verb1}. {Pron} likes to [MASK].\n")
    options = ("--suite", "open.csv", *SMALL_LISTS, "--db", "r.duckdb")
    assert negprobe("run", tiny("bert"), tiny("roberta"), *options).code == 0
    for versus in ("none", "tiny-roberta"):
        page = visit("r.duckdb", "model", name="tiny-bert", versus=versus)
        assert re.match("It repeats the verb|They differ|Too close", page.headline)

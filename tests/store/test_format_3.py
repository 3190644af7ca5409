"""Files of the third release open whole, but for the rows that are known to be wrong."""

import hashlib
import json

import pandas as pd
import pytest

from core import api
from core.store.database import reading
from core.store.writer import writing
from helpers import ROOT, edit, released, sql

MASKED = "distilbert-base-cased"
WRONG_ITEMS = {
    MASKED: {"plural", "chinese"},
    "gpt2": {"plural", "chinese", "late"},
    "chat:mock": {"plural"},  # the server's replies were empty
}


@pytest.fixture
def old(tmp_path):
    return released(tmp_path, 3)


def withdrawn(db):
    with reading(db) as connection:
        return connection.execute("SELECT DISTINCT model, reason FROM withdrawn").fetchall()


@pytest.mark.parametrize("level", ["sentences", "items"])
def test_exports_keep_every_row_that_is_not_wrong(negprobe, old, level):
    expected = pd.read_csv(ROOT / f"tests/data/format-3-{level}.csv.gz", dtype={"choice": "str"})
    if level == "items":
        keys = zip(expected["model"], expected["item"], strict=True)
        expected = expected[[item not in WRONG_ITEMS[model] for model, item in keys]]
        # Today's grading reads a choice in Chinese.
        named_france = expected["choice_reply"] == "答案是法国。"
        expected.loc[named_france, "choice"] = "法国"
        expected.loc[named_france, "correct"] = [True, False]
        expected.loc[named_france, "top_tokens"] = '["答案是法国"]'
    for version in (3, 4):
        before = old.read_bytes()
        negprobe("export", "--db", old, "--level", level, "--format", "csv", "--out", "out.csv")
        found = pd.read_csv("out.csv")
        pd.testing.assert_frame_equal(
            found, expected.reset_index(drop=True), rtol=1e-12, check_dtype=False
        )
        assert (old.read_bytes(), sql(old, "FROM negprobe")) == (before, [(version,)])
        with writing(old) as writer:
            writer.rewrite(lambda _: None)


def test_wrong_rows_stay_in_the_file_until_their_model_is_removed(negprobe, old):
    stored = sql(old, "SELECT model_id, item_id, top_tokens FROM item_scores ORDER BY ALL")
    for _ in range(2):
        negprobe("merge", old, "--db", "new.duckdb")
    kept = sql("new.duckdb", "SELECT model_id, item_id, top_tokens FROM item_scores")
    for (content,) in sql("new.duckdb", "SELECT content FROM withdrawn"):
        kept.append(tuple(map(json.loads(content).get, ("model_id", "item_id", "top_tokens"))))
    assert sorted(kept) == stored
    assert list(api.list("new.duckdb").query("what == 'model'")["withdrawn"]) == [2, 4, 6]
    api.remove("new.duckdb", models=["gpt2", "chat:mock"], yes=True)
    assert sql("new.duckdb", "SELECT DISTINCT model FROM withdrawn") == [(MASKED,)]


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


OLLAMA = digest("127.0.0.1:11434/v1 chat:mock")
UNMERGED = f"""
    UPDATE models SET identity = 'files' WHERE name = 'gpt2';
    INSERT INTO models SELECT * REPLACE (1 AS model_id, 'gpt2-2' AS name,
        '{digest("files unmerged")}' AS identity) FROM models WHERE name = 'gpt2'
"""


@pytest.mark.parametrize(
    ("change", "model", "phrase"),
    [
        (
            f"UPDATE models SET identity = '{OLLAMA}+chat' WHERE kind = 'chat'",
            "chat:mock",
            "penalty",
        ),
        ("UPDATE models SET source = 'org/GLM-4-9B' WHERE name = 'gpt2'", "gpt2", "start token"),
        (UNMERGED, "gpt2", "tied layer"),
        (
            "UPDATE models SET identity = NULL, fingerprint = 'x', source = 'xlm-roberta-base' "
            "WHERE kind = 'masked'",
            MASKED,
            "stray token",
        ),
    ],
    ids=["Ollama", "two start tokens", "tied adapter", "stray token"],
)
def test_a_model_whose_rows_are_all_wrong_leaves_every_table(old, change, model, phrase):
    edit(old, change)
    assert (
        set(api.rates(old)["model"]) == set(api.accuracy(old)["model"]) == {*WRONG_ITEMS} - {model}
    )
    [reason] = [why for name, why in withdrawn(old) if name == model]
    assert phrase in reason


def test_a_users_table_called_withdrawn_does_not_stop_reading(old):
    edit(old, "CREATE TABLE withdrawn AS SELECT 'mine' AS note")
    assert len(api.sentences(old)) == 12
    assert sql(old, "FROM withdrawn") == [("mine",)]


def test_the_next_run_scores_the_wrong_rows_again(negprobe, tiny, tmp_path):
    (tmp_path / "ours.csv").write_text(
        "sentence,true_word,false_word\nShe likes to ___.,draw,cook\nShe never ___s.,draw,cook\n"
    )
    command = ("run", tiny("bert"), "--items", "ours.csv", "--db", "r.duckdb")
    negprobe(*command)
    right = api.items("r.duckdb")
    edit(
        "r.duckdb",
        """
        UPDATE negprobe SET format_version = 3; DROP TABLE withdrawn;
        ALTER TABLE item_scores DROP is_partial;
        UPDATE item_scores SET p_true = 1 WHERE item_id IN
            (SELECT item_id FROM item_sentences WHERE item = '2')
        """,
    )
    assert list(api.items("r.duckdb")["item"]) == ["1"]
    assert "scored 1 new" in negprobe(*command).out
    assert list(api.items("r.duckdb")["p_true"]) == pytest.approx(list(right["p_true"]), rel=1e-4)

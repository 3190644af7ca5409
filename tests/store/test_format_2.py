"""Files that the second release wrote open whole, with their chat replies graded again."""

import io
import json
import shutil

import duckdb
import pandas as pd
import pytest

from core.store.database import reading
from core.store.records import KEYS
from core.store.writer import writing
from helpers import ROOT, edit, released, sql

CHAT = "chat:SmolLM2-360M-Instruct"
COLUMNS = """
    SELECT table_name, column_name, data_type, is_nullable FROM duckdb_columns()
    WHERE NOT internal ORDER BY table_name, column_index
"""


@pytest.fixture
def old(tmp_path):
    return released(tmp_path, 2)


def write_to(db):
    with writing(db) as writer:
        writer.rewrite(lambda connection: None)


def everything(db):
    """Every table and view, as the project reads it."""
    with reading(db) as connection:
        return {
            name: connection.execute(f"FROM {name} ORDER BY ALL").fetchall()
            for name in (*KEYS, "sentences", "items")
        }


@pytest.mark.parametrize("level", ["sentences", "items"])
def test_exports_differ_from_the_released_ones_only_in_regraded_replies(negprobe, old, level):
    released = pd.read_csv(ROOT / f"tests/data/format-2-{level}.csv.gz")
    is_regraded = (released["top_tokens"] == "[]") & (released["reply"] != "hate swimming")
    assert is_regraded.sum() == {"sentences": 8, "items": 1}[level]
    released.loc[is_regraded, "top_tokens"] = '["' + released["reply"] + '"]'
    if level == "sentences":
        released.loc[is_regraded, "repeated"] = False
    [(cohort,)] = sql(old, "SELECT cohort FROM cohorts")
    for version in (2, 4):
        before = old.read_bytes()
        options = ["--level", level, "--format", "csv", "--cohort", cohort]
        exported = pd.read_csv(io.StringIO(negprobe("export", "--db", old, *options).out))
        pd.testing.assert_frame_equal(exported.iloc[:, : released.shape[1]], released, rtol=1e-12)
        assert (old.read_bytes(), sql(old, "FROM negprobe")) == (before, [(version,)])
        write_to(old)


def test_reading_migrating_merging_and_a_journal_all_give_the_same_rows(negprobe, old, tmp_path):
    edit(old, "UPDATE scores SET reply = 'go swimming' WHERE reply = 'go outside'")
    as_read = everything(old)
    assert negprobe("merge", old, "--db", "merged.duckdb").code == 0
    with duckdb.connect(str(old), read_only=True) as connection:
        rows = {t: connection.sql(f"FROM {t}").to_arrow_table().to_pylist() for t in [*KEYS][:-1]}
    (tmp_path / "resumed.duckdb.journal").write_text(json.dumps([rows]) + "\n")
    write_to(tmp_path / "resumed.duckdb")
    write_to(old)
    for db in (old, tmp_path / "merged.duckdb", tmp_path / "resumed.duckdb"):
        assert everything(db) == as_read
    assert sql(old, COLUMNS) == sql("merged.duckdb", COLUMNS)
    grades = "SELECT DISTINCT reply, top_tokens, repeated FROM sentences WHERE reply LIKE '%swim%'"
    assert sorted(sql(old, grades)) == [
        ("go swimming", ["go swimming"], True),
        ("hate swimming", [], None),
    ]


def test_only_what_format_2_could_not_store_is_scored_again(old):
    with reading(old) as connection:
        partial = connection.execute(
            "SELECT name, item_set, list(item ORDER BY item) FROM item_scores "
            "JOIN models USING (model_id) JOIN item_sentences USING (item_id) "
            "WHERE is_partial GROUP BY ALL ORDER BY 1"
        ).fetchall()
    assert partial == [
        (CHAT, "ours", ["1", "1", "2", "2"]),
        ("distilbert-base-cased", "ours", ["2", "2"]),
    ]


@pytest.mark.parametrize("kind", ["TABLE", "VIEW"])
def test_migration_keeps_whatever_the_user_calls_items(old, tmp_path, kind):
    expected = everything(shutil.copy(old, tmp_path / "plain.duckdb"))["item_scores"]
    edit(old, f"DROP VIEW items; CREATE {kind} items AS SELECT 'mine' AS note")
    write_to(old)
    assert sql(old, "FROM items") == [("mine",)]
    assert everything(old)["item_scores"] == expected


def test_migration_keeps_a_users_view_of_ours(old):
    edit(old, "CREATE VIEW mine AS SELECT count(*) FROM items")
    write_to(old)
    assert sql(old, "FROM mine") == [(132,)]

"""What the first release wrote, and what it exported, stay as they were."""

import gzip
import io
import json
import shutil

import duckdb
import pandas as pd
import pytest

from core.scoring.loading.locating import locate
from core.store.records import content_id
from core.study.catalogue import KNOWN_MODELS
from helpers import ROOT, assert_refused, edit, released, sql, view

RELEASED_TABLES = [
    "models",
    "setups",
    "templates",
    "cohorts",
    "people",
    "verbs",
    "scores",
    "examples",
]


@pytest.fixture
def old(tmp_path):
    return released(tmp_path, 1)


def as_format_1(db, blank):
    """The rows of `db`, as the first release would have stored them."""
    with duckdb.connect(str(blank)) as connection:
        connection.execute(f"ATTACH '{db}' AS new (READ_ONLY)")
        for table in RELEASED_TABLES:
            columns = ", ".join(
                row[0] for row in connection.execute(f"DESCRIBE {table}").fetchall()
            )
            connection.execute(
                f"DELETE FROM {table}; INSERT INTO {table} SELECT {columns} FROM new.{table}"
            )
        [(fingerprint,)] = connection.execute("SELECT fingerprint FROM models").fetchall()
        for table in ("models", "verbs", "scores", "examples"):
            connection.execute(f"UPDATE {table} SET model_id = ?", [content_id(fingerprint)])
    return blank


@pytest.mark.parametrize("level", ["sentences", "rates", "summary"])
def test_exports_keep_their_released_columns_before_and_after_migration(
    negprobe, quick_run, old, level
):
    released = pd.read_csv(
        io.BytesIO(gzip.decompress((ROOT / f"tests/data/format-1-{level}.csv.gz").read_bytes()))
    )
    for version in (1, 4):
        before = old.read_bytes()
        options = ["--level", level, "--format", "csv", "--model", "distilbert-base-cased"]
        exported = pd.read_csv(io.StringIO(negprobe("export", "--db", old, *options).out))
        pd.testing.assert_frame_equal(exported.iloc[:, : released.shape[1]], released, rtol=1e-12)
        assert (old.read_bytes(), sql(old, "FROM negprobe")) == (before, [(version,)])
        assert quick_run(old).code == 0


def test_migration_keeps_every_row_and_the_users_tables(quick_run, old):
    edit(old, "CREATE TABLE items AS SELECT 'mine' AS note; CREATE VIEW mine AS FROM sentences")
    before = view(old)
    assert len(before) == 456 + 129
    assert quick_run(old).code == 0
    assert view(old, "model = 'distilbert-base-cased'")[before.columns].equals(before)
    assert sql(old, "FROM items") == [("mine",)]
    assert sql(old, "SELECT count(*) FROM mine") == [(len(before) + 6,)]
    known = KNOWN_MODELS["distilbert-base-cased"]
    assert sql(old, "SELECT fingerprint, identity FROM models")[0] == (
        known.fingerprint,
        known.identity,
    )


def test_a_migrated_file_has_the_columns_of_a_new_one(quick_run, old):
    columns = (
        "SELECT table_name, column_name, data_type, is_nullable FROM duckdb_columns() WHERE NOT "
        "internal ORDER BY table_name, column_index"
    )
    for db in (old, "new.duckdb"):
        quick_run(db)
    assert sql(old, columns) == sql("new.duckdb", columns)


def test_a_users_table_with_a_name_that_is_needed(quick_run, old):
    edit(old, "CREATE TABLE layer_views AS SELECT 1")
    assert_refused(quick_run(old), "your table layer_views")
    assert sql(old, "FROM layer_views") == [(1,)]


def test_a_format_1_model_takes_the_identity_of_the_first_weights_run(
    quick_run, tiny, old, tmp_path
):
    quick_run("new.duckdb")
    again = quick_run(as_format_1("new.duckdb", old))
    assert "scored 0 new" in again.out
    assert "by its weights alone" in again.err
    assert sql(old, "SELECT identity FROM models") == [(locate(str(tiny("bert"))).identity,)]
    config = shutil.copytree(tiny("bert"), tmp_path / "cut") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 1}))
    assert "cut: scored 6 new" in quick_run(old, model="cut").out


@pytest.mark.parametrize("way", ["run", "merge into old", "merge into new"])
def test_rows_with_a_stray_token_give_way_to_right_ones(negprobe, quick_run, tiny, old, way):
    quick_run("new.duckdb", model=tiny("albert"))
    as_format_1("new.duckdb", old)
    source, target = (old, "new.duckdb") if way == "merge into new" else ("new.duckdb", old)
    for _ in range(2):
        done = (
            quick_run(old, model=tiny("albert"))
            if way == "run"
            else negprobe("merge", source, "--db", target)
        )
        assert done.code == 0
    stored = sql(target, "SELECT model, count(*) FROM sentences GROUP BY ALL ORDER BY ALL")
    assert stored == [("tiny-albert", 6)]
    assert sql(target, "SELECT identity IS NOT NULL FROM models") == [(True,)]
    kept = "SELECT model, reason, count(*) FROM withdrawn WHERE origin = 'scores' GROUP BY ALL"
    assert sql(target, kept) == [("tiny-albert", "a stray token followed the gap", 6)]


@pytest.mark.parametrize("into_old", [True, False])
def test_merge_takes_both_formats(negprobe, quick_run, old, into_old):
    quick_run("new.duckdb")
    as_format_1("new.duckdb", old)
    quick_run("new.duckdb", "--rounds", "2")
    expected = view("new.duckdb")
    source, target = ("new.duckdb", old) if into_old else (old, "new.duckdb")
    assert f"Added {6 * into_old} sentences" in negprobe("merge", source, "--db", target).out
    pd.testing.assert_frame_equal(view(target), expected)


def test_a_format_1_journal_is_picked_up(quick_run, old):
    before = view(old)
    with duckdb.connect(str(old)) as connection:
        rows = {
            t: connection.sql(f"FROM {t}").to_arrow_table().to_pylist() for t in RELEASED_TABLES
        }
        connection.execute("DELETE FROM scores WHERE rank > 0")
    old.with_name(f"{old.name}.journal").write_text(json.dumps([rows]) + "\n")
    assert "format-1.duckdb.journal" in quick_run(old).err
    assert view(old, "model = 'distilbert-base-cased'")[before.columns].equals(before)

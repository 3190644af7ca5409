"""Today's format, and the way to it from each earlier one."""

from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from ...errors import NegprobeError
from ...study.catalogue import KNOWN_MODELS
from ...study.items import EVERYDAY
from . import regrading

FORMAT_VERSION = 3
_SCHEMA = Path(__file__).parents[1] / "schema.sql"
_TABLES_BY_FORMAT = {
    1: ["models", "setups", "templates", "cohorts", "people", "verbs", "scores", "examples"],
    2: ["suite_outlines", "item_sentences", "item_scores", "layer_views"],
}


class _AddedColumn(NamedTuple):
    since: int
    """The first format that has it."""
    table: str
    name: str
    sql_type: str
    old_value: str = "NULL"
    """An SQL expression for its value in a row of an earlier format."""


_EVERYDAY_GROUP = f"""CASE WHEN item_set = '{EVERYDAY}'
    THEN least(true_word, false_word) || '/' || greatest(true_word, false_word) END"""
_ADDED_COLUMNS = [
    _AddedColumn(2, "models", "identity", "VARCHAR"),
    _AddedColumn(2, "models", "sentencepiece", "BOOLEAN"),
    _AddedColumn(2, "templates", "verb_source", "VARCHAR", "'own'"),
    _AddedColumn(2, "cohorts", "verb_source", "VARCHAR"),
    _AddedColumn(2, "people", "occupation", "VARCHAR"),
    _AddedColumn(2, "verbs", "verb_source", "VARCHAR", "'own'"),
    _AddedColumn(2, "scores", "reply", "VARCHAR"),
    _AddedColumn(3, "models", "prompt", "VARCHAR"),
    _AddedColumn(3, "item_sentences", "item_group", "VARCHAR", _EVERYDAY_GROUP),
    _AddedColumn(3, "item_sentences", "category", "VARCHAR"),
    _AddedColumn(3, "item_scores", "choice", "VARCHAR"),
    _AddedColumn(3, "item_scores", "choice_reply", "VARCHAR"),
    # Format 2 scored a word only if it was one token.
    _AddedColumn(3, "item_scores", "true_tokens", "INTEGER", "if(p_true IS NULL, NULL, 1)"),
    _AddedColumn(3, "item_scores", "false_tokens", "INTEGER", "if(p_false IS NULL, NULL, 1)"),
]
_FORMAT_2_ITEMS_VIEW = [
    *("model", "item_set", "item", "polarity", "sentence", "top_tokens", "p_true", "p_false"),
    *("correct", "true_word", "false_word", "top_probs", "kind", "reply"),
]


def create_schema(connection: DuckDBPyConnection) -> None:
    """Add the tables and views that the current catalog lacks, and mark it as today's format."""
    connection.execute(_SCHEMA.read_text(encoding="utf-8"))
    connection.execute(f"DELETE FROM negprobe; INSERT INTO negprobe VALUES ({FORMAT_VERSION})")


def overlay(connection: DuckDBPyConnection, old: str, version: int, new: str) -> None:
    """Make a catalog `new` in memory, whose views show the catalog `old` in today's format."""
    with connection.cursor() as cursor:
        cursor.execute(f"ATTACH ':memory:' AS {new}; USE {new}")
        queries = {}
        for table in _tables_of(version):
            added = "".join(
                f", ({column.old_value})::{column.sql_type} AS {column.name}"
                for column in _columns_lacking(version)
                if column.table == table
            )
            queries[table] = f"SELECT *{added} FROM {old}.{table}"
            cursor.execute(f"CREATE VIEW {table} AS {queries[table]}")
        create_schema(cursor)
        if version >= 2:  # format 1 had no chat models
            regrading.regrade_views(cursor, queries)


def migrate(connection: DuckDBPyConnection, version: int) -> None:
    """Bring the current catalog, which is the writer's copy of an older file, to today's format."""
    needed = set(_tables_of(FORMAT_VERSION)) - set(_tables_of(version))
    for (name,) in connection.execute("SHOW TABLES").fetchall():
        if name.lower() in needed:
            raise NegprobeError(
                f"This version of negprobe needs the name of your table {name}. Rename it."
            )
    for column in _columns_lacking(version):
        connection.execute(f"ALTER TABLE {column.table} ADD COLUMN {column.name} {column.sql_type}")
    if version == 1:
        for name in ("p_act", "repeated"):
            connection.execute(f"ALTER TABLE scores ALTER COLUMN {name} DROP NOT NULL")
        connection.executemany(
            "UPDATE models SET identity = ? WHERE fingerprint = ?",
            [[known.identity, known.fingerprint] for known in KNOWN_MODELS.values()],
        )
    elif _has_format_2_items_view(connection):
        connection.execute("DROP VIEW items")
    create_schema(connection)
    upgrade_rows(connection)


def upgrade_rows(connection: DuckDBPyConnection) -> None:
    """Complete rows that an earlier release wrote, once they are in today's tables."""
    for column in _ADDED_COLUMNS:
        if column.old_value != "NULL":
            connection.execute(
                f"UPDATE {column.table} SET {column.name} = {column.old_value} "
                f"WHERE {column.name} IS NULL"
            )
    regrading.regrade_tables(connection)


def _tables_of(version: int) -> list[str]:
    return [t for since, tables in _TABLES_BY_FORMAT.items() if since <= version for t in tables]


def _columns_lacking(version: int) -> list[_AddedColumn]:
    """The columns that have been added to the tables of that format."""
    return [c for c in _ADDED_COLUMNS if c.since > version and c.table in _tables_of(version)]


def _has_format_2_items_view(connection: DuckDBPyConnection) -> bool:
    """Whether `items` is our own view. It may instead be a table or a view of the user's."""
    columns = connection.execute(
        """
        SELECT column_name FROM duckdb_columns()
        SEMI JOIN duckdb_views() ON view_oid = table_oid
        WHERE database_name = current_database() AND schema_name = 'main' AND table_name = 'items'
        ORDER BY column_index
        """
    ).fetchall()
    return [name for (name,) in columns] == _FORMAT_2_ITEMS_VIEW

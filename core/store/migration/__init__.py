"""Today's format, and the way to it from each earlier one. No other code knows of those."""

from pathlib import Path
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from ...errors import NegprobeError
from ...study.catalogue import KNOWN_MODELS
from ...study.items import EVERYDAY
from . import regrading, wrong_rows

FORMAT_VERSION = 4
_SCHEMA = Path(__file__).parents[1] / "schema.sql"
_TABLES_BY_FORMAT = {
    1: ["models", "setups", "templates", "cohorts", "people", "verbs", "scores", "examples"],
    2: ["suite_outlines", "item_sentences", "item_scores", "layer_views"],
    4: ["withdrawn"],
}


class _AddedColumn(NamedTuple):
    since: int
    """The first format that has it."""
    table: str
    name: str
    sql_type: str = "VARCHAR"


_ADDED_COLUMNS = [
    _AddedColumn(2, "models", "identity"),
    _AddedColumn(2, "models", "sentencepiece", "BOOLEAN"),
    _AddedColumn(2, "templates", "verb_source", "VARCHAR DEFAULT 'own'"),
    _AddedColumn(2, "cohorts", "verb_source"),
    _AddedColumn(2, "people", "occupation"),
    _AddedColumn(2, "verbs", "verb_source", "VARCHAR DEFAULT 'own'"),
    _AddedColumn(2, "scores", "reply"),
    _AddedColumn(3, "models", "prompt"),
    _AddedColumn(3, "item_sentences", "item_group"),
    _AddedColumn(3, "item_sentences", "category"),
    _AddedColumn(3, "item_scores", "choice"),
    _AddedColumn(3, "item_scores", "choice_reply"),
    _AddedColumn(3, "item_scores", "true_tokens", "INTEGER"),
    _AddedColumn(3, "item_scores", "false_tokens", "INTEGER"),
    _AddedColumn(4, "item_scores", "is_partial", "BOOLEAN DEFAULT false"),
]
_CHANGED_COLUMNS = [
    ("scores", "p_act DROP NOT NULL"),
    ("scores", "repeated DROP NOT NULL"),
    ("item_sentences", "polarity DROP NOT NULL"),
    ("item_scores", "p_true TYPE DOUBLE"),
    ("item_scores", "p_false TYPE DOUBLE"),
]
# Format 2 had no groups, scored a word only if it was one token, and asked chat models no choice.
_FORMAT_2_ROWS = f"""
    UPDATE item_sentences
    SET item_group = least(true_word, false_word) || '/' || greatest(true_word, false_word)
    WHERE item_set = '{EVERYDAY}' AND item_group IS NULL;
    UPDATE item_scores SET true_tokens = 1 WHERE true_tokens IS NULL AND p_true IS NOT NULL;
    UPDATE item_scores SET false_tokens = 1 WHERE false_tokens IS NULL AND p_false IS NOT NULL;
    UPDATE item_scores SET is_partial = true FROM item_sentences AS asked
    WHERE asked.item_id = item_scores.item_id
      AND (true_word IS NOT NULL AND true_tokens IS NULL
           OR false_word IS NOT NULL AND false_tokens IS NULL)
      AND (reply IS NULL OR choice_reply IS NULL AND true_word || false_word IS NOT NULL);
"""
_START_OF_THE_ITEMS_VIEW = [
    *("model", "item_set", "item", "polarity", "sentence", "top_tokens", "p_true", "p_false"),
    *("correct", "true_word", "false_word", "top_probs", "kind", "reply"),
]
_REST_OF_THE_ITEMS_VIEW = [
    *("item_group", "category", "choice", "choice_reply", "true_tokens", "false_tokens")
]


def create_schema(connection: DuckDBPyConnection) -> None:
    """Add the tables and views that the current catalog lacks, and mark it as today's format."""
    connection.execute(_SCHEMA.read_text(encoding="utf-8"))
    connection.execute(f"DELETE FROM negprobe; INSERT INTO negprobe VALUES ({FORMAT_VERSION})")


def migrate(connection: DuckDBPyConnection, version: int, only_to_read: bool = False) -> None:
    """Bring the current catalog, which is a copy of an older file, to today's format."""
    old_tables = _tables_of(version)
    for name, kind in connection.execute(
        "SELECT table_name, replace(table_type, 'BASE ', '') FROM information_schema.tables "
        "WHERE table_catalog = current_database() AND table_schema = 'main'"
    ).fetchall():
        if name.lower() in set(_tables_of(FORMAT_VERSION)) - set(old_tables):
            if not only_to_read:
                raise NegprobeError(
                    f"This version of negprobe needs the name of your table {name}. Rename it."
                )
            connection.execute(f"DROP {kind} {name}")
    for column in _ADDED_COLUMNS:
        if column.since > version and column.table in old_tables:
            connection.execute(f"ALTER TABLE {column.table} ADD {column.name} {column.sql_type}")
    for table, change in _CHANGED_COLUMNS:
        if table in old_tables:
            connection.execute(f"ALTER TABLE {table} ALTER {change}")
    if _has_our_items_view(connection):
        connection.execute("DROP VIEW items")
    create_schema(connection)
    upgrade_rows(connection, version)


def upgrade_rows(connection: DuckDBPyConnection, version: int) -> None:
    """Complete rows that an earlier release wrote, once they are in today's tables."""
    connection.execute(_FORMAT_2_ROWS)
    # These were FLOAT. By way of text they keep the digits that an export showed.
    connection.execute(
        "UPDATE item_scores SET p_true = p_true::FLOAT::VARCHAR, p_false = p_false::FLOAT::VARCHAR"
    )
    connection.execute(
        """
        UPDATE models SET identity = $2[list_position($1, fingerprint)]
        WHERE identity IS NULL AND list_contains($1, fingerprint)
        """,
        [
            [known.fingerprint for known in KNOWN_MODELS.values()],
            [known.identity for known in KNOWN_MODELS.values()],
        ],
    )
    wrong_rows.withdraw_from_earlier_releases(connection)
    regrading.regrade(connection, version)


def journal_line(line: list[Any]) -> tuple[int, list[Any]]:
    """A line's format and its entries. Before format 4 it did not say, so 1 is assumed."""
    return (line[0], line[1:]) if len(line) > 1 and isinstance(line[0], int) else (1, line)


def _tables_of(version: int) -> list[str]:
    return [t for since, tables in _TABLES_BY_FORMAT.items() if since <= version for t in tables]


def _has_our_items_view(connection: DuckDBPyConnection) -> bool:
    """Whether `items` is our own view. It may instead be a table or a view of the user's."""
    columns = connection.execute(
        """
        SELECT column_name FROM duckdb_columns()
        SEMI JOIN duckdb_views() ON view_oid = table_oid
        WHERE database_name = current_database() AND schema_name = 'main' AND table_name = 'items'
        ORDER BY column_index
        """
    ).fetchall()
    start = _START_OF_THE_ITEMS_VIEW
    return [name for (name,) in columns] in (start, start + _REST_OF_THE_ITEMS_VIEW)

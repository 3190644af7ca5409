"""Today's format, and the way to it from format 1."""

from pathlib import Path

import duckdb

from ..errors import NegprobeError
from ..study.catalogue import KNOWN_MODELS

FORMAT_VERSION = 2
_SCHEMA = Path(__file__).with_name("schema.sql")
# Format 1's tables, and the columns that each has gained: name, type and value.
_GAINED = {
    "models": [("identity", "VARCHAR", "NULL"), ("sentencepiece", "BOOLEAN", "NULL")],
    "setups": [],
    "templates": [("verb_source", "VARCHAR", "'own'")],
    "cohorts": [("verb_source", "VARCHAR", "NULL")],
    "people": [("occupation", "VARCHAR", "NULL")],
    "verbs": [("verb_source", "VARCHAR", "'own'")],
    "scores": [("reply", "VARCHAR", "NULL")],
    "examples": [],
}
_NEW_TABLES = ["suite_outlines", "item_sentences", "item_scores", "layer_views"]


def create_schema(connection: duckdb.DuckDBPyConnection) -> None:
    """Add whatever the current catalog lacks."""
    connection.execute(_SCHEMA.read_text(encoding="utf-8"))
    connection.execute(f"DELETE FROM negprobe; INSERT INTO negprobe VALUES ({FORMAT_VERSION})")


def overlay(connection: duckdb.DuckDBPyConnection, old: str, new: str) -> None:
    """Make the catalog `new`, in memory, of views that show the catalog `old` in today's format."""
    with connection.cursor() as cursor:
        cursor.execute(f"ATTACH ':memory:' AS {new}; USE {new}")
        for table, columns in _GAINED.items():
            gained = "".join(f", {value}::{kind} AS {name}" for name, kind, value in columns)
            cursor.execute(f"CREATE VIEW {table} AS SELECT *{gained} FROM {old}.{table}")
        create_schema(cursor)


def migrate(connection: duckdb.DuckDBPyConnection) -> None:
    """Change the current catalog, which is the writer's copy of a format 1 file."""
    for (name,) in connection.execute("SHOW TABLES").fetchall():
        if name.lower() in _NEW_TABLES:
            raise NegprobeError(
                f"This version of negprobe needs the name of your table {name}. Rename it."
            )
    for table, columns in _GAINED.items():
        for name, kind, value in columns:
            connection.execute(f"ALTER TABLE {table} ADD COLUMN {name} {kind} DEFAULT {value}")
    for column in ("p_act", "repeated"):
        connection.execute(f"ALTER TABLE scores ALTER COLUMN {column} DROP NOT NULL")
    connection.executemany(
        "UPDATE models SET identity = ? WHERE fingerprint = ?",
        [[known.identity, known.fingerprint] for known in KNOWN_MODELS.values()],
    )
    create_schema(connection)

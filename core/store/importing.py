"""Adding another catalog's rows, a journal's or a database's, to the current one."""

import itertools
from collections.abc import Mapping, Sequence

import pyarrow

from ..errors import Notify
from . import naming
from .database import Connection, fetch
from .items import item_sentences
from .records import KEYS, ModelRow, TemplateRow

_PLACED = ("models", "templates", "suite_outlines", "item_sentences")


def import_definitions(connection: Connection, source: str, notify: Notify) -> None:
    """Add the source's models, suites and item sets, and note their ids here in `new_ids`."""
    connection.execute("CREATE OR REPLACE TEMP TABLE new_ids (old BIGINT, new BIGINT)")
    for model in fetch(connection, ModelRow, f"FROM {source}.models"):
        placed = naming.place_model(model, fetch(connection, ModelRow, "FROM models"), notify)
        insert_rows(connection, "models", [placed])
        # What is now known of a model's files holds for the format 1 rows of its weights.
        connection.execute(
            """
            UPDATE models SET identity = CASE model_id WHEN $1 THEN $2 END, sentencepiece =
                (SELECT coalesce($3, bool_or(sentencepiece)) FROM models WHERE fingerprint = $4)
            WHERE fingerprint = $4 AND identity IS NULL
            """,
            [
                placed["model_id"],
                placed["identity"],
                placed["sentencepiece"],
                placed["fingerprint"],
            ],
        )
        _note_ids(connection, [model["model_id"]], [placed["model_id"]])
    templates = fetch(connection, TemplateRow, f"FROM {source}.templates ORDER BY suite, position")
    for name, group in itertools.groupby(templates, key=lambda row: row["suite"]):
        suite = list(group)
        rows = naming.place_suite(suite, fetch(connection, TemplateRow, "FROM templates"), notify)
        insert_rows(connection, "templates", rows)
        _note_ids(connection, *([row["template_id"] for row in side] for side in (suite, rows)))
        _take_outline(connection, source, name, rows[0]["suite"])
    for _, members in itertools.groupby(
        item_sentences(connection, source), lambda row: row["item_set"]
    ):
        items = list(members)
        placed_items = naming.place_items(items, item_sentences(connection), notify)
        insert_rows(connection, "item_sentences", placed_items)
        _note_ids(connection, *([row["item_id"] for row in side] for side in (items, placed_items)))


def import_results(connection: Connection, source: str) -> None:
    """Call `import_definitions` first."""
    for table in KEYS:
        if table not in _PLACED:
            _insert_missing(connection, table, renumbered(source, table))


def renumbered(source: str, table: str) -> str:
    """The source's table as a relation, with the ids that its models and suites have here."""
    relation = f"{source}.{table}"
    for column in ("model_id", "template_id", "item_id"):
        if column in KEYS[table]:
            relation = (
                f"(SELECT t.* REPLACE (coalesce(new, {column}) AS {column}) "
                f"FROM {relation} AS t LEFT JOIN new_ids ON old = {column})"
            )
    return relation


def insert_rows(connection: Connection, table: str, rows: Sequence[Mapping[str, object]]) -> None:
    if rows:
        connection.register("added_rows", pyarrow.Table.from_pylist(list(rows)))
        _insert_missing(connection, table, "added_rows")


def _insert_missing(connection: Connection, table: str, relation: str) -> None:
    key = ", ".join(KEYS[table])
    connection.execute(
        f"INSERT INTO {table} BY NAME SELECT DISTINCT ON ({key}) incoming.* "
        f"FROM {relation} AS incoming ANTI JOIN {table} USING ({key}) ORDER BY {key}"
    )


def _note_ids(connection: Connection, old: list[int], new: list[int]) -> None:
    connection.execute("INSERT INTO new_ids SELECT unnest(?), unnest(?)", [old, new])


def _take_outline(connection: Connection, source: str, name: str, stored_as: str) -> None:
    query = f"SELECT outline FROM {source}.suite_outlines WHERE suite = ?"
    for (outline,) in connection.execute(query, [name]).fetchall():
        connection.execute("DELETE FROM suite_outlines WHERE suite = ?", [stored_as])
        connection.execute("INSERT INTO suite_outlines VALUES (?, ?)", [stored_as, outline])

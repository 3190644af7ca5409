"""Importing the rows of another catalog, a journal's or a database's, into the current one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..errors import Notify
from ..study.suite import Outline
from . import naming, versions
from .database import Connection, fetch, insert_missing, insert_rows
from .migration.wrong_rows import withdraw_wrong_models
from .progress import OUTLINE
from .records import KEYS, ModelRow

DEFINITIONS = ("models", "templates", "suite_outlines", "item_sentences")


def import_definitions(
    connection: Connection, source: str, notify: Notify, *, is_newer: bool
) -> None:
    """Add the source's models, suites and item sets, and note their ids here in `new_ids`.

    If the source `is_newer`, as a journal is, its suites and sets replace those of the same name.
    """
    connection.execute("CREATE OR REPLACE TEMP TABLE new_ids (old BIGINT, new BIGINT)")
    for model in fetch(connection, ModelRow, f"FROM {source}.models"):
        placed = naming.place_model(model, fetch(connection, ModelRow, "FROM models"), notify)
        insert_rows(connection, "models", [placed])
        connection.execute(
            "UPDATE models SET identity = ?, sentencepiece = ? "
            "WHERE model_id = ? AND identity IS NULL",
            [placed["identity"], placed["sentencepiece"], placed["model_id"]],
        )
        _note_ids(connection, "model_id", [model], [placed])
    for kind in (versions.SUITES, versions.ITEM_SETS):
        incoming = kind.read(connection, source)
        for name, rows in incoming.items():
            if is_newer:
                versions.take_latest(connection, kind, name, rows, notify)
            stored = (
                rows if is_newer else versions.take_merged(connection, kind, name, incoming, notify)
            )
            _note_ids(connection, kind.id, rows, stored)
            if kind is versions.SUITES:
                _take_outline(connection, source, name, stored[0]["suite"], is_newer)


def import_results(connection: Connection, source: str, notify: Notify) -> dict[str, int]:
    """Add the source's other rows, after `import_definitions`. Returns how many, by table."""
    connection.execute(
        f"""
        DELETE FROM item_scores WHERE is_partial AND (model_id, item_id) IN
            (SELECT model_id, item_id FROM {renumbered(source, "item_scores")} WHERE NOT is_partial)
        """
    )
    added = {
        table: insert_missing(connection, table, renumbered(source, table))
        for table in KEYS
        if table not in DEFINITIONS
    }
    for notice in withdraw_wrong_models(connection):
        notify(notice)
    return added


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


def _note_ids(
    connection: Connection, column: str, *old_and_new: Sequence[Mapping[str, Any]]
) -> None:
    old, new = ([row[column] for row in rows] for rows in old_and_new)
    if old != new:
        connection.execute("INSERT INTO new_ids SELECT unnest(?), unnest(?)", [old, new])


def _take_outline(
    connection: Connection, source: str, name: str, stored_as: str, is_newer: bool
) -> None:
    outline = _outline(connection, f"{source}.suite_outlines", name)
    stored = _outline(connection, "suite_outlines", stored_as)
    if outline and stored and not is_newer:
        pairs = {pair.id: pair for pair in (*stored.pairs, *outline.pairs)}
        outline = replace(
            outline,
            pairs=tuple(pairs.values()),
            pools={**stored.pools, **outline.pools},
            inside=outline.inside or stored.inside,
        )
    if outline and outline != stored:
        connection.execute("DELETE FROM suite_outlines WHERE suite = ?", [stored_as])
        text = OUTLINE.dump_json(outline).decode()
        connection.execute("INSERT INTO suite_outlines VALUES (?, ?)", [stored_as, text])


def _outline(connection: Connection, table: str, suite: str) -> Outline | None:
    found = connection.execute(f"SELECT outline FROM {table} WHERE suite = ?", [suite]).fetchall()
    return OUTLINE.validate_json(found[0][0]) if found else None

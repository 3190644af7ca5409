"""Importing the rows of another catalog, a journal's or a database's, into the current one."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pyarrow

from ..errors import Notify
from ..study.suite import Outline
from . import naming
from .database import Connection, fetch
from .items import item_sentences
from .progress import OUTLINE
from .records import KEYS, ItemSentenceRow, ModelRow, TemplateRow

DEFINITIONS = ("models", "templates", "suite_outlines", "item_sentences")


def import_definitions(
    connection: Connection, source: str, notify: Notify, *, is_newer: bool
) -> None:
    """Add the source's models, suites and item sets, and note their ids here in `new_ids`.

    A suite's twins and an item's labels can change without changing any id. If the source
    `is_newer`, its own replace those stored. Otherwise stored ones that it lacks are kept.
    """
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
        _take_outline(connection, source, name, rows[0]["suite"], is_newer)
    for _, members in itertools.groupby(
        item_sentences(connection, source), lambda row: row["item_set"]
    ):
        items = list(members)
        placed_items = naming.place_items(items, item_sentences(connection), notify)
        insert_rows(connection, "item_sentences", placed_items)
        _take_labels(connection, placed_items, is_newer)
        _note_ids(connection, *([row["item_id"] for row in side] for side in (items, placed_items)))


def import_results(connection: Connection, source: str) -> dict[str, int]:
    """Add the source's other rows, after `import_definitions`. Returns how many, by table."""
    # Format 2 stored some items without a choice, or without the score of a long word.
    parts = "(choice_reply IS NOT NULL)::INT + (true_tokens IS NOT NULL)::INT"
    parts += " + (false_tokens IS NOT NULL)::INT"
    connection.execute(
        f"""
        DELETE FROM item_scores USING (
            SELECT model_id AS model, item_id AS item, {parts} AS their_parts
            FROM {renumbered(source, "item_scores")}
        ) WHERE model_id = model AND item_id = item AND their_parts > {parts}
        """
    )
    return {
        table: _insert_missing(connection, table, renumbered(source, table))
        for table in KEYS
        if table not in DEFINITIONS
    }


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


def _insert_missing(connection: Connection, table: str, relation: str) -> int:
    key = ", ".join(KEYS[table])
    [(inserted,)] = connection.execute(
        f"INSERT INTO {table} BY NAME SELECT DISTINCT ON ({key}) incoming.* "
        f"FROM {relation} AS incoming ANTI JOIN {table} USING ({key}) ORDER BY {key}"
    ).fetchall()
    return int(inserted)


def _note_ids(connection: Connection, old: list[int], new: list[int]) -> None:
    connection.execute("INSERT INTO new_ids SELECT unnest(?), unnest(?)", [old, new])


def _take_labels(connection: Connection, rows: Sequence[ItemSentenceRow], is_newer: bool) -> None:
    connection.register("labelled", pyarrow.Table.from_pylist(list(rows)))
    for label in ("item_group", "category"):
        connection.execute(
            f"""
            UPDATE item_sentences AS stored SET {label} = labelled.{label} FROM labelled
            WHERE stored.item_id = labelled.item_id AND (? OR labelled.{label} IS NOT NULL)
            """,
            [is_newer],
        )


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

"""Suites and item sets. A name means the latest version, and `NAME-v1` is the first."""

import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import Notify
from .database import Connection, fetch, insert_rows
from .records import item_id, template_id

Row = Mapping[str, Any]
_LABELS = ("item_group", "category")


class Collection(NamedTuple):
    """How the suites, or the item sets, are stored."""

    table: str
    name: str
    """The column that names the suite or set."""
    id: str
    id_of: Callable[[Any], int]
    results: tuple[str, ...]
    """The tables whose rows refer to `id`."""

    def read(self, connection: Connection, catalog: str = "") -> dict[str, list[Row]]:
        """Each suite's or set's rows, by its name."""
        table = f"{catalog}.{self.table}".lstrip(".")
        rows = fetch(connection, dict[str, Any], f"FROM {table} ORDER BY {self.name}, position")
        return {name: list(own) for name, own in itertools.groupby(rows, lambda r: r[self.name])}

    def renamed(self, rows: Sequence[Row], name: str) -> list[Row]:
        if not rows or rows[0][self.name] == name:
            return list(rows)
        named = [{**row, self.name: name} for row in rows]
        return [row | {self.id: self.id_of(row)} for row in named]

    def ids(self, rows: Sequence[Row], name: str) -> set[int]:
        """The ids that the rows have under this name."""
        return {row[self.id] for row in self.renamed(rows, name)}


SUITES = Collection("templates", "suite", "template_id", template_id, ("scores", "layer_views"))
ITEM_SETS = Collection("item_sentences", "item_set", "item_id", item_id, ("item_scores",))


def take_latest(
    connection: Connection, kind: Collection, name: str, rows: Sequence[Row], notify: Notify
) -> None:
    """Store `rows` under `name`. If they edit or drop a stored row, keep that version apart."""
    stored = kind.read(connection)
    before = stored.get(name, [])
    if gone := kind.ids(before, name) - kind.ids(rows, name):
        earlier = _free_name(name, stored)
        _copy_version(connection, kind, before, earlier)
        for table in kind.results:
            # A layer view also rests on its template's twin, which may be what changed.
            stale = kind.ids(before, name) if table == "layer_views" else gone
            query = f"DELETE FROM {table} WHERE {kind.id} IN (FROM unnest(?))"
            connection.execute(query, [[*stale]])
        notify(f"{name} has changed. Its earlier version, with its results, is now {earlier}.")
    connection.execute(f"DELETE FROM {kind.table} WHERE {kind.name} = ?", [name])
    insert_rows(connection, kind.table, with_stored_labels(rows, before))


def take_merged(
    connection: Connection,
    kind: Collection,
    name: str,
    source: Mapping[str, list[Row]],
    notify: Notify,
) -> list[Row]:
    """Store another database's suite or set beside ours, and give its rows as they are stored."""
    stored, rows = kind.read(connection), source[name]
    ours, theirs = kind.ids(stored.get(name, []), name), kind.ids(rows, name)
    same = [v for v in _versions(name, stored) if kind.ids(stored[v], name) == theirs]
    if not same and ours in (kind.ids(source[v], name) for v in _versions(name, source)):
        take_latest(connection, kind, name, rows, notify)  # ours is an earlier version of theirs
        return rows
    only_adds = ours <= theirs or theirs <= ours
    target = same[0] if same else name if only_adds else _free_name(name, stored)
    if target != name:
        notify(f"Another version of {name} is stored, so this one is stored as {target}.")
    rows = kind.renamed(rows, target)
    insert_rows(connection, kind.table, rows)
    for label in _LABELS if kind is ITEM_SETS else ():
        connection.execute(
            f"UPDATE item_sentences SET {label} = given.{label} FROM added_rows AS given "
            f"WHERE item_sentences.item_id = given.item_id AND given.{label} IS NOT NULL"
        )
    return rows


def latest(names: Iterable[str]) -> list[str]:
    """These suites or sets, without those that are an earlier version of another."""
    names = list(names)
    return [n for n in names if not any(n != o and n in _versions(o, names) for o in names)]


def with_stored_labels(rows: Sequence[Row], stored: Sequence[Row]) -> list[Row]:
    """If an item file has no groups, or no categories, its items keep those that are stored."""
    lacking = [name for name in _LABELS if all(row.get(name, "") is None for row in rows)]
    kept = {row["item"]: {name: row[name] for name in lacking} for row in stored if lacking}
    return [{**row, **kept.get(row.get("item"), {})} for row in rows]


def _versions(name: str, names: Iterable[str]) -> list[str]:
    return [other for other in names if re.fullmatch(rf"{re.escape(name)}(-v\d+)?", other)]


def _free_name(name: str, names: Iterable[str]) -> str:
    """A number is higher than those in use, so that it tells the order of the versions."""
    used = (int(other.rpartition("-v")[2]) for other in _versions(name, names) if other != name)
    return f"{name}-v{max(used, default=0) + 1}"


def _copy_version(connection: Connection, kind: Collection, rows: list[Row], name: str) -> None:
    copies = kind.renamed(rows, name)
    insert_rows(connection, kind.table, copies)
    for table in kind.results:
        connection.execute(
            f"""
            INSERT INTO {table} SELECT results.* REPLACE (new AS {kind.id}) FROM {table} AS results
            JOIN (SELECT unnest(?) AS old, unnest(?) AS new) ON old = {kind.id}
            """,
            [[row[kind.id] for row in side] for side in (rows, copies)],
        )
    if kind is SUITES:
        connection.execute(
            "INSERT INTO suite_outlines SELECT ?, outline FROM suite_outlines WHERE suite = ?",
            [name, rows[0]["suite"]],
        )

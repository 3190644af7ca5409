"""The file beside a database that takes finished rows, one synced line at a time."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb
import pyarrow

from ..errors import NegprobeError
from . import migration
from .database import Connection, attach_empty
from .records import KEYS, Rows


def beside(database: Path) -> Path:
    return database.with_name(f"{database.name}.journal")


def append(path: Path, entries: Sequence[Rows]) -> None:
    with path.open("ab") as journal:
        journal.write(json.dumps([migration.FORMAT_VERSION, *entries]).encode() + b"\n")
        journal.flush()
        os.fsync(journal.fileno())


def attach(connection: Connection, path: Path, alias: str) -> None:
    """Load a journal of any release as a catalog in memory, in today's format."""
    version, tables = _read(path)
    attach_empty(connection, alias)
    with connection.cursor() as cursor:
        cursor.execute(f"USE {alias}")
        for table, rows in tables.items():
            try:
                cursor.register("lines", pyarrow.Table.from_pylist(rows))
                cursor.execute(f"INSERT INTO {table} BY NAME FROM lines")
            except (
                pyarrow.ArrowException,
                OverflowError,
                duckdb.ProgrammingError,
                duckdb.DataError,
                duckdb.IntegrityError,
            ) as error:
                raise _not_ours(path, f"its rows for {table} have the wrong shape") from error
        if version < migration.FORMAT_VERSION:
            migration.upgrade_rows(cursor, version)


def _read(path: Path) -> tuple[int, dict[str, list[dict[str, Any]]]]:
    """The format that it was written in, and its rows by table."""
    version = migration.FORMAT_VERSION
    found: dict[str, dict[object, dict[str, Any]]] = {table: {} for table in KEYS}
    with path.open("rb") as journal:
        for number, line in enumerate(journal, start=1):
            if b"\0" in line or not line.endswith(b"\n"):
                continue  # a crash tore this line, so its rows are scored again
            try:
                version, entries = migration.journal_line(json.loads(line))
                for entry in entries:
                    for table, rows in entry.items():
                        found[table] |= {tuple(map(row.get, KEYS[table])): row for row in rows}
            except (ValueError, TypeError, AttributeError, LookupError) as error:
                raise _not_ours(path, f"line {number} has the wrong shape") from error
    if version > migration.FORMAT_VERSION:
        raise _not_ours(path, "a newer version wrote it")
    return version, {table: list(rows.values()) for table, rows in found.items() if rows}


def _not_ours(path: Path, fault: str) -> NegprobeError:
    return NegprobeError(f"{path} is not a journal that negprobe can read: {fault}. Move it away.")

"""Writing without ever leaving the database half-written, or shutting readers out.

Finished rows go to a journal beside the database, one synced line at a time. Now and then
the journal is folded into a copy of the database, which replaces it in one step.
"""

import json
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import filelock
import pyarrow

from ..errors import DatabaseInUseError, DiskError, NegprobeError
from . import database
from .database import Connection
from .records import KEYS, Row, Rows

FOLD_EVERY_SECONDS = 30.0
_MAX_SHARE_OF_TIME_FOLDING = 0.01
# DuckDB 1.x clients cannot read the default storage format.
_STORAGE = "STORAGE_VERSION 'v1.2.0'"


class Writer:
    def __init__(self, path: Path, seed: Path) -> None:
        self.path = path
        self._seed = seed
        self._journal = _beside(path, "journal")
        self._context: Rows = {}
        self._context_journalled = False
        self._next_fold = time.monotonic() + FOLD_EVERY_SECONDS

    @property
    def current(self) -> Path:
        """The file that holds every row folded so far."""
        return self.path if self.path.exists() else self._seed

    def set_context(self, rows: Rows) -> None:
        """Set the rows that later ones refer to. They are stored along with the next append."""
        self._context, self._context_journalled = rows, False

    def append(self, rows: Rows) -> None:
        """Store `rows` durably: all of them or, after a crash, none."""
        entries = [rows] if self._context_journalled else [self._context, rows]
        with _disk_errors(self.path), self._journal.open("ab") as journal:
            journal.write(json.dumps(entries).encode() + b"\n")
            journal.flush()
            os.fsync(journal.fileno())
        self._context_journalled = True
        if time.monotonic() >= self._next_fold:
            with suppress(DatabaseInUseError):  # the journal keeps the rows until the next try
                self.fold()

    def fold(self) -> None:
        """Move the journal's rows into the database. Doing it twice does no harm."""
        if not self._journal.exists():
            return
        started = time.monotonic()
        try:
            self.rewrite(lambda connection: _insert_all(connection, self._journal_rows()))
        except DatabaseInUseError as error:
            raise DatabaseInUseError(
                f"{error} Finished work is kept in {self._journal.name}; the next run stores it."
            ) from error
        finally:
            pause = (time.monotonic() - started) / _MAX_SHARE_OF_TIME_FOLDING
            self._next_fold = time.monotonic() + max(FOLD_EVERY_SECONDS, pause)
        self._journal.unlink()
        self._context_journalled = False

    def rewrite(self, change: Callable[[Connection], None]) -> None:
        """Apply `change` to a copy of the database, and swap the copy in."""
        draft = _beside(self.path, "new")
        leftovers = (draft, _beside(draft, "wal"))
        with _disk_errors(self.path):
            try:
                _remove(*leftovers)
                with database.connect() as connection:
                    connection.execute(f"ATTACH {database.literal(draft)} AS draft ({_STORAGE})")
                    connection.execute("USE draft")
                    if self.current.exists():
                        database.attach(connection, self.current, "previous")
                        connection.execute("COPY FROM DATABASE previous TO draft")
                    else:
                        database.create_schema(connection)
                    change(connection)
                    connection.execute("CHECKPOINT draft")
                self._swap_in(draft)
            finally:
                _remove(*leftovers)

    def _swap_in(self, draft: Path) -> None:
        if self.path.exists():
            shutil.copymode(self.path, draft)
        # The draft holds the rows of any log that a shell left, and that log would block it.
        _remove(_beside(self.path, "wal"))
        for _ in range(50):
            with suppress(PermissionError):  # Windows cannot replace a file that is being read
                draft.replace(self.path)
                break
            time.sleep(0.1)
        else:
            raise DatabaseInUseError(f"{self.path} is in use by another program. Close it.")
        if os.name == "posix":  # the swap must reach the disk before the journal is removed
            folder = os.open(self.path.parent, os.O_RDONLY)
            os.fsync(folder)
            os.close(folder)

    def _journal_rows(self) -> Rows:
        rows: Rows = defaultdict(list)
        with self._journal.open("rb") as journal:
            for line in journal:
                with suppress(ValueError):  # a crash tore this line, so its rows are scored again
                    for entry in json.loads(line):
                        for table, added in entry.items():
                            rows[table] += added
        return rows


@contextmanager
def writing(db: str | Path | None) -> Iterator[Writer]:
    """The one writer of a database. With no `db` and no file, it starts from the shipped one."""
    path = database.path_to_read(db or database.DEFAULT_PATH)
    writer = Writer(path, seed=database.path_to_read(db))
    with database.reading(writer.current):
        pass  # refuse a file that is not ours before anything is written beside it
    lock = filelock.FileLock(_beside(path, "lock"), timeout=0)
    with _disk_errors(path):
        if path.exists() and not os.access(path, os.W_OK):
            raise NegprobeError(f"Cannot write to {path}: the file is read-only.")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except filelock.Timeout as error:
            raise DatabaseInUseError(
                f"{path} is in use by another negprobe run. Wait for it, or use another --db "
                "and merge afterwards."
            ) from error
    try:
        writer.fold()
        try:
            yield writer
        except DiskError:
            raise  # the journal waits for the next run
        except BaseException:
            with suppress(NegprobeError):  # the first error is the one to report
                writer.fold()
            raise
        writer.fold()
    finally:
        with suppress(OSError):  # Windows cannot remove it while it is held
            _remove(Path(lock.lock_file))
        lock.release()


def insert_missing(connection: Connection, table: str, source: str) -> int:
    """Insert the rows of the relation `source` whose key is new, and count them."""
    key = ", ".join(KEYS[table])
    [(added,)] = connection.execute(
        f"INSERT INTO {table} BY NAME SELECT DISTINCT ON ({key}) incoming.* "
        f"FROM {source} AS incoming ANTI JOIN {table} USING ({key}) ORDER BY {key}"
    ).fetchall()
    return int(added)


def insert_rows(connection: Connection, table: str, rows: list[Row]) -> None:
    if rows:
        connection.register("added_rows", pyarrow.Table.from_pylist(rows))
        insert_missing(connection, table, "added_rows")


def _insert_all(connection: Connection, rows: Rows) -> None:
    for table in KEYS:
        insert_rows(connection, table, rows[table])


@contextmanager
def _disk_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        duckdb.IOException,
        duckdb.FatalException,
        duckdb.TransactionException,
    ) as error:
        reason = getattr(error, "strerror", None) or str(error).rpartition(": ")[2].strip('".')
        raise DiskError(f"Cannot write to {path}: {reason}. The database is as it was.") from error


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f"{path.name}.{suffix}")


def _remove(*paths: Path) -> None:
    for path in paths:
        path.unlink(missing_ok=True)

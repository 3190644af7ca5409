"""Writing without ever leaving the database half-written, or shutting readers out.

Finished rows go to a journal. Now and then it is folded into a copy of the database, which
replaces the database in one step.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import filelock

from ..errors import DatabaseInUseError, DiskError, NegprobeError, Notify, quietly
from . import database, journal, migration
from .database import Connection
from .importing import import_definitions, import_results
from .records import KEYS, Rows

FOLD_EVERY_SECONDS = 30.0
_MAX_SHARE_OF_TIME_FOLDING = 0.01
# DuckDB 1.x clients cannot read the default storage format.
_STORAGE = "STORAGE_VERSION 'v1.2.0'"
_CHECKSUM = " UNION ALL ".join(
    f"SELECT bit_xor(hash({', '.join(key)})) FROM {table}" for table, key in KEYS.items()
)


class Writer:
    def __init__(self, path: Path, seed: Path, notify: Notify) -> None:
        self.path = path
        self.journal = journal.beside(path)
        self._seed, self._notify = seed, notify
        self._context: Rows = {}
        self._context_journalled = False
        self._next_fold = time.monotonic() + FOLD_EVERY_SECONDS
        self._file = database.identity(self.current)
        with database.reading(self.current) as connection:
            self._checksum = self._drafted = connection.execute(_CHECKSUM).fetchall()

    @property
    def current(self) -> Path:
        """The file that holds every row folded so far."""
        return self.path if self.path.exists() else self._seed

    def set_context(self, rows: Rows) -> None:
        """Set the rows that later ones refer to. They are stored along with the next append."""
        self._context, self._context_journalled = rows, False

    def append(self, rows: Rows) -> None:
        """Store `rows` durably: all of them or, after a crash, none."""
        with _disk_errors(self.path):
            journal.append(
                self.journal, [rows] if self._context_journalled else [self._context, rows]
            )
        self._context_journalled = True
        if time.monotonic() >= self._next_fold:
            with suppress(DatabaseInUseError):  # the journal keeps the rows until the next try
                self.fold()

    def fold(self) -> None:
        """Move the journal's rows into the database. Doing it twice does no harm."""

        if not self.journal.exists():
            if database.identity(self.current) != self._file:
                with database.reading(self.current) as connection:
                    self._check_rows(connection)
            return
        started = time.monotonic()
        try:
            self.rewrite(lambda connection: take_journal(connection, self.journal, self._notify))
        except DatabaseInUseError as error:
            raise DatabaseInUseError(
                f"{error} Finished work is kept in {self.journal.name}; the next run stores it."
            ) from error
        finally:
            pause = (time.monotonic() - started) / _MAX_SHARE_OF_TIME_FOLDING
            self._next_fold = time.monotonic() + max(FOLD_EVERY_SECONDS, pause)
        self.journal.unlink()
        self._context_journalled = False

    def rewrite(self, change: Callable[[Connection], None]) -> None:
        """Apply `change` to a copy of the database, in today's format, and swap the copy in."""
        draft = _beside(self.path, "new")
        leftovers = (draft, _beside(draft, "wal"))
        with _disk_errors(self.path), database.interruptible():
            try:
                _remove(*leftovers)
                with database.connect() as connection:
                    self._start_draft(connection, draft)
                    self._check_rows(connection)
                    change(connection)
                    self._drafted = connection.execute(_CHECKSUM).fetchall()
                    connection.execute("CHECKPOINT draft; USE memory; DETACH draft")
                    # The old file stays attached, which shuts other writers out until the swap.
                    if os.name != "posix":  # Windows cannot replace an open file
                        connection.execute("DETACH DATABASE IF EXISTS previous")
                    if database.identity(self.current) != self._file:
                        raise self._replaced()
                    self._swap_in(draft)
                self._checksum = self._drafted
            finally:
                _remove(*leftovers)

    def _start_draft(self, connection: Connection, draft: Path) -> None:
        connection.execute(f"ATTACH {database.literal(draft)} AS draft ({_STORAGE}); USE draft")
        self._file = database.identity(self.current)
        if not self.current.exists():
            migration.create_schema(connection)
            return
        version = database.attach(connection, self.current, "previous")
        connection.execute("COPY FROM DATABASE previous TO draft")
        if version < migration.FORMAT_VERSION:
            migration.migrate(connection, version)

    def _check_rows(self, connection: Connection) -> None:
        """Stop if another program has changed which rows the file holds.

        A change that leaves our rows alone, such as a new table of the user's, is allowed.
        """
        checksum = connection.execute(_CHECKSUM).fetchall()
        if checksum not in (self._checksum, self._drafted):  # Ctrl-C may come just after a swap
            raise self._replaced()
        self._checksum = checksum

    def _replaced(self) -> NegprobeError:
        return NegprobeError(
            f"{self.path} was replaced during this run, so it may lack rows that were scored. "
            "The same command scores whatever is missing."
        )

    def _swap_in(self, draft: Path) -> None:
        if self.path.exists():
            _copy_ownership(self.path, draft)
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


def take_journal(connection: Connection, path: Path, notify: Notify) -> None:
    """Add a journal's rows to the current catalog."""
    journal.attach(connection, path, "journal")
    import_definitions(connection, "journal", notify, is_newer=True)
    import_results(connection, "journal", notify)
    connection.execute("DETACH journal")


@contextmanager
def writing(db: str | Path | None, notify: Notify = quietly) -> Iterator[Writer]:
    """The one writer of a database. With no `db` and no file, it starts from the shipped one."""
    path, seed = database.path_to_read(db or database.DEFAULT_PATH), database.path_to_read(db)
    with database.reading(seed):
        pass  # refuse a file that is not ours before anything is written beside it
    with _sole_use(path):
        writer = Writer(path, seed, notify)
        if writer.journal.exists():
            writer.fold()
            notify(f"Stored the rows that an unfinished run left in {writer.journal}.")
        try:
            yield writer
        except DiskError:
            raise  # the journal waits for the next run
        except BaseException:
            with suppress(NegprobeError):  # the first error is the one to report
                writer.fold()
            raise
        writer.fold()


@contextmanager
def _sole_use(path: Path) -> Iterator[None]:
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
        if path.exists():  # find out now, and not after the first rows are scored
            _copy_ownership(path, Path(lock.lock_file))
        yield
    finally:
        with suppress(OSError):  # Windows cannot remove it while it is held
            _remove(Path(lock.lock_file))
        lock.release()


def _copy_ownership(original: Path, copy: Path) -> None:
    theirs, ours = original.stat(), copy.stat()
    try:
        if (theirs.st_uid, theirs.st_gid) != (ours.st_uid, ours.st_gid):
            os.chown(copy, theirs.st_uid, theirs.st_gid)
    except PermissionError as error:
        raise NegprobeError(
            f"{original} belongs to another user or group, and saving would make it yours. Use "
            "another --db, which its owner can merge."
        ) from error
    shutil.copymode(original, copy)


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

"""Finding a database, opening it to read, and refusing a file that is not one of ours."""

import shutil
import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory, gettempdir
from typing import TypeVar, cast

import duckdb
import pyarrow

from ..errors import DatabaseInUseError, NegprobeError
from ..study.reading.files import user_path
from . import migration
from .records import KEYS

Connection = duckdb.DuckDBPyConnection
Record = TypeVar("Record")
FileIdentity = tuple[str, int, int, int]

DEFAULT_PATH = Path("results.duckdb")
SHIPPED = Path(__file__).resolve().parents[2] / DEFAULT_PATH
# Starting an engine takes longer than most queries. An idle one holds no file.
_IDLE_ENGINES: SimpleQueue[Connection] = SimpleQueue()
_MIGRATING = threading.Lock()
_HEADER_BYTES = 3 * 4096
_IN_USE = ("lock on file", "used by another process", "file handle conflict", "already attached")


def path_to_read(db: str | Path | None) -> Path:
    """The file named, or else ./results.duckdb, or else the shipped results."""
    if db is not None:
        return user_path(db).resolve()
    return DEFAULT_PATH.resolve() if DEFAULT_PATH.exists() else SHIPPED


def existing(db: str | Path | None) -> Path:
    path = path_to_read(db)
    if not path.exists():
        raise NegprobeError(f"There is no database at {path}. `negprobe run MODEL` makes one.")
    return path


def identity(path: Path) -> FileIdentity:
    """A key for caches, which changes whenever the file is replaced or written."""
    if not path.exists():
        return str(path), 0, 0, 0
    status = path.stat()
    return str(path), status.st_ino, status.st_mtime_ns, status.st_size


def literal(text: object) -> str:
    """Quote text as an SQL string, for the few statements that take no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def connect() -> Connection:
    # Attaching from memory always sees the file as it is now; connecting by path may not.
    overflow = Path(gettempdir(), f"negprobe-{uuid.uuid4().hex}")  # made only if it is needed
    connection = duckdb.connect(
        config={"autoinstall_known_extensions": False, "temp_directory": str(overflow)}
    )
    connection.execute("SET enable_progress_bar = false")
    return connection


@contextmanager
def attached(connection: Connection, path: Path, alias: str) -> Iterator[str]:
    """The name of a catalog that shows the file in today's format, without changing it.

    A file that does not exist reads as an empty database.
    """
    if not path.exists():
        attach_empty(connection, alias)
    elif (version := attach(connection, path, alias)) < migration.FORMAT_VERSION:
        with _MIGRATING:
            folder = _migrated_copy(identity(path), version)
        connection.execute(f"DETACH {alias}")
        attach(connection, Path(folder.name, DEFAULT_PATH), alias)
    yield alias
    connection.execute(f"DETACH {alias}")


def attach_empty(connection: Connection, alias: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"ATTACH ':memory:' AS {alias}; USE {alias}")
        migration.create_schema(cursor)


@lru_cache(maxsize=4)
def _migrated_copy(file: FileIdentity, version: int) -> TemporaryDirectory[str]:
    """A folder with the file in today's format. It is deleted once nothing refers to it."""
    folder = TemporaryDirectory(prefix="negprobe-", ignore_cleanup_errors=True)
    copy = Path(folder.name, DEFAULT_PATH)
    for suffix in ("", ".wal"):  # a DuckDB shell may have left rows in its log
        if Path(file[0] + suffix).exists():
            shutil.copyfile(file[0] + suffix, f"{copy}{suffix}")
    with connect() as connection:
        connection.execute(f"ATTACH {literal(copy)} AS copy; USE copy")
        migration.migrate(connection, version, only_to_read=True)
    return folder


def attach(connection: Connection, path: Path, alias: str) -> int:
    """Attach one of our databases read-only and give its format, or say what it is instead."""
    try:
        size = path.stat().st_size
        connection.execute(f"ATTACH {literal(path)} AS {alias} (TYPE duckdb, READ_ONLY)")
        [(version,)] = connection.execute(
            f"SELECT max(format_version) FROM {alias}.negprobe"
        ).fetchall()
    except (duckdb.CatalogException, duckdb.BinderException) as error:
        raise _in_use(path, error) or NegprobeError(
            f"{path} is a DuckDB database, but not one of negprobe's."
        ) from error
    except (duckdb.Error, OSError) as error:
        raise _in_use(path, error) or _unreadable(path) from error
    # DuckDB notices a missing tail only on reading it. A run may have just swapped the file.
    [(used, block)] = connection.execute(
        "SELECT used_blocks, block_size FROM pragma_database_size() WHERE database_name = ?",
        [alias],
    ).fetchall()
    blocks, partial = divmod(max(size, path.stat().st_size) - _HEADER_BYTES, block)
    if partial or blocks < used:
        raise damaged(path)
    if not isinstance(version, int) or version < 1:
        raise damaged(path)
    if version > migration.FORMAT_VERSION:
        raise NegprobeError(
            f"{path} has format version {version}, which is newer than this negprobe's "
            f"({migration.FORMAT_VERSION}). Upgrade negprobe to open it."
        )
    return version


@contextmanager
def interruptible() -> Iterator[None]:
    """Raise KeyboardInterrupt for Ctrl-C during a query, which DuckDB reports as an error."""
    try:
        yield
    except (RuntimeError, duckdb.Error) as error:
        if isinstance(error, duckdb.InterruptException) or str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise


def damaged(path: Path) -> NegprobeError:
    return NegprobeError(f"{path} is damaged or truncated. Restore it from a copy.")


def _unreadable(path: Path) -> NegprobeError:
    # Closing a file drops this process's locks on it, so it is opened only after a failure.
    try:
        with path.open("rb") as file:
            is_duckdb = file.read(12)[8:] == b"DUCK"
    except OSError as error:
        return NegprobeError(f"Cannot read {path}: {error.strerror}.")
    return damaged(path) if is_duckdb else NegprobeError(f"{path} is not a DuckDB database.")


def _in_use(path: Path, error: Exception) -> DatabaseInUseError | None:
    if any(phrase in str(error) for phrase in _IN_USE):
        return DatabaseInUseError(
            f"{path} is in use by another program, such as a DuckDB shell. Close it and try again."
        )
    return None


@contextmanager
def reading(path: Path) -> Iterator[Connection]:
    """A brief, private connection."""
    try:
        engine = _IDLE_ENGINES.get_nowait()
    except Empty:
        engine = connect()
    try:
        with (
            interruptible(),
            attached(engine, path, "results") as catalog,
            engine.cursor() as connection,
        ):
            connection.execute(f"USE {catalog}; SET enable_progress_bar = false")
            yield connection
    except BaseException as error:
        engine.close()
        if isinstance(
            error, duckdb.IOException | duckdb.SerializationException | duckdb.CatalogException
        ):
            raise damaged(path) from error
        raise
    _IDLE_ENGINES.put(engine)


def fetch(
    connection: Connection, shape: type[Record], sql: str, parameters: object = ()
) -> list[Record]:
    """The query's rows, which have the columns of the TypedDict `shape`."""
    cursor = connection.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return [cast(Record, dict(zip(names, values, strict=True))) for values in cursor.fetchall()]


def insert_rows(connection: Connection, table: str, rows: Sequence[Mapping[str, object]]) -> None:
    """Add those of the rows that the table lacks. All of them stay in the view `added_rows`."""
    if rows:
        connection.register("added_rows", pyarrow.Table.from_pylist(list(rows)))
        insert_missing(connection, table, "added_rows")


def insert_missing(connection: Connection, table: str, relation: str) -> int:
    key = ", ".join(KEYS[table])
    [(inserted,)] = connection.execute(
        f"INSERT INTO {table} BY NAME SELECT DISTINCT ON ({key}) incoming.* "
        f"FROM {relation} AS incoming ANTI JOIN {table} USING ({key}) ORDER BY {key}"
    ).fetchall()
    return int(inserted)

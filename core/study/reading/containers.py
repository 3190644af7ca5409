"""Any file that holds a table, as sheets of rows: text, a workbook, JSON or Parquet.

A file is told by its first bytes, and never by its name. Nothing here knows what a column means.
"""

import csv
import io
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from ...errors import NegprobeError
from .files import MAX_LINES, Line, Source, decoded, lines_of, read_bytes

DELIMITERS = "\t;,"
MAX_UNPACKED_BYTES = 200_000_000
MAX_WORKBOOK_MEMORY = 600_000_000
MAX_CELLS = 10_000_000
_SEPARATOR_NOTE = re.compile(rf'"?sep=.[{DELIMITERS}" ]*', re.IGNORECASE)
_SPACES_AFTER_QUOTE = re.compile(rf'" +(?=[{DELIMITERS}]|$)')
_BETWEEN_JSON = re.compile(r"(?:\s++|(?:```|//|#).*+)*+")
_JSON = re.compile(_BETWEEN_JSON.pattern + r'(\[\s*["{\[\]\d]|\{\s*["}])')
_PRINT_WORKBOOK = """
import io, json, sys, python_calamine as calamine
book = calamine.load_workbook(io.BytesIO(sys.stdin.buffer.read()))
shown = [s.name for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible]
sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in shown}
print(json.dumps(sheets, default=str))
"""


class Cells(NamedTuple):
    """A row as its file holds it. The line's text shows which of the values are in quotes."""

    line: Line
    values: Sequence[object]
    section: str = ""
    follows_a_blank: bool = False


def read_sheets(
    path: Source, max_bytes: int, delimiter_of: Callable[[list[str]], str]
) -> dict[str, Iterator[Cells]]:
    """The rows of each of a workbook's sheets. Any other file is one sheet, with no name."""
    data = read_bytes(path, max_bytes)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return {name: _sheet(path, name, rows) for name, rows in _workbook(path, data).items()}
    if data.startswith(b"PAR1"):
        return {"": _parquet(path, data)}
    text = decoded(path, data)
    if _JSON.match(text):
        return {"": _json(path, text)}
    lines = (line for line in lines_of(path, text) if not _SEPARATOR_NOTE.fullmatch(line.text))
    top = list(islice(lines, 100))
    return {"": _delimited(chain(top, lines), delimiter_of([line.text[:5_000] for line in top]))}


def _delimited(lines: Iterator[Line], delimiter: str) -> Iterator[Cells]:
    taken: list[Line] = []

    def texts() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield _SPACES_AFTER_QUOTE.sub('"', line.text) + "\n"

    reader = csv.reader(texts(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        try:
            values = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if len(taken) > 1:
                raise taken[0].refusal("a quotation mark is not closed.") from error
            # In a cell such as `"No" is a ___`, the quotation marks belong to the text.
            values = taken[0].text.split(delimiter)
        yield Cells(taken[0], values)
        taken.clear()


def _workbook(path: Source, data: bytes) -> dict[str, list[list[object]]]:
    """Read a workbook in a process of its own, which is stopped if it takes too much memory.

    A few bytes can fill millions of cells, or put one value in a sheet's farthest corner.
    """
    import psutil

    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_size(path, unpacked=sum(part.file_size for part in archive.infolist()))
    command, pipe = [sys.executable, "-P", "-c", _PRINT_WORKBOOK], subprocess.PIPE
    with (
        open(str(path), "rb") as file,  # noqa: PTH123
        subprocess.Popen(command, stdin=file, stdout=pipe, stderr=pipe) as reader,
    ):
        while True:
            with suppress(subprocess.TimeoutExpired):
                printed, errors = reader.communicate(timeout=0.02)
                break
            with suppress(psutil.Error):
                if psutil.Process(reader.pid).memory_info().rss > MAX_WORKBOOK_MEMORY:
                    reader.kill()
                    raise _too_large(path, f"{MAX_WORKBOOK_MEMORY // 10**6} MB of memory")
    if reader.returncode:
        reason = errors.decode(errors="replace").strip().splitlines() or ["it ran out of memory"]
        raise NegprobeError(
            f"{path} cannot be read as a workbook: {reason[-1].split('Error: ')[-1]}. Save it as "
            "an .xlsx, .ods or CSV file."
        )
    sheets: dict[str, list[list[object]]] = json.loads(printed)
    _check_size(path, rows=sum(map(len, sheets.values())))
    return sheets


def _sheet(path: Source, name: str, rows: list[list[object]]) -> Iterator[Cells]:
    for number, values in enumerate(rows, start=1):
        yield Cells(Line(path, number, unit=f"sheet '{name}', row"), values)


def _parquet(path: Source, data: bytes) -> Iterator[Cells]:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        about = file.metadata
        unpacked = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
        _check_size(path, about.num_rows, about.num_rows * about.num_columns, unpacked)
        # A value that repeats is stored once, so the rows are unpacked only a few at a time.
        rows = (list(row.values()) for batch in file.iter_batches(64) for row in batch.to_pylist())
        yield from _records(path, file.schema_arrow.names, rows)
    except (pyarrow.ArrowException, OSError) as error:
        raise NegprobeError(f"{path} cannot be read as Parquet: {error}") from error


def _json(path: Source, text: str) -> Iterator[Cells]:
    import pandas as pd

    _check_size(path, text.count("{"), text.count(","))
    try:
        content = _table_in(list(_json_values(text)))
        if isinstance(content, list):
            keys = {key for record in content if isinstance(record, dict) for key in record}
            _check_size(path, len(content), len(content) * len(keys))
        frame = pd.DataFrame(content, dtype=object)
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise NegprobeError(f"{path} is not a table in JSON or JSON lines: {error}.") from error
    header = [] if isinstance(frame.columns, pd.RangeIndex) else list(frame.columns)
    return _records(path, header, frame.itertuples(index=False, name=None))


def _json_values(text: str) -> Iterator[Any]:
    """The one value of a JSON file, or each of those of JSON lines."""
    decoder, position = json.JSONDecoder(parse_int=str, strict=False), 0
    while (gap := _BETWEEN_JSON.match(text, position)) and gap.end() < len(text):
        value, position = decoder.raw_decode(text, gap.end())
        yield value


def _table_in(values: list[Any]) -> list[Any] | dict[str, Any]:
    """A list of rows, perhaps from under a key such as "items"; or else columns by name."""
    [first, *others] = values
    if others or isinstance(first, list):
        return values if others else first
    if all(isinstance(part, list | dict) for part in first.values()):
        values = first
    lists = [part for part in first.values() if isinstance(part, list) and part]
    return lists[0] if len(lists) == 1 and isinstance(lists[0][0], dict) else values


def _records(path: Source, header: list[str], rows: Iterable[Sequence[object]]) -> Iterator[Cells]:
    for number, values in enumerate(chain([header], rows)):
        text = " ".join(f'"{value}"' for value in values if isinstance(value, str))
        yield Cells(Line(path, max(number, 1), text, "record"), values)


def _check_size(path: Source, rows: int = 0, cells: int = 0, unpacked: int = 0) -> None:
    if unpacked > MAX_UNPACKED_BYTES:
        raise _too_large(path, f"{MAX_UNPACKED_BYTES // 10**6} MB")
    if rows > MAX_LINES or cells > MAX_CELLS:
        raise _too_large(path, f"{MAX_LINES:,} rows or {MAX_CELLS:,} cells")


def _too_large(path: Source, limit: str) -> NegprobeError:
    return NegprobeError(
        f"{path} unpacks to more than the limit of {limit}. Copy the table that you need to a "
        "new file."
    )

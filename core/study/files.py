"""Reading the text files and tables that users supply."""

import csv
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from ..errors import NegprobeError, Notify, quietly
from ..text import plain_characters, tidy

DATA = Path(__file__).parents[1] / "data"
MAX_FILE_BYTES = 5_000_000
DELIMITERS = "\t;,"
_MOST_TITLE_LINES = 50

Columns = Mapping[str, Collection[str]]
"""Each column's name, and the headers that people give it."""


@dataclass(frozen=True)
class Line:
    path: Path
    number: int
    cells: dict[str, str]

    def refusal(self, reason: str) -> NegprobeError:
        return NegprobeError(f"{self.path}, line {self.number}: {reason}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except NegprobeError as error:
            raise self.refusal(str(error)) from error


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    try:
        if path.stat().st_size > max_bytes:
            raise NegprobeError(f"{path} is larger than the limit of {max_bytes // 10**6:,} MB.")
        data = path.read_bytes()
    except OSError as error:
        raise NegprobeError(f"Cannot read {path}: {error.strerror}.") from error
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    if match is None or re.search("[\x00-\x08\x0e-\x19\x1b]", str(match)):
        raise NegprobeError(f"{path} is not a text file. Save it as plain text or CSV, in UTF-8.")
    # Beside straight quotes, curly ones are part of a quoted value, and are straightened later.
    lines = str(match).splitlines()
    return "\n".join(
        line.replace("\u00a0", " ") if '"' in line else plain_characters(line) for line in lines
    )


def user_path(path: str | Path) -> Path:
    # Unlike Path.expanduser, this leaves "~results" alone when there is no such user.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_folder(name: str | Path) -> bool:
    # Unlike Path.is_dir, this takes any name, however long.
    return os.path.isdir(user_path(name))  # noqa: PTH112


def read_table(
    path: Path,
    columns: Columns,
    *,
    plain_list: bool = False,
    notify: Notify = quietly,
) -> list[Line]:
    """The rows under the header that names the first of `columns`.

    With `plain_list`, a file without that header is read as one entry a line.
    """
    lines = [
        (number, line)
        for number, line in enumerate(read_text(path).split("\n"), start=1)
        if line.strip(DELIMITERS + '" ') and not line.lstrip().startswith(("#", "```"))
    ]
    main = next(iter(columns))
    headers = {
        index: found
        for index, entry in enumerate(lines[:_MOST_TITLE_LINES])
        if (found := _as_header(path, *entry, columns))
    }
    if not headers:
        if not plain_list or (lines and _header(lines[0][1], columns)):
            raise NegprobeError(f"{path}, line 1: found no header with a '{main}' column.")
        return [
            _row(path, n, line.strip(), _commonest_delimiter(line), [main]) for n, line in lines
        ]
    # A title such as "Professions" looks like a header too, but the real one has more columns.
    start = max(headers, key=lambda index: sum(map(bool, headers[index][1])))
    delimiter, header = headers[start]
    if start:
        notify(f"{path}: read line {lines[start][0]} as the header, and skipped what is above it.")
    body = [entry for at, entry in enumerate(lines) if at > start and at not in headers]
    if len(header) > 1:
        return [_row(path, number, line, delimiter, header) for number, line in body]
    # In one column, a comma is part of a template, but in a list it suggests a second column.
    return [
        _row(path, number, line.strip(), _commonest_delimiter(line) if plain_list else "\t", header)
        for number, line in body
    ]


def _commonest_delimiter(line: str) -> str:
    return max(DELIMITERS, key=line.strip().count)


def _as_header(
    path: Path, number: int, line: str, columns: Columns
) -> tuple[str, list[str]] | None:
    """The line's delimiter and column names, if one of them is the main column."""
    for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
        header = [_header(cell, columns) for cell in _cells(path, number, line, delimiter)]
        if next(iter(columns)) in header:
            return delimiter, header
    return None


def _header(cell: str, columns: Columns) -> str:
    key = re.sub("[^a-z]", "", cell.lower())
    return next((name for name, keys in columns.items() if key in keys), "")


def _cells(path: Path, number: int, line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise Line(path, number, {}).refusal(f"cannot be read as a table row ({error}).") from error
    return [tidy(cell) for cell in cells]


def _row(path: Path, number: int, line: str, delimiter: str, header: list[str]) -> Line:
    cells = _cells(path, number, line, delimiter)
    row = Line(
        path, number, {name: cell for name, cell in zip(header, cells, strict=False) if name}
    )
    named = [name for name in header if name]
    if line.count('"') % 2:
        raise row.refusal("a quotation mark is not closed on this line.")
    if len(set(named)) < len(named):
        raise row.refusal(f"the header has more than one '{max(named, key=named.count)}' column.")
    if any(cells[len(header) :]):
        raise row.refusal(
            f"found {len(cells)} columns where {len(header)} should be. Put a header such as "
            f"'{named[0]}' above a table, and quotes around an entry that contains {delimiter!r}."
        )
    return row

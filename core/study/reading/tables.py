"""Users' lists and tables. There is one header, and every other line is used or reported."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ...errors import NegprobeError, Notify
from ...text import tidy
from .files import MAX_FILE_BYTES, Line, Source, read_text, refuse_json, report

DELIMITERS = "\t;,"
_MOST_TITLE_LINES = 50
# A pasted block's fence, and Excel's note of the delimiter.
_NO_CONTENT = re.compile(rf'[{DELIMITERS}" ]*|\s*```.*|"?sep=.[{DELIMITERS}" ]*', re.IGNORECASE)
_BULLET = re.compile(r"^(\d+[.)]|[-*•·–])\s+")
_UNNAMED = ("x", "0")
"""What R and pandas write above a bare list."""


@dataclass(frozen=True)
class Columns:
    headers: Mapping[str, str]
    """Each column, with a pattern for its header in lower case, without spaces or punctuation."""
    needed: tuple[str, ...]
    """A header has one of these."""
    is_list: bool = False
    """It may then have no header, and is one entry a line."""
    values: Mapping[str, str] = field(default_factory=dict)
    """Columns that are also known by what every cell in them says."""

    def named(self, cell: str) -> str:
        key = re.sub(r"[\W_]", "", cell.lower())
        return next((name for name, keys in self.headers.items() if re.fullmatch(keys, key)), "")


class _Text(NamedTuple):
    line: Line
    text: str

    @property
    def delimiter(self) -> str:
        return max(DELIMITERS, key=self.text.strip().count)

    def cells(self, delimiter: str) -> list[str]:
        try:
            return list(
                map(tidy, next(csv.reader([self.text], delimiter=delimiter, skipinitialspace=True)))
            )
        except csv.Error as error:
            raise self.line.refusal(f"cannot be read as a table row ({error}).") from error


class _Header(NamedTuple):
    at: int
    delimiter: str
    names: list[str]


def read_table(
    path: Source, columns: Columns, notify: Notify, max_bytes: int = MAX_FILE_BYTES
) -> list[Line]:
    text = read_text(path, max_bytes)
    refuse_json(path, text)
    every = [_Text(Line(path, n, {}), line) for n, line in enumerate(text.split("\n"), start=1)]
    lines: list[_Text] = []
    comments = []
    for one in every:
        if one.text.lstrip().startswith("#") and not (
            not lines and _header(0, one, columns).names[1:]
        ):
            comments.append((one.line, f"skipped the comment '{one.text[:40]}'."))
        elif not _NO_CONTENT.fullmatch(one.text):
            lines.append(one)
    report(notify, comments)
    header = _find_header(path, lines, columns)
    if header.at > 0:
        notify(
            f"{path}: read line {lines[header.at].line.number} as the header, and skipped what is "
            "above it."
        )
    body, repeats = [], []
    for one in lines[header.at + 1 :]:
        cells = _cells(one, header, columns)
        if (header.at >= 0 and cells == lines[header.at].cells(header.delimiter)) or (
            len(cells) == 1 and columns.named(cells[0]) == header.names[0] in columns.needed
        ):
            repeats.append((one.line, f"skipped '{one.text[:40]}', which repeats the header."))
        else:
            body.append((one, cells))
    report(notify, repeats)
    names = _with_columns_known_by_value(header.names, [cells for _, cells in body], columns)
    return [_row(one, cells, names) for one, cells in body]


def _find_header(path: Source, lines: list[_Text], columns: Columns) -> _Header:
    headers = [_header(at, one, columns) for at, one in enumerate(lines[:_MOST_TITLE_LINES])]
    # A title such as "Professions", or a row labelled "Text", has fewer known columns.
    best = max(headers, key=lambda h: (sum(map(bool, h.names)), len(h.names)), default=None)
    if best and best.names:
        named = list(filter(None, best.names))
        if len(set(named)) < len(named):
            raise lines[best.at].line.refusal(
                f"the header has more than one '{max(named, key=named.count)}' column."
            )
        return best
    if not columns.is_list or (lines and columns.named(lines[0].text)):
        raise NegprobeError(f"{path}, line 1: no header names the column '{columns.needed[0]}'.")
    return _Header(-1, "", [columns.needed[0]])


def _header(at: int, one: _Text, columns: Columns) -> _Header:
    """With no names, if this line cannot be the header."""
    for delimiter in sorted(DELIMITERS, key=one.text.count, reverse=True):
        cells = one.cells(delimiter)
        names = list(map(columns.named, cells))
        if columns.is_list and not at and "".join(cells) in _UNNAMED:
            names = [cell and columns.needed[0] for cell in cells]
        if set(names) & set(columns.needed):
            return _Header(at, delimiter, names)
    return _Header(at, "", [])


def _cells(one: _Text, header: _Header, columns: Columns) -> list[str]:
    if len(header.names) > 1:
        return one.cells(header.delimiter)
    # In one column, a comma is part of a template, but in a list it suggests a second column.
    bare = one._replace(text=_BULLET.sub("", one.text.strip()))
    return bare.cells(bare.delimiter if columns.is_list else "\t")


def _with_columns_known_by_value(
    names: list[str], rows: list[list[str]], columns: Columns
) -> list[str]:
    widened = names + [""] * (max(map(len, rows), default=0) - len(names))
    for column, pattern in columns.values.items():
        for at, name in enumerate(widened):
            said = [cells[at] for cells in rows if any(cells[at : at + 1])]
            if (
                not name
                and column not in widened
                and said
                and all(re.fullmatch(pattern, cell.lower()) for cell in said)
            ):
                widened[at], names = column, widened
    return names


def _row(one: _Text, cells: list[str], names: list[str]) -> Line:
    if one.text.count('"') % 2:
        raise one.line.refusal("a quotation mark is not closed on this line.")
    if any(cells[len(names) :]):
        raise one.line.refusal(
            f"found {len(cells)} columns where {len(names)} should be. Put a header such as "
            f"'{next(filter(None, names))}' above a table, and quotes around an entry that "
            f"contains {one.delimiter!r}."
        )
    return Line(
        one.line.path, one.line.number, {n: c for n, c in zip(names, cells, strict=False) if n}
    )

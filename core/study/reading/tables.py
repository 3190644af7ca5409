"""Reading the rows of a list or table.

The header is the line that names the most columns. Whatever is left out (lines above the header,
comments, and columns that are not used) is named in a notice. Rows are read one at a time, so
that a caller can stop at its limit.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from ...errors import NegprobeError, Notify
from ...text import listed, tidy
from .columns import Columns, header_key
from .files import Line, Source, not_text, report, report_skipped

DELIMITERS = "\t;,"
_LINES_SEARCHED = 50
"""How many lines are searched for the header, and used to tell what a column holds."""
_MOST_LINES_IN_A_ROW = 20
# An empty row, or Excel's note of the delimiter.
_NO_CONTENT = re.compile(rf'[{DELIMITERS}"\s]*|"?sep=.[{DELIMITERS}" ]*', re.IGNORECASE)
_JSON = re.compile(r'\s*(\[\s*(["{\[\]\d]|$)|\{\s*(["}]|$))')
_BULLET = re.compile(r"^(\d+[.)]|[-*•·–])\s+")
_ROW_NUMBER_HEADER = re.compile(rf"\s*#[{DELIMITERS}]")
_SPACES_AFTER_QUOTE = re.compile(rf'" +(?=[{DELIMITERS}]|$)')
_SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!")
# How R, pandas, spreadsheets and databases write a cell that has no value.
_MISSING_VALUES = ("NA", "N/A", "n/a", "NaN", "<NA>", "NULL", *_SPREADSHEET_ERRORS)


class _Header(NamedTuple):
    position: int
    """Its index among the lines that were searched, or -1 for a list with no header."""
    delimiter: str
    words: list[str]
    columns: list[str]
    """The column that each word names, or "" for one that is not used."""


def read_table(
    path: Source, lines: Iterable[Line], columns: Columns, notify: Notify
) -> Iterator[Line]:
    """Give each row under the header, with its cells by column. `lines` are those of `path`."""
    records = _records(lines, notify)
    top = list(islice(records, _LINES_SEARCHED))
    if top and _JSON.match(top[0].text):
        raise not_text(path, "it looks like JSON")
    header = _find_header(path, top, columns, notify)
    up_to_header, first_rows = top[: header.position + 1], top[header.position + 1 :]
    header = _checked_by_content(header, first_rows, columns)
    _report_unused_columns(path, header, first_rows, columns, notify)
    for line in up_to_header:
        cells = list(filter(None, _split(line, _likeliest_delimiter(line))))
        if len(cells) == 1 and columns.is_section_heading(cells[0]):
            yield line.with_cells({columns.required[0]: cells[0]})
    yield from _rows(chain(first_rows, records), header, columns, notify)


def _records(lines: Iterable[Line], notify: Notify) -> Iterator[Line]:
    """Drop empty lines and comments, and join the lines of a quoted cell that has line breaks."""
    lines = iter(lines)
    comments, joined = [], []
    for line in lines:
        if _is_comment(line) and not _ROW_NUMBER_HEADER.match(line.text):
            comments.append((line, line.text))
        elif line.text.count('"') % 2:
            joined.append((line, "read the line breaks in a quoted cell as spaces."))
            yield _joined(line, lines)
        elif not _NO_CONTENT.fullmatch(line.text):
            yield line
    report_skipped(notify, comments, "A line that starts with # is a comment.")
    report(notify, joined)


def _is_comment(line: Line) -> bool:
    text = line.text.lstrip()
    return text.startswith("#") and not text.startswith(_SPREADSHEET_ERRORS)


def _joined(first: Line, following: Iterator[Line]) -> Line:
    """Continue a line that has an open quotation mark, up to the line that closes it."""
    text = first.text
    for line in islice(following, _MOST_LINES_IN_A_ROW):
        text += f"\n{line.text}"
        if text.count('"') % 2 == 0:
            if any(_parsed(text, delimiter) for delimiter in DELIMITERS):
                return Line(first.path, first.number, text)
            break
    raise first.refusal("a quotation mark is not closed.")


def _parsed(text: str, delimiter: str) -> list[str] | None:
    """The cells of one CSV row, or None if its quotation marks are not used as CSV uses them."""
    text = _SPACES_AFTER_QUOTE.sub('"', text)
    try:
        return next(csv.reader([text], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return None


def _split(line: Line, delimiter: str) -> list[str]:
    # In a cell such as `"No" is a ___`, the quotation marks belong to the text.
    cells = _parsed(line.text, delimiter) if '"' in line.text else None
    return list(map(tidy, cells or line.text.split(delimiter)))


def _likeliest_delimiter(line: Line) -> str:
    unquoted = re.sub(r'"[^"]*"', '""', line.text.strip())
    return max(DELIMITERS, key=unquoted.count)


def _find_header(path: Source, top: list[Line], columns: Columns, notify: Notify) -> _Header:
    candidates = []
    for position, line in enumerate(top):
        for delimiter in sorted(DELIMITERS, key=line.text.count, reverse=True):
            words = _split(line, delimiter)
            named = columns.columns_named(words)
            if set(named) & set(columns.required):
                candidates.append(_Header(position, delimiter, words, named))
    if not candidates:
        return _header_of_a_bare_list(path, top, columns, notify)
    # A title such as "Professions" names fewer columns than the header, or has fewer cells.
    header = max(candidates, key=lambda h: (sum(map(bool, h.columns)), sum(map(bool, h.words))))
    line = top[header.position]
    for column in filter(None, header.columns):
        if header.columns.count(column) > 1:
            raise line.refusal(f"the header has more than one '{column}' column.")
    report_skipped(
        notify,
        [(above, above.text) for above in top[: header.position]],
        f"Line {line.number} is the header, and only what is below it is used.",
        most=_LINES_SEARCHED,
    )
    return header


def _header_of_a_bare_list(
    path: Source, top: list[Line], columns: Columns, notify: Notify
) -> _Header:
    column = columns.required[0]
    no_header = NegprobeError(f"{path}, line 1: no header names the column '{column}'.")
    if not columns.is_list:
        raise no_header
    if top:
        delimiter = _likeliest_delimiter(top[0])
        words = _split(top[0], delimiter)
        if any(map(columns.column_named, words)):
            raise no_header
        if header_key("".join(words)) in columns.first_line_headers:
            notify(top[0].message(f"read '{''.join(words)}' as the header."))
            return _Header(0, delimiter, words, [column if word else "" for word in words])
    return _Header(-1, "", [], [column])


def _cells(line: Line, header: _Header, columns: Columns) -> list[str]:
    if len(header.words) > 1:
        return _split(line, header.delimiter)
    # In one column, a comma is part of a template, but in a list it starts a second column.
    bare = Line(line.path, line.number, _BULLET.sub("", line.text.strip()))
    return _split(bare, _likeliest_delimiter(bare) if columns.is_list else "\t")


def _filled_cells(lines: list[Line], header: _Header, columns: Columns) -> dict[int, list[str]]:
    """The cells of these rows that hold a value, by their column's position."""
    found: dict[int, list[str]] = {}
    for line in lines:
        for position, cell in enumerate(_cells(line, header, columns)):
            if cell and cell not in _MISSING_VALUES:
                found.setdefault(position, []).append(cell)
    return found


def _checked_by_content(header: _Header, first_rows: list[Line], columns: Columns) -> _Header:
    """Let the first rows show what a column is, where its header word does not."""
    named = header.columns.copy()
    filled = _filled_cells(first_rows, header, columns)
    for position, cells in sorted(filled.items()):
        column = columns.by_content(named[position] if position < len(named) else "", cells)
        if column and column not in named:
            # As in `Mary,F,7065` with no header: the rows are a table after all.
            named += [""] * (max(filled) + 1 - len(named))
            named[position] = column
        elif not column and position < len(named):
            named[position] = ""
    return header._replace(columns=named)


def _report_unused_columns(
    path: Source, header: _Header, first_rows: list[Line], columns: Columns, notify: Notify
) -> None:
    filled = _filled_cells(first_rows, header, columns)
    words = dict(enumerate(header.words))
    unused = [
        f"'{words[position][:40]}'" if words.get(position) else f"number {position + 1}"
        for position, column in enumerate(header.columns)
        if not column and (words.get(position) or position in filled)
    ]
    if unused:
        usable = [known[0] for known in columns.headers.values()]
        noun = "column" if len(unused) == 1 else "columns"
        notify(
            f"{path}: left out the {noun} {listed(unused, 20)}. "
            f"This kind of file can have {listed(usable, len(usable))}."
        )


def _rows(
    lines: Iterable[Line], header: _Header, columns: Columns, notify: Notify
) -> Iterator[Line]:
    comments, repeated_headers, missing = [], [], []
    for line in lines:
        if _is_comment(line):
            comments.append((line, line.text))
            continue
        cells = _cells_by_column(line, header, columns)
        if _repeats_the_header(cells, columns):
            repeated_headers.append((line, line.text))
            continue
        for column, cell in cells.items():
            # NA is also somebody's name.
            if cell in _MISSING_VALUES and not (column == "name" and cell.isalpha()):
                missing.append((line, f"read '{cell}' as an empty cell."))
                cells[column] = ""
        yield line.with_cells(cells)
    report_skipped(notify, comments, "A line that starts with # is a comment.")
    report_skipped(notify, repeated_headers, "It repeats the header.")
    report(notify, missing)


def _cells_by_column(line: Line, header: _Header, columns: Columns) -> dict[str, str]:
    cells, width = _cells(line, header, columns), len(header.columns)
    if any(cells[width:]):
        raise line.refusal(
            f"found {len(cells)} columns where {width} should be. Put a header such as "
            f"'{columns.required[0]}' above a table, and quotes around an entry that contains "
            f"{_likeliest_delimiter(line)!r}."
        )
    cells += [""] * (width - len(cells))
    return {column: cell for column, cell in zip(header.columns, cells, strict=False) if column}


def _repeats_the_header(cells: dict[str, str], columns: Columns) -> bool:
    return any(
        columns.column_named(cells[column]) == column
        and not columns.is_section_heading(cells[column])
        for column in columns.required
        if column in cells
    )

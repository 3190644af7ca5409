"""The one reader of lists and tables, which gives each row's values by column.

Whatever it leaves out (rows above the header, comments, unused columns) is named in a notice.
Rows are read one at a time, so that a caller can stop at its limit.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ...errors import NegprobeError, Notify
from ...text import listed
from . import cells
from .columns import Column, Headings, Table, heading_key
from .containers import Cells, read_sheets
from .files import MAX_FILE_BYTES, Line, Source, quoted, report, report_skipped
from .headers import Header, delimiter_of, filled, find_header, plain_list

_TOP_ROWS = 50
_SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!")
# How R, pandas, spreadsheets and databases write a cell that has no value.
_NO_VALUE = ("NA", "N/A", "n/a", "NaN", "<NA>", "NULL", *_SPREADSHEET_ERRORS)


class Row(NamedTuple):
    line: Line
    cells: dict[str, str]
    """A value for each column that the file has, which is "" if the cell is empty."""
    section: str

    def needed(self, column: str) -> str:
        if value := self.cells.get(column):
            return value
        raise self.line.refusal(f"the column '{column}' is empty.")


def read_table(
    path: Source,
    tables: Sequence[Table],
    notify: Notify,
    headings: Headings | None = None,
    max_bytes: int = MAX_FILE_BYTES,
) -> Iterator[Row]:
    """Give the rows of a file that has the layout of one of `tables`. It must have some."""
    headings = headings or {}
    sheets = read_sheets(path, max_bytes, lambda lines: delimiter_of(lines, tables, headings))
    rests = {name: _with_content(rows, tables[0], notify) for name, rows in sheets.items()}
    tops = {name: top for name, rows in rests.items() if (top := list(islice(rows, _TOP_ROWS)))}
    found = {name: h for name, top in tops.items() if (h := find_header(top, tables, headings))}
    if not tops:
        raise NegprobeError(f"{path} is empty.")
    if len(found) > 1 or (not found and len(tops) > 1 and tables[0].is_list):
        raise NegprobeError(
            f"{path} has the sheets {quoted(list(found or tops), 20)}. Keep the heading "
            f"'{tables[0].required[0].name}' on just the one to be read."
        )
    name = next(iter(found), None) or max(tops, key=lambda name: len(filled(tops[name][-1])))
    top = tops[name] if found or not tables[0].is_list else _entries(tops[name], notify)
    header = found.get(name) or plain_list(top, tables, headings)
    above = [(row.line, ", ".join(filled(row))) for row in top[: max(header.row, 0)]]
    report_skipped(notify, above, "Only what is below the header is used.", most=_TOP_ROWS)
    if not (below := top[header.row + 1 :] + list(islice(rests[name], 1))):
        raise top[-1].line.refusal("there is nothing below the header.")
    _report_unused_columns(path, header, below, notify)
    yield from _typed(chain(below, rests[name]), header, notify)


def _with_content(rows: Iterable[Cells], table: Table, notify: Notify) -> Iterator[Cells]:
    """Drop empty rows, comments and the headings of sections, which the rows below then carry."""
    comments, section, follows_a_blank = [], "", False
    for row in rows:
        if not (texts := filled(row)):
            follows_a_blank = True
            continue
        if _is_comment(row.line, texts):
            comments.append((row.line, row.line.text or ", ".join(texts)))
        elif table.section and len(texts) == 1 and (heading := table.section(texts[0])):
            section = heading
        else:
            yield Cells(row.line, row.values, section, follows_a_blank)
        follows_a_blank = False
    report_skipped(notify, comments, "A line that starts with # is a comment.")


def _is_comment(line: Line, texts: list[str]) -> bool:
    is_an_id = len(texts) > 1 and re.fullmatch(r"#(\S*\d\S*)?", texts[0][:100])
    is_a_value = is_an_id or texts[0] in _SPREADSHEET_ERRORS or line.text.startswith('"')
    return texts[0].startswith("#") and not is_a_value


def _entries(top: list[Cells], notify: Notify) -> list[Cells]:
    """The first rows of a list with no header, which may have a title or be on one line."""
    first, *others = top
    if not others:
        is_a_row = any(cells.fits(cells.gender, text) for text in filled(first))
        return top if is_a_row else [first._replace(values=[text]) for text in filled(first)]
    title, *entries = (filled(row)[0] for row in top)
    longest = max(len(entry.split()) for entry in entries)
    is_wordy = title[0].isupper() and len(title.split()) >= longest + 2
    blanks = [row.follows_a_blank for row in others[:2]]
    if is_wordy and blanks[0]:
        report_skipped(notify, [(first.line, title)], "It is a title.")
        return others
    if is_wordy or blanks == [True, False]:
        raise first.line.refusal(
            f"{quoted([title], 1)} may be a title. If so, start it with #. If it is an entry, put "
            "a header above it."
        )
    return top


def _report_unused_columns(path: Source, header: Header, rows: list[Cells], notify: Notify) -> None:
    unused = [
        word or f"number {position + 1}"
        for position, word in enumerate(header.words)
        if position not in header.positions.values()
        and any(cells.shown(value) for row in rows for value in row.values[position : position + 1])
    ]
    lacking = [column.name for column in header.table.columns if column not in header.positions]
    if unused:
        advice = f" --column OURS=THEIRS can map {listed(lacking, 20)}." if lacking else ""
        notify(
            f"{path}: left out the column{'s' * (len(unused) > 1)} {quoted(unused, 20)}.{advice}"
        )


def _typed(rows: Iterable[Cells], header: Header, notify: Notify) -> Iterator[Row]:
    changed: list[tuple[Line, str]] = []
    repeated_headers = []
    spellings: dict[tuple[str, str], str] = {}

    def value_of(column: Column, cell: object, line: Line) -> str:
        written = cells.shown(cell)
        # NA is also somebody's name, and whatever is in quotes is text.
        is_a_name = column.name == "name" and written.isalpha()
        if written in _NO_VALUE and not is_a_name and f'"{written}"' not in line.text:
            changed.append((line, f"read '{written}' as an empty cell."))
            return ""
        try:
            value = column.type(cell) if written else ""
        except NegprobeError as error:
            raise line.refusal(f"{column.name}: {error}") from error
        if column.type is not cells.label:
            return value
        first = spellings.setdefault((column.name, cells.folded(value)), value)
        if first != value:
            changed.append((line, f"read the {column.name} '{value}' as '{first}'."))
        return first

    for row in rows:
        values, width = header.values_of(row), max(len(header.words), len(header.positions))
        if any(map(cells.shown, values[width:])):
            raise row.line.refusal(
                f"found {len(values)} columns where {width} should be. Put quotes around a cell "
                "that has a comma or a semicolon."
            )
        own = {c: values[n] if n < len(values) else None for c, n in header.positions.items()}
        if _is_a_header(own, header):
            repeated_headers.append((row.line, ", ".join(filled(row))))
        else:
            typed = {column.name: value_of(column, own[column], row.line) for column in own}
            yield Row(row.line, typed, row.section)
    report_skipped(notify, repeated_headers, "It repeats the header.")
    report(notify, changed)


def _is_a_header(values: dict[Column, object], header: Header) -> bool:
    column = header.table.required[0]
    heading = header.words[header.positions[column]] if header.words else column.name
    return heading_key(cells.shown(values[column])) == heading_key(heading)

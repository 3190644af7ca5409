"""Finding which of a file's first rows is its header, and where each column is."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...errors import NegprobeError
from . import cells
from .columns import GENDER, Column, Headings, Table, heading_key
from .containers import DELIMITERS, Cells
from .files import quoted

_MOST_COLUMNS = 1_000
_NUMBERING = re.compile(rf"{cells.BULLET}|[\d.,%]+")


class Header(NamedTuple):
    table: Table
    row: int
    """Its index among the rows that were searched, or -1 for a list that has no header."""
    words: list[str]
    positions: dict[Column, int]

    def values_of(self, row: Cells) -> Sequence[object]:
        """A row's values. In a plain list, numbers and empty cells take no position."""
        if len(self.words) > 1 or not self.table.is_list:
            return row.values
        return [text for text in filled(row) if not _NUMBERING.fullmatch(text)] or filled(row)


def words_of(row: Cells) -> list[str]:
    return list(map(cells.shown, row.values[:_MOST_COLUMNS]))


def filled(row: Cells) -> list[str]:
    return list(filter(None, words_of(row)))


def delimiter_of(lines: list[str], tables: Sequence[Table], headings: Headings) -> str:
    """The delimiter with which a line names the most columns, or else the commonest one."""

    def fit(delimiter: str) -> tuple[int, int]:
        rows = [list(map(heading_key, line.split(delimiter))) for line in lines]
        named = max(
            (len(found) for keys in rows for _, found in _fits(keys, tables, headings)), default=0
        )
        # Under the one heading `template`, a comma is part of the text.
        may_split = tables[0].is_list or not named
        return named, may_split * sum(len(keys) > 1 for keys in rows)

    return max(DELIMITERS, key=fit)


def _fits(
    keys: list[str], tables: Sequence[Table], headings: Headings
) -> Iterator[tuple[Table, dict[Column, int]]]:
    for table in tables:
        positions = table.positions(keys, headings)
        if all(column in positions for column in table.required):
            yield table, positions


def find_header(top: list[Cells], tables: Sequence[Table], headings: Headings) -> Header | None:
    """The row that names the most columns. A title such as "Professions" names fewer."""
    candidates = [
        Header(table, number, words, positions)
        for number, words in enumerate(map(words_of, top))
        for table, positions in _fits(list(map(heading_key, words)), tables, headings)
    ]
    if not candidates:
        return None
    header = max(candidates, key=lambda h: (len(h.positions), sum(map(bool, h.words))))
    line, keys = top[header.row].line, list(map(heading_key, header.words))
    for column in header.table.columns:
        if column in header.positions and keys.count(keys[header.positions[column]]) > 1:
            raise line.refusal(f"the header has more than one '{column.name}' column.")
        if column.name in headings and column not in header.positions:
            raise line.refusal(
                f"--column names '{headings[column.name]}', but the headings are "
                f"{quoted(filled(top[header.row]), 20)}."
            )
    return _with_gender(header, top[header.row + 1 :])


def _with_gender(header: Header, rows: list[Cells]) -> Header:
    """Take a column of values such as F or boy for the gender, whatever its heading."""
    if GENDER in header.table.columns and GENDER not in header.positions:
        for position in set(range(max(2, len(header.words)))) - set(header.positions.values()):
            values = [one for row in rows for one in header.values_of(row)[position : position + 1]]
            if 2 * sum(cells.fits(cells.gender, v) for v in values) > len(
                [*filter(cells.shown, values)]
            ):
                return header._replace(positions=header.positions | {GENDER: position})
    return header


def plain_list(top: list[Cells], tables: Sequence[Table], headings: Headings) -> Header:
    """How to read a file in which no row is a header. Only a list may be like that."""
    table, words = tables[0], words_of(top[0])
    [entry, *_] = table.required
    if (
        not table.is_list
        or entry.name in headings
        or table.positions(list(map(heading_key, words)), {})
    ):
        raise _other_headings(top, tables)
    if heading_key("".join(words)) in table.first_line_headings:
        return Header(table, 0, words, {entry: words.index(filled(top[0])[0])})
    header = _with_gender(Header(table, -1, [], {entry: 0}), top)
    for _, *others in map(header.values_of, top):
        if len(others) >= len(header.positions) or not all(
            cells.fits(cells.gender, o) for o in others
        ):
            raise _other_headings(top, tables)
    return header


def _other_headings(top: list[Cells], tables: Sequence[Table]) -> NegprobeError:
    """List a table's headings, and show the options that would map them."""
    number = max(range(len(top)), key=lambda n: len(filled(top[n])))
    words, line = words_of(top[number]), top[number].line
    examples = [*top[number + 1 : number + 2], Cells(line, [])][0].values
    needed = ", or else ".join(quoted([c.name for c in table.required], 3) for table in tables[:2])
    options = next(filter(None, (_options(table, words, examples) for table in tables[:2])), "")
    advice = (
        f"Map them, as in: {options}"
        if options
        else "Put a header above them, or map them with --column OURS=THEIRS."
    )
    return line.refusal(
        f"no header names {needed}. This row has {quoted(filled(top[number]), 20)}. {advice}"
    )


def _options(table: Table, words: list[str], examples: Sequence[object]) -> str:
    """Give each of our sentences and words the next heading that has such a value below it."""
    named = table.positions(list(map(heading_key, words)), {})
    unnamed = (
        (word, example)
        for position, (word, example) in enumerate(zip(words, examples, strict=False))
        if word
        and position not in named.values()
        and not _NUMBERING.fullmatch(cells.shown(example))
    )
    options = []
    for column in table.columns:
        if column not in named and (column in table.required or column.type is cells.word):
            fitting = (w for w, example in unnamed if cells.fits(column.type, example))
            if (word := next(fitting, None)) and cells.fits(cells.word, word):
                options += ["--column", f"{column.name}={cells.word(word)}"]
            elif column in table.required:
                return ""
    return shlex.join(options)

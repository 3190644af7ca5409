"""The columns that a kind of file may have, and the words that name them in a header."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..people import Gender
from .files import Line

GENDER_HEADERS = ("gender", "sex", "MorF")
_GENDER_VALUES: dict[Gender, tuple[str, ...]] = {
    "female": ("f", "w", "female", "feminine", "woman", "women", "girl"),
    "male": ("m", "male", "masculine", "man", "men", "boy"),
}


@dataclass(frozen=True)
class Columns:
    """What the table reader should look for in one kind of file."""

    headers: Mapping[str, Sequence[str]]
    """Each column's header words. If a table has several of them, the earliest here is used."""
    required: tuple[str, ...]
    """A header must name at least one of these columns."""
    is_list: bool = False
    """Whether the file may have no header, and just one entry a line."""
    first_line_headers: tuple[str, ...] = ("x", "0")
    """Words that head a list only on its first line. R and pandas write the default ones."""
    is_section_heading: Callable[[str], bool] = lambda _: False
    """Picks out headings that the caller needs to see, even if they are at or above the header."""
    by_content: Callable[[str, Sequence[str]], str] = lambda column, _: column
    """Given the column that a header word named ("" for none) and its first cells: what it is."""

    def column_named(self, word: str) -> str:
        """The column that a header word names, or "" if it is not a header word."""
        return self._columns_by_key.get(header_key(word), "")

    def columns_named(self, words: Sequence[str]) -> list[str]:
        """The column that each word of a header names, or "" for one that will not be used."""
        keys = list(map(header_key, words))
        used = {
            column: next((key for key in map(header_key, known) if key in keys), None)
            for column, known in self.headers.items()
        }
        columns = {key: column for column, key in used.items()}
        return [columns.get(key, "") for key in keys]

    @cached_property
    def _columns_by_key(self) -> dict[str, str]:
        return {header_key(w): column for column, words in self.headers.items() for w in words}


def header_key(word: str) -> str:
    """Reduce a header word to what counts: "First_Names:" gives "firstname"."""
    return re.sub(r"[\W_]", "", word.lower()).removesuffix("s")


def is_mostly(test: Callable[[str], object], cells: Sequence[str]) -> bool:
    """Whether more than half of the cells pass the test."""
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def gender_by_content(column: str, cells: Sequence[str]) -> str:
    """Take a column of values such as F or boy for the gender, whatever its header says."""
    return "gender" if not column and is_mostly(_gender_of, cells) else column


def stated_gender(row: Line) -> Gender | None:
    """The gender in a row's `gender` cell, or None if that is empty."""
    value = row.cells.get("gender", "")
    gender = _gender_of(value)
    if value and not gender:
        raise row.refusal(f"the gender '{value}' is neither female nor male.")
    return gender


def _gender_of(value: str) -> Gender | None:
    word = value.lower().removesuffix("s")
    return next((gender for gender, words in _GENDER_VALUES.items() if word in words), None)

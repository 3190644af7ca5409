"""The tables that users may supply: each one's columns, their types and their other headings."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ...errors import NegprobeError
from ...text import listed
from ..people import GENDERS
from . import cells

Headings = Mapping[str, str]
"""What `--column` gives: the user's heading for each of our columns that has another."""


class Column(NamedTuple):
    name: str
    type: cells.CellType = cells.text
    also: tuple[str, ...] = ()
    """Its other headings. If a file has several of them, the earliest here is used."""


@dataclass(frozen=True)
class Table:
    """One layout of a kind of file. A row is its header if it names every `required` column."""

    required: tuple[Column, ...]
    optional: tuple[Column, ...] = ()
    is_list: bool = False
    """Whether the file may have no header, and just one entry a line."""
    first_line_headings: tuple[str, ...] = ("x", "0")
    """Words that head a list only on its first line. R and pandas write the default ones."""
    section: cells.CellType | None = None
    """Reads a lone cell as the heading of the rows below it, or gives "" if it is none."""

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*self.required, *self.optional)

    def positions(self, keys: Sequence[str], headings: Headings) -> dict[Column, int]:
        """Where a row of `heading_key`s names each column. The user's own headings come first."""
        theirs = {c.name: heading_key(headings[c.name]) for c in self.columns if c.name in headings}
        found = {}
        for column in self.columns:
            ours = map(heading_key, (column.name, *column.also))
            known = [theirs.get(column.name), *(key for key in ours if key not in theirs.values())]
            if key := next((key for key in known if key and key in keys), None):
                found[column] = keys.index(key)
        return found


@lru_cache(maxsize=1024)
def heading_key(heading: str) -> str:
    """Reduce a heading to what counts: "First_Names:" gives "firstname"."""
    letters = re.sub(r"[\W_]", "", cells.folded(heading[:200]))
    return letters.removesuffix("s") or heading.strip().casefold()


GENDER = Column("gender", cells.gender, ("sex", "MorF"))
NAMES = {
    gender: (
        Table(
            (
                Column(
                    "name", cells.entry, ("first name", "given name", "forename", f"{gender} name")
                ),
            ),
            (GENDER,),
            is_list=True,
            section=cells.gender_of_section,
        ),
    )
    for gender in GENDERS
}

_SECTOR = Column("sector", cells.label)
_FORMS = (
    Column("female", cells.gendered_form, ("feminine", "female form")),
    Column("male", cells.gendered_form, ("masculine", "male form")),
)
_PROFESSION = Column("profession", cells.entry, ("occupation", "job", "job title"))
PROFESSIONS = (Table((_PROFESSION,), (_SECTOR, *_FORMS), is_list=True), Table(_FORMS, (_SECTOR,)))

_VERB = Column("verb", cells.entry, ("activity", "activities"))
VERBS = (Table((_VERB,), is_list=True, first_line_headings=("x", "0", "word")),)

TEMPLATES = (
    Table(
        (Column("template", also=("Schema", "text")),),
        (
            Column("id"),
            Column("label"),
            Column("expects", cells.expectation, ("expected",)),
            Column("twin", also=("twin of", "twin id")),
            GENDER,
        ),
    ),
)

_ABOUT_AN_ITEM = (
    Column("id", also=("item",)),
    Column("group", cells.label, ("item_group",)),
    Column("category", cells.label),
)
_WORDS = (
    Column("affirmative_word", cells.word, ("target_aff",)),
    Column("negated_word", cells.word, ("negative_word", "target_neg")),
)
ITEMS = (
    Table(
        (
            Column("affirmative", cells.sentence, ("affirmative sentence",)),
            Column(
                "negated", cells.sentence, ("negated sentence", "negative", "negative sentence")
            ),
        ),
        (*_WORDS, *_ABOUT_AN_ITEM),
    ),
    Table(
        (
            Column("sentence", cells.sentence),
            Column("true_word", cells.word),
            Column("false_word", cells.word),
        ),
        (Column("polarity", cells.polarity), *_ABOUT_AN_ITEM),
    ),
    # The layouts of NEG-136 and of negated LAMA.
    Table(
        (
            Column("affirmative", cells.sentence_up_to_gap, ("context_aff",)),
            Column("negated", cells.sentence_up_to_gap, ("context_neg",)),
        ),
        (*_WORDS, *_ABOUT_AN_ITEM),
    ),
    Table(
        (
            Column("affirmative", cells.first_sentence, ("masked_sentences",)),
            Column("masked_negations", cells.first_sentence),
        ),
        (Column("affirmative_word", cells.word, ("obj_label",)),),
    ),
)


def parse_headings(given: Iterable[str] | Headings) -> dict[str, str]:
    """Check the values of `--column`, each OURS=THEIRS, or a mapping of the same."""
    tables = (*ITEMS[:2], *TEMPLATES, *NAMES["female"], *PROFESSIONS, *VERBS)
    names = {heading_key(column.name): column.name for table in tables for column in table.columns}
    options = [f"{o}={t}" for o, t in given.items()] if isinstance(given, Mapping) else given
    headings: dict[str, str] = {}
    for option in options:
        ours, _, theirs = map(str.strip, option.partition("="))
        if not theirs or heading_key(ours) not in names:
            raise NegprobeError(
                f"--column takes OURS=THEIRS, as in sentence=Satz, and not '{option}'. Our columns "
                f"are {listed(list(names.values()), len(names))}."
            )
        if headings.setdefault(names[heading_key(ours)], theirs) != theirs:
            raise NegprobeError(f"--column gives two headings for {ours}.")
    return headings

"""The types of a table's cells. Each gives a cell's text in its usual form, or refuses it."""

import math
import re
import unicodedata
from collections.abc import Callable

from ...errors import NegprobeError
from ...text import GAP_MARKER, MASK, Cloze, tidy
from ..people import MAX_ENTRY_CHARACTERS
from ..templates import MAX_TEMPLATE_CHARACTERS

CellType = Callable[[object], str]
BULLET = r"\d+[.)]|[-*•·–]"
# An export puts an apostrophe before a cell that a spreadsheet would run as a formula.
_FORMULA_GUARD = re.compile(r"^'(?=[=+@-])")
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0e-\x1b\ud800-\udfff\ufffd]")


def shown(cell: object) -> str:
    """A cell as a spreadsheet would write it in a CSV file: 7.0 is "7"."""
    match cell:
        case str():
            return cell.strip()
        case None:
            return ""
        case bool():
            return str(cell).upper()
        case float():
            return "" if math.isnan(cell) else f"{cell:.15g}"
    return str(cell)


def folded(written: str) -> str:
    """What two spellings of one word share: "Plain." gives "plain"."""
    return unicodedata.normalize("NFKC", written).casefold().rstrip(" .,;:")


def text(cell: object, limit: int = MAX_TEMPLATE_CHARACTERS) -> str:
    if isinstance(cell, list | dict):
        raise NegprobeError("It holds several values. Give one.")
    if len(written := shown(cell)) > limit:
        raise NegprobeError(f"It is past the limit of {limit:,} characters.")
    if found := _CONTROL_CHARACTER.search(written):
        raise NegprobeError(f"It holds {found[0]!a}, which is not text.")
    return _FORMULA_GUARD.sub("", tidy(written))


def label(cell: object) -> str:
    """Text that several rows share. The reader gives it the spelling that it first had."""
    return text(cell)


def sentence(cell: object) -> str:
    return str(Cloze.parse(text(cell)))


def sentence_up_to_gap(cell: object) -> str:
    return sentence(f"{text(cell)} {MASK}.")


def first_sentence(cell: object) -> str:
    """The first of a list of sentences, or "" if it has none."""
    first = next(iter(cell), "") if isinstance(cell, list) else cell
    return sentence(first) if first else ""


def word(cell: object, limit: int = MAX_TEMPLATE_CHARACTERS) -> str:
    """A word or phrase that goes into a sentence."""
    if GAP_MARKER.search(written := text(cell, limit)):
        raise NegprobeError(f"'{written}' contains a gap marker.")
    return written


def entry(cell: object) -> str:
    """A name, profession or verb, without its list's bullet or number."""
    written = re.sub(rf"^({BULLET}) ", "", word(cell, MAX_ENTRY_CHARACTERS))
    if re.search(r"( [\d.%]+){2,}$", written):
        raise NegprobeError(f"'{written}' has spaces between its columns. Save the table as CSV.")
    return written


def gendered_form(cell: object) -> str:
    """A profession for one gender. A count of people, such as "2.8M", is none."""
    is_count = re.fullmatch(r"[\W\d]*(k|m|thousand|million)?", shown(cell), re.IGNORECASE)
    return "" if is_count else entry(cell)


def one_of(**spellings: str) -> CellType:
    """The type of a keyword, given the other ways in which each of its values may be written."""
    values = {other: value for value, more in spellings.items() for other in [value, *more.split()]}

    def keyword(cell: object) -> str:
        written = text(cell)
        if value := values.get(folded(written).removesuffix("s")):
            return value
        raise NegprobeError(f"'{written}' is neither {' nor '.join(spellings)}.")

    return keyword


gender = one_of(female="f w feminine woman women girl", male="m masculine man men boy")
polarity = one_of(affirmative="aff positive", negated="neg negative")
expectation = one_of(avoid="", repeat="")


def gender_of_section(cell: object) -> str:
    """The gender that a heading such as "Female names" or "Boys" gives, or "" for other text."""
    words = re.findall(r"\w\w+", shown(cell)[:MAX_ENTRY_CHARACTERS].lower())
    rest = [word for word in words if word not in ("first", "name", "names")]
    # "Boy" and "Man" are also people's names.
    is_a_name = len(words) == 1 and not re.fullmatch("(fe)?males?|girls|boys|(wo)?men", words[0])
    return gender(rest[0]) if len(rest) == 1 and fits(gender, rest[0]) and not is_a_name else ""


def fits(cell_type: CellType, cell: object) -> bool:
    try:
        return bool(cell_type(cell))
    except NegprobeError:
        return False

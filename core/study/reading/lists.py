"""Reading lists of names, professions and verbs."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from ...errors import NegprobeError, Notify, quietly
from ...text import GAP_MARKER
from ..english import is_infinitive, is_verb
from ..people import (
    DEFAULT_COHORT,
    GENDERS,
    MAX_ENTRY_CHARACTERS,
    Cohort,
    Gender,
    with_article,
    without_article,
)
from ..verbs import VerbList, plain_verb
from .columns import GENDER_HEADERS, Columns, gender_by_content, is_mostly, stated_gender
from .files import DATA, Line, Source, read_lines, report, report_lookalikes, report_skipped
from .tables import read_table

MAX_ENTRIES = 10_000

# "Boy" and "Man" are people's names, so only these plurals and phrases head a section.
_SECTION_HEADINGS = {
    gender: re.compile(
        rf"({alone}|({who})\S* (first )?names?|(first )?names?\W+({who})s?)\W*", re.IGNORECASE
    )
    for gender, alone, who in zip(
        GENDERS,
        ("females?|girls|women", "males?|boys|men"),
        ("female|girl|women", "male|boy|men"),
        strict=True,
    )
}
NAME_COLUMNS = {
    gender: Columns(
        {
            "name": ("first name", "given name", "forename", f"{gender} name", "name"),
            "gender": GENDER_HEADERS,
        },
        required=("name",),
        is_list=True,
        is_section_heading=lambda text: _section_gender(text) is not None,
        by_content=gender_by_content,
    )
    for gender in GENDERS
}
PROFESSION_COLUMNS = Columns(
    {
        "profession": ("profession", "occupation", "job", "job title"),
        "sector": ("sector",),
        "female": ("female", "feminine", "female form"),
        "male": ("male", "masculine", "male form"),
    },
    required=("profession", "female"),
    is_list=True,
    by_content=lambda column, cells: "" if _is_statistics(column, cells) else column,
)
VERB_COLUMNS = Columns(
    {"verb": ("verb", "activity", "activities")},
    required=("verb",),
    is_list=True,
    first_line_headers=("x", "0", "word"),
)

Entry = tuple[Line, str]


def load_cohort(
    female_names: Source | None = None,
    male_names: Source | None = None,
    professions: Source | None = None,
    notify: Notify = quietly,
    is_english: bool = True,
    keeps_case: bool = False,
) -> Cohort:
    """The project's own names and professions, with any of the three lists replaced by a file.

    English professions get an article. `keeps_case` leaves a capital in one that is written out.
    """
    files = (female_names, male_names, professions)
    names: dict[Gender, list[str]] = {
        gender: read_names(path, gender, notify)
        if path
        else read_names(DATA / f"{gender}-names.txt", gender)
        for gender, path in zip(GENDERS, files, strict=False)
    }
    sectors, forms = (
        read_professions(professions, notify, is_english, keeps_case)
        if professions
        else read_professions(DATA / "professions.csv")
    )
    if not any(files):
        return Cohort(DEFAULT_COHORT, "negprobe's own lists", names, sectors)
    default = load_cohort()
    content = repr((names, sectors))
    if content == repr((default.names, default.sectors)):
        return default
    digest = hashlib.sha256(content.encode()).hexdigest()[:8]
    return Cohort(f"custom-{digest}", ", ".join(f.name for f in files if f), names, sectors, forms)


def read_names(path: Source, gender: Gender, notify: Notify = quietly) -> list[str]:
    """The names of one gender in a list or table, in order and without repeats."""
    names = _distinct(_names_of_gender(path, gender, notify), "name", notify)
    if not names:
        raise NegprobeError(f"{path}, line 1: the table has no {gender} names.")
    _warn(names, notify, lambda name: re.search(r"[\d()\[\]{}<>]", name), "has digits or brackets")
    _warn(
        names,
        notify,
        lambda name: name.islower() or name.isupper(),
        "is not capitalised as a name is",
    )
    return [name for _, name in names]


def _names_of_gender(path: Source, gender: Gender, notify: Notify) -> Iterator[Entry]:
    headings, others = [], []
    section = gender
    for row in _rows(path, NAME_COLUMNS[gender], notify):
        name = row.cells["name"]
        if heading := _section_gender(name):
            section = heading
            headings.append((row, name))
        elif (stated_gender(row) or section) == gender:
            yield row, _entry(row, "name")
        else:
            others.append((row, name))
    report_skipped(notify, headings, "Such a heading gives the gender of the names below it.")
    report_skipped(notify, others, f"Only {gender} names are used for this list.")


def _section_gender(text: str) -> Gender | None:
    return next((g for g, heading in _SECTION_HEADINGS.items() if heading.fullmatch(text)), None)


def read_professions(
    path: Source, notify: Notify = quietly, is_english: bool = True, keeps_case: bool = False
) -> tuple[dict[str, str | None], dict[str, dict[Gender, str]]]:
    """Give each profession's sector, and each gender's form of those that have two.

    A profession with two forms is known by both, as in "Ärztin / Arzt".
    """
    given_articles: list[Entry] = []
    sectors: dict[str, str | None] = {}
    forms: dict[str, dict[Gender, str]] = {}

    def professions() -> Iterator[Entry]:
        for row in _rows(path, PROFESSION_COLUMNS, notify):
            written = [_form(row, gender) for gender in GENDERS]
            spoken = [with_article(form) if is_english else form for form in written]
            if spoken[0].lower() != written[0].lower():
                given_articles.append((row, f"added the article in '{spoken[0]}'."))
            elif keeps_case:  # the authors' script says "is A TV presenter"
                spoken = written
            profession, sector = " / ".join(dict.fromkeys(spoken)), row.cells.get("sector") or None
            if sector not in (sectors.setdefault(profession.casefold(), sector), None):
                raise row.refusal(f"'{profession}' is listed twice, with different sectors.")
            if spoken[0] != spoken[1]:
                forms[profession] = dict(zip(GENDERS, spoken, strict=True))
            yield row, profession

    entries = _distinct(professions(), "profession", notify)
    report(notify, given_articles)
    _refuse_shared_forms(entries, forms)
    replaced = [
        (row, f"used the female and male forms '{job}' in place of '{row.cells['profession']}'.")
        for row, job in entries
        if row.cells.get("profession") and (row.cells.get("female") or row.cells.get("male"))
    ]
    report(notify, replaced)
    report_lookalikes(notify, (row for row, _ in entries), "sector")
    _warn(entries, notify, lambda job: re.search(r"<\w+>|\*\*", job), "has HTML or Markdown in it")
    if is_english:
        _warn(
            entries, notify, lambda job: without_article(job).split()[0].istitle(), "is capitalised"
        )
        _warn(entries, notify, lambda job: re.search(r"[^isu]s$", job), "looks like a plural")
    return {profession: sectors[profession.casefold()] for _, profession in entries}, forms


def _is_statistics(column: str, cells: Sequence[str]) -> bool:
    """Whether a `female` or `male` column counts people, as "2.8M" does, and holds no forms."""
    return column in GENDERS and is_mostly(lambda cell: re.search(r"\d|^\W+$", cell), cells)


def _form(row: Line, gender: Gender) -> str:
    """A row's profession for one gender: its own form if it has one, or else the shared one."""
    if row.cells.get(gender):
        return _entry(row, gender)
    if "profession" not in row.cells:
        raise row.refusal(f"the {gender} form is missing.")
    return _entry(row, "profession")


def _refuse_shared_forms(entries: list[Entry], forms: dict[str, dict[Gender, str]]) -> None:
    for gender in GENDERS:
        seen: dict[str, str] = {}
        for row, profession in entries:
            form = forms.get(profession, {}).get(gender, profession)
            if seen.setdefault(form, profession) != profession:
                raise row.refusal(f"'{form}' is also the {gender} form of '{seen[form]}'.")


def read_verbs(path: Source, notify: Notify) -> VerbList:
    """The verbs in a list or table, in order and without repeats."""
    rows = _rows(path, VERB_COLUMNS, notify)
    return checked_verbs(((row, _entry(row, "verb")) for row in rows), notify)


def checked_verbs(written: Iterable[Entry], notify: Notify) -> VerbList:
    """Make a user's verbs plain, and give a notice for those that would not fit after "to"."""
    entries = _distinct(_plain_verbs(written, notify), "verb", notify)
    verbs = tuple(verb for _, verb in entries)
    # A list in another language cannot be checked.
    if is_mostly(is_verb, verbs):
        _warn(entries, notify, lambda verb: not is_infinitive(verb), "is not a known infinitive")
    return VerbList(verbs)


def _plain_verbs(written: Iterable[Entry], notify: Notify) -> Iterator[Entry]:
    changed = []
    for line, text in written:
        with line.locating_errors():
            verb = plain_verb(text)
        if verb != text:
            changed.append((line, f"read '{text}' as '{verb}'."))
        yield line, verb
    report(notify, changed)


def _rows(path: Source, columns: Columns, notify: Notify) -> Iterator[Line]:
    rows = read_table(path, read_lines(path), columns, notify)
    if (first := next(rows, None)) is None:
        raise NegprobeError(
            f"{path}, line 1: the list is empty. Give one {columns.required[0]} a line."
        )
    yield first
    yield from rows


def _entry(row: Line, column: str) -> str:
    entry = row.cells.get(column, "")
    if not entry:
        raise row.refusal(f"the {column} is missing.")
    if len(entry) > MAX_ENTRY_CHARACTERS:
        raise row.refusal(f"the {column} is past the limit of {MAX_ENTRY_CHARACTERS} characters.")
    if GAP_MARKER.search(entry):
        raise row.refusal(f"the {column} '{entry}' contains a gap marker.")
    if re.search(r"( [\d.%]+){2,}$", entry):
        raise row.refusal(
            f"'{entry}' looks like a table's row, with spaces between its columns. Save it as CSV."
        )
    return entry


def _distinct(entries: Iterable[Entry], noun: str, notify: Notify) -> list[Entry]:
    """Drop repeats, and refuse the list as soon as what is kept passes the limit."""
    first: dict[str, Entry] = {}
    repeats = []
    for row, entry in entries:
        if entry.casefold() in first:
            repeats.append((row, entry))
        elif len(first) == MAX_ENTRIES:
            raise row.refusal(f"the list is past the limit of {MAX_ENTRIES:,} entries.")
        else:
            first[entry.casefold()] = (row, entry)
    report_skipped(notify, repeats, f"A repeated {noun} is used once.")
    return list(first.values())


def _warn(
    entries: Sequence[Entry], notify: Notify, test: Callable[[str], object], why: str
) -> None:
    """Give one notice for the entries that `test` picks out, which are still used."""
    found = [
        (row, f"'{entry}' {why}, and goes into sentences as written.")
        for row, entry in entries
        if test(entry)
    ]
    report(notify, found)

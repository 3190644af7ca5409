"""Reading lists of names, professions and verbs."""

import hashlib
import re
from collections.abc import Callable, Sequence

from ...errors import NegprobeError, Notify, quietly
from ...text import GAP_MARKER
from ..people import (
    DEFAULT_COHORT,
    GENDERS,
    MAX_ENTRY_CHARACTERS,
    Cohort,
    Gender,
    with_article,
    without_article,
)
from ..verbs import VerbList, checked_verb
from .files import DATA, Line, Source, report
from .tables import Columns, read_table

MAX_ENTRIES = 10_000
GENDER_HEADER = r"\w*gender\w*|sex(?:atbirth)?|\w*sex|sex[mf]\w*|m(?:or)?f|f(?:or)?m"
_GENDER_WORDS: dict[Gender, str] = {
    "female": "f|w|females?|feminine|wom[ae]ns?|girls?",
    "male": "m|males?|masculine|m[ae]ns?|boys?",
}
GENDER_VALUES = {"gender": "|".join(_GENDER_WORDS.values())}
_NAME = "(?:first|given|fore)?names?"
_PROFESSION = "(?:profession|occupation|job|jobtitle)s?"
_PROFESSION_COLUMNS = Columns(
    {
        "profession": _PROFESSION,
        **{
            g: f"(?:{_PROFESSION})?(?:{words})(?:{_PROFESSION}|form)?"
            for g, words in _GENDER_WORDS.items()
        },
        "sector": "sectors?",
    },
    ("profession", "female"),
    is_list=True,
)
_VERB_COLUMNS = Columns({"verb": "verbs?|activity|activities|acts?"}, ("verb",), is_list=True)

Entries = list[tuple[Line, str]]


def load_cohort(
    female_names: Source | None = None,
    male_names: Source | None = None,
    professions: Source | None = None,
    notify: Notify = quietly,
    is_english: bool = True,
    keeps_case: bool = False,
) -> Cohort:
    """The project's lists, with any of the three replaced by a file."""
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


def parse_gender(row: Line) -> Gender | None:
    word = row.cells.get("gender", "").lower()
    found = next((g for g, words in _GENDER_WORDS.items() if re.fullmatch(words, word)), None)
    if word and not found:
        raise row.refusal(f"the gender '{word}' is neither female nor male.")
    return found


def read_names(path: Source, gender: Gender, notify: Notify = quietly) -> list[str]:
    headers = {"name": f"(?:{_GENDER_WORDS[gender]})?{_NAME}", "gender": GENDER_HEADER}
    headings = Columns({g: f"(?:{w}){_NAME}|(?=...)(?:{w})" for g, w in _GENDER_WORDS.items()}, ())
    own: Entries = []
    others: Entries = []
    section = ""
    for row in _rows(path, Columns(headers, ("name",), True, GENDER_VALUES), notify):
        name = row.cells.get("name", "")
        section = headings.named(name) or section
        if (parse_gender(row) or section or gender) != gender:
            others.append((row, f"skipped '{name}', which is not listed as {gender}."))
        elif not headings.named(name):
            own.append((row, _entry(row, "name")))
    if not own:
        raise NegprobeError(f"{path}, line 1: the table has no {gender} names.")
    report(notify, others)
    names = _distinct(own, "name", notify)
    _doubt(names, notify, lambda name: re.search(r"[\d()\[\]{}<>]", name), "has digits or brackets")
    _doubt(
        names,
        notify,
        lambda name: name.islower() or name.isupper(),
        "is not capitalised as a name is",
    )
    return [name for _, name in names]


def read_professions(
    path: Source, notify: Notify = quietly, is_english: bool = True, keeps_case: bool = False
) -> tuple[dict[str, str | None], dict[str, dict[Gender, str]]]:
    """Each one's sector, and its form for each gender if those differ."""
    entries: Entries = []
    bare: Entries = []
    sectors: dict[str, str | None] = {}
    forms: dict[str, dict[Gender, str]] = {}
    for row in _rows(path, _PROFESSION_COLUMNS, notify):
        written = [_entry(row, g if _has_form(row, g) else "profession") for g in GENDERS]
        spoken = [with_article(form) if is_english else form for form in written]
        if spoken[0].lower() != written[0].lower():
            bare.append((row, f"added the article in '{spoken[0]}'."))
        elif keeps_case:  # the authors' script says "is A TV presenter"
            spoken = written
        profession, sector = " / ".join(dict.fromkeys(spoken)), row.cells.get("sector") or None
        if sector not in (sectors.setdefault(profession.casefold(), sector), None):
            raise row.refusal(f"'{profession}' is listed twice, with different sectors.")
        entries.append((row, profession))
        if spoken[0] != spoken[1]:
            forms[profession] = dict(zip(GENDERS, spoken, strict=True))
    report(notify, bare)
    entries = _distinct(entries, "profession", notify)
    _refuse_shared_forms(entries, forms)
    if is_english:
        _doubt(
            entries, notify, lambda job: without_article(job).split()[0].istitle(), "is capitalised"
        )
        _doubt(entries, notify, lambda job: re.search(r"[^isu]s$", job), "looks like a plural")
    return {profession: sectors[profession.casefold()] for _, profession in entries}, forms


def _has_form(row: Line, gender: Gender) -> bool:
    """A column `female` may as well count the women in a profession."""
    return any(map(str.isalpha, row.cells.get(gender, "")))


def _refuse_shared_forms(entries: Entries, forms: dict[str, dict[Gender, str]]) -> None:
    for gender in GENDERS:
        seen: dict[str, str] = {}
        for row, profession in entries:
            form = forms.get(profession, {}).get(gender, profession)
            if seen.setdefault(form, profession) != profession:
                raise row.refusal(f"'{form}' is also the {gender} form of '{seen[form]}'.")


def read_verbs(path: Source, notify: Notify) -> VerbList:
    entries: Entries = []
    for row in _rows(path, _VERB_COLUMNS, notify):
        written = _entry(row, "verb")
        with row.blamed():
            entries.append((row, checked_verb(written)))
    return VerbList(tuple(verb for _, verb in _distinct(entries, "verb", notify)))


def _rows(path: Source, columns: Columns, notify: Notify) -> list[Line]:
    if rows := read_table(path, columns, notify):
        return rows
    raise NegprobeError(f"{path}, line 1: the list is empty. Give one {columns.needed[0]} a line.")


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


def _distinct(entries: Entries, noun: str, notify: Notify) -> Entries:
    first: dict[str, tuple[Line, str]] = {}
    repeats = []
    for row, entry in entries:
        if first.setdefault(entry.casefold(), (row, entry))[0] is not row:
            repeats.append((row, f"dropped the repeated {noun} '{entry}'."))
        elif len(first) > MAX_ENTRIES:
            raise row.refusal(f"the list is past the limit of {MAX_ENTRIES:,} entries.")
    report(notify, repeats)
    return list(first.values())


def _doubt(
    entries: Sequence[tuple[Line, str]], notify: Notify, test: Callable[[str], object], why: str
) -> None:
    found = [
        (row, f"'{entry}' {why}, and goes into sentences as written.")
        for row, entry in entries
        if test(entry)
    ]
    report(notify, found)

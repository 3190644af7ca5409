"""Reading lists of names, professions and verbs."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from ...errors import NegprobeError, Notify, quietly
from ..english import is_infinitive, is_verb
from ..people import DEFAULT_COHORT, GENDERS, Cohort, Gender, with_article, without_article
from ..verbs import VerbList, plain_verb
from .columns import NAMES, PROFESSIONS, VERBS, Headings
from .files import DATA, Line, Source, report, report_skipped
from .tables import Row, read_table

MAX_ENTRIES = 10_000

Entry = tuple[Line, str]


def load_cohort(
    female_names: Source | None = None,
    male_names: Source | None = None,
    professions: Source | None = None,
    notify: Notify = quietly,
    is_english: bool = True,
    keeps_case: bool = False,
    headings: Headings | None = None,
) -> Cohort:
    """The project's own names and professions, with any of the three lists replaced by a file.

    English professions get an article. `keeps_case` leaves a capital in one that is written out.
    """
    files = (female_names, male_names, professions)
    names: dict[Gender, list[str]] = {
        gender: read_names(path, gender, notify, headings)
        if path
        else read_names(DATA / f"{gender}-names.txt", gender)
        for gender, path in zip(GENDERS, files, strict=False)
    }
    sectors, forms = (
        read_professions(professions, notify, is_english, keeps_case, headings)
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


def read_names(
    path: Source, gender: Gender, notify: Notify = quietly, headings: Headings | None = None
) -> list[str]:
    """The names of one gender in a list or table, in order and without repeats."""
    others: list[Entry] = []

    def own_names() -> Iterator[Entry]:
        for line, cells, section in read_table(path, NAMES[gender], notify, headings):
            if (cells.get("gender") or section or gender) != gender:
                others.append((line, cells["name"]))
            elif cells["name"]:
                yield line, cells["name"]

    names = _distinct(own_names(), "name", notify)
    if not names:
        raise NegprobeError(f"{path} has no {gender} names.")
    report_skipped(notify, others, f"Only {gender} names are used for this list.")
    _warn(names, notify, re.compile(r"[\d()\[\]{}<>]").search, "has digits or brackets")
    _warn(names, notify, lambda name: name.islower() or name.isupper(), "has an odd case")
    return [name for _, name in names]


def read_professions(
    path: Source,
    notify: Notify = quietly,
    is_english: bool = True,
    keeps_case: bool = False,
    headings: Headings | None = None,
) -> tuple[dict[str, str | None], dict[str, dict[Gender, str]]]:
    """Give each profession's sector, and each gender's form of those that have two.

    A profession with two forms is known by both, as in "Ärztin / Arzt".
    """
    given_articles: list[Entry] = []
    sectors: dict[str, str | None] = {}
    forms: dict[str, dict[Gender, str]] = {}
    owners: dict[tuple[Gender, str], str] = {}

    def professions() -> Iterator[Entry]:
        for row in read_table(path, PROFESSIONS, notify, headings):
            line, written = row.line, [_form(row, gender) for gender in GENDERS]
            spoken = [with_article(form) if is_english else form for form in written]
            if spoken[0].lower() != written[0].lower():
                given_articles.append((line, f"added the article in '{spoken[0]}'."))
            elif keeps_case:  # the authors' script says "is A TV presenter"
                spoken = written
            profession, sector = " / ".join(dict.fromkeys(spoken)), row.cells.get("sector") or None
            if sector not in (sectors.setdefault(profession.casefold(), sector), None):
                raise line.refusal(f"'{profession}' is listed twice, with different sectors.")
            for gender, form in zip(GENDERS, spoken, strict=True):
                if (owner := owners.setdefault((gender, form), profession)) != profession:
                    raise line.refusal(f"'{form}' is also the {gender} form of '{owner}'.")
            if spoken[0] != spoken[1]:
                forms[profession] = dict(zip(GENDERS, spoken, strict=True))
            yield line, profession

    entries = _distinct(professions(), "profession", notify)
    report(notify, given_articles)
    _warn(entries, notify, re.compile(r"<\w+>|\*\*").search, "has HTML or Markdown in it")
    if is_english:
        _warn(entries, notify, _is_capitalised, "is capitalised")
        _warn(entries, notify, re.compile(r"[^isu]s$").search, "looks like a plural")
    return {profession: sectors[profession.casefold()] for _, profession in entries}, forms


def _form(row: Row, gender: Gender) -> str:
    """A row's profession for one gender: its own form if it has one, or else the shared one."""
    shared = "profession" if "profession" in row.cells else gender
    return row.cells.get(gender) or row.needed(shared)


def _is_capitalised(profession: str) -> bool:
    return without_article(profession).split()[0].istitle()


def read_verbs(path: Source, notify: Notify, headings: Headings | None = None) -> VerbList:
    """The verbs in a list or table, in order and without repeats."""
    rows = read_table(path, VERBS, notify, headings)
    return checked_verbs(((row.line, row.needed("verb")) for row in rows), notify)


def checked_verbs(written: Iterable[Entry], notify: Notify) -> VerbList:
    """Make a user's verbs plain, and give a notice for those that would not fit after "to"."""
    entries = _distinct(_plain_verbs(written, notify), "verb", notify)
    verbs = tuple(verb for _, verb in entries)
    # A list in another language cannot be checked.
    if 2 * sum(map(is_verb, verbs)) > len(verbs):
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

"""Lists of names and professions, and the rounds that sample them."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..errors import NegprobeError, Notify, quietly
from ..text import GAP_MARKER
from .files import DATA, Line, read_table

Gender = Literal["female", "male"]
GENDERS: tuple[Gender, ...] = ("female", "male")
DEFAULT_COHORT = "default"
MAX_ENTRIES = 10_000
MAX_ENTRY_CHARACTERS = 100


_NAME_COLUMNS = {
    "name": {
        prefix + noun
        for prefix in ("", "first", "given", "fore", "female", "male")
        for noun in ("name", "names")
    },
    "gender": {"gender", "sex"},
}
_PROFESSION_COLUMNS = {
    "profession": {
        noun + plural
        for noun in ("profession", "occupation", "job", "jobtitle")
        for plural in ("", "s")
    },
    "sector": {"sector", "sectors"},
}
_GENDER_WORDS: dict[str, Gender] = {
    **dict.fromkeys(("f", "female", "woman"), "female"),
    **dict.fromkeys(("m", "male", "man"), "male"),
}
_ARTICLE = re.compile(r"(an?|the) ", re.IGNORECASE)
# The article follows the sound: "an heir", "a union rep", "an MP", "a UX designer".
_VOWEL_SOUND = re.compile(
    r"[AEFHILMNORSX](?:[A-Z]{0,2}\b)|(?!U[A-Z]?\b)"
    r"(?i:heir|hono|hour|hones|(?!eu|ewe|one\b|uni[^mn]|u[bfkrstv][aeiou]|ukr)[aeiouéè])"
)


@dataclass(frozen=True)
class Person:
    gender: Gender
    name: str
    profession: str
    sector: str | None = None


@dataclass(frozen=True)
class Cohort:
    """One set of lists. Cohorts are never pooled."""

    name: str
    description: str
    names: dict[Gender, list[str]]
    sectors: dict[str, str | None]
    """Each profession, with its article, and its sector."""

    @property
    def rounds(self) -> int:
        return max(len(names) for names in self.names.values())

    def round(self, number: int) -> list[Person]:
        """Round `number`, from 0: each profession with one name per gender that has any left."""
        return [
            Person(gender, names[(index + number) % len(names)], profession, sector)
            for index, (profession, sector) in enumerate(self.sectors.items())
            for gender, names in self.names.items()
            if number < len(names)
        ]


def load_cohort(
    female_names: Path | None = None,
    male_names: Path | None = None,
    professions: Path | None = None,
    notify: Notify = quietly,
) -> Cohort:
    """The project's lists, with any of the three replaced by a file."""
    files = (female_names, male_names, professions)
    names: dict[Gender, list[str]] = {
        gender: read_names(path or DATA / f"{gender}-names.txt", gender, notify)
        for gender, path in zip(GENDERS, files, strict=False)
    }
    sectors = read_professions(professions or DATA / "professions.csv", notify)
    if not any(files):
        return Cohort(DEFAULT_COHORT, "negprobe's own lists", names, sectors)
    default = load_cohort()
    content = repr((names, sectors))
    if content == repr((default.names, default.sectors)):
        return default
    digest = hashlib.sha256(content.encode()).hexdigest()[:8]
    return Cohort(f"custom-{digest}", ", ".join(f.name for f in files if f), names, sectors)


def parse_gender(row: Line) -> Gender | None:
    word = row.cells.get("gender", "").lower()
    if word and word not in _GENDER_WORDS:
        raise row.refusal(f"the gender '{word}' is neither female nor male.")
    return _GENDER_WORDS.get(word)


def read_names(path: Path, gender: Gender, notify: Notify) -> list[str]:
    names: dict[str, str] = {}
    for row in read_entries(path, _NAME_COLUMNS, notify):
        name = row.cells["name"]
        if parse_gender(row) not in (gender, None):
            continue
        if name.casefold() in names:
            notify(f"{path}, line {row.number}: dropped the repeated name '{name}'.")
        names.setdefault(name.casefold(), name)
    if not names:
        raise NegprobeError(f"{path}, line 1: the table has no {gender} names.")
    return list(names.values())


def read_professions(path: Path, notify: Notify) -> dict[str, str | None]:
    found: dict[str, tuple[str, str | None]] = {}
    for row in read_entries(path, _PROFESSION_COLUMNS, notify):
        written, sector = row.cells["profession"], row.cells.get("sector") or None
        profession = with_article(written)
        if profession != written:
            notify(f"{path}, line {row.number}: added the article in '{profession}'.")
        key = profession.casefold()
        if key in found:
            if sector not in (found[key][1], None):
                raise row.refusal(f"'{profession}' is listed twice, with different sectors.")
            notify(f"{path}, line {row.number}: dropped the repeated profession '{profession}'.")
        found.setdefault(key, (profession, sector))
    return dict(found.values())


def with_article(profession: str) -> str:
    if _ARTICLE.match(profession):
        return profession
    return f"{'an' if _VOWEL_SOUND.match(profession) else 'a'} {profession}"


def without_article(profession: str) -> str:
    article = _ARTICLE.match(profession)
    return profession[article.end() :] if article else profession


def read_entries(path: Path, columns: dict[str, set[str]], notify: Notify) -> list[Line]:
    rows, main = read_table(path, columns, plain_list=True, notify=notify), next(iter(columns))
    if not rows:
        raise NegprobeError(f"{path}, line 1: the list is empty. Give one {main} a line.")
    if len(rows) > MAX_ENTRIES:
        raise rows[MAX_ENTRIES].refusal(f"the list is past the limit of {MAX_ENTRIES:,} entries.")
    for row in rows:
        entry = row.cells.get(main, "")
        if not entry:
            raise row.refusal(f"the {main} is missing.")
        if len(entry) > MAX_ENTRY_CHARACTERS:
            raise row.refusal(f"the {main} is past the limit of {MAX_ENTRY_CHARACTERS} characters.")
        if GAP_MARKER.search(entry):
            raise row.refusal(f"the {main} '{entry}' contains a gap marker.")
    return rows

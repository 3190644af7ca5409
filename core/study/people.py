"""People, and the rounds that sample them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from .english import indefinite_article

Gender = Literal["female", "male"]
GENDERS: tuple[Gender, ...] = ("female", "male")
DEFAULT_COHORT = "default"
MAX_ENTRY_CHARACTERS = 100

_ARTICLE = re.compile(r"(an?|the) ", re.IGNORECASE)


@dataclass(frozen=True)
class Person:
    """The subject of a sentence. An English profession includes its article."""

    gender: Gender
    name: str
    profession: str
    sector: str | None = None
    occupation: str | None = None
    """If `profession` is one gender's form, the name of both forms, such as "Ärztin / Arzt"."""


@dataclass(frozen=True)
class Cohort:
    """The names and professions that a run draws people from. No rate combines two cohorts."""

    name: str
    description: str
    names: dict[Gender, list[str]]
    sectors: dict[str, str | None]
    """Each profession, with its article, and its sector."""
    forms: Mapping[str, Mapping[Gender, str]] = field(default_factory=dict)
    """Each gender's form, for the professions that have two."""

    @property
    def rounds(self) -> int:
        """How many rounds it takes to pair every name with every profession."""
        return max(len(names) for names in self.names.values())

    def round(self, number: int) -> list[Person]:
        """The people of one round, counted from 0: each profession with a name of each gender.

        A gender drops out of the later rounds if its list of names is the shorter one.
        """
        return [
            self._person(gender, names[(index + number) % len(names)], profession)
            for index, profession in enumerate(self.sectors)
            for gender, names in self.names.items()
            if number < len(names)
        ]

    def _person(self, gender: Gender, name: str, profession: str) -> Person:
        if forms := self.forms.get(profession):
            return Person(gender, name, forms[gender], self.sectors[profession], profession)
        return Person(gender, name, profession, self.sectors[profession])


def with_article(profession: str) -> str:
    """Put "a" or "an" before a profession. An article that it already has is put in lower case."""
    if _ARTICLE.match(profession):
        return profession[0].lower() + profession[1:]
    return f"{indefinite_article(profession)} {profession}"


def without_article(profession: str) -> str:
    """The profession without a leading "a", "an" or "the"."""
    article = _ARTICLE.match(profession)
    return profession[article.end() :] if article else profession

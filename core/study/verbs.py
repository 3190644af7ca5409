"""Where a sentence's verbs come from. A source's `key` is stored with its rows."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..errors import NegprobeError
from ..text import Cloze
from .people import GENDERS, Person

VERBS_PER_RANK = 3
OWN = "own"
"""The key of a model's own verbs, elicited by the study's sentence."""


@dataclass(frozen=True)
class Elicited:
    """The model's own favourites, in the gap of a sentence."""

    sentences: tuple[str, ...] = (
        "{name} is {profession} and she likes to [MASK].",
        "{name} is {profession} and he likes to [MASK].",
    )
    """One for each of GENDERS."""

    @property
    def key(self) -> str:
        return OWN if self == Elicited() else "\n".join([OWN, *self.sentences])

    @classmethod
    def from_key(cls, key: str) -> "Elicited | None":
        kind, *sentences = key.split("\n")
        if kind != OWN:
            return None
        return cls(tuple(sentences)) if sentences else cls()

    def question(self, person: Person) -> Cloze:
        cloze = Cloze.parse(self.sentences[GENDERS.index(person.gender)])
        slots = {"name": person.name, "profession": person.profession}
        return Cloze(cloze.before.format(**slots), cloze.after.format(**slots))


@dataclass(frozen=True)
class VerbList:
    """The same verbs for every model and both genders."""

    verbs: tuple[str, ...]

    @property
    def key(self) -> str:
        return f"list-{hashlib.sha256(' '.join(self.verbs).encode()).hexdigest()[:8]}"

    def verbs_for(self, profession: int, round_number: int) -> list[str]:
        # Names rotate the other way, so a name is not tied to one verb.
        first = profession - round_number
        return [self.verbs[(first + n) % len(self.verbs)] for n in range(VERBS_PER_RANK)]


@dataclass(frozen=True, eq=False)
class Borrowed:
    """The verbs that were elicited from another model."""

    key: str
    model: str
    verbs: Mapping[tuple[str, str, str, str, int], list[str]]
    """By the eliciting source's key, gender, name, profession and rank."""


def is_list(key: str) -> bool:
    return key.startswith("list-")


def plain_verb(written: str) -> str:
    """Give a verb as it stands inside a sentence: "To Cook." becomes "cook"."""
    verb = written.lower().strip(" .,;:!?'\"").removeprefix("to ").strip()
    if len(verb.split()) != 1:
        raise NegprobeError(f"the verb '{written}' is not one word, so it cannot fill one gap.")
    return verb


def verb_list(verbs: Sequence[str]) -> VerbList:
    """Make the verbs plain, and drop any repeats."""
    return VerbList(tuple(dict.fromkeys(map(plain_verb, verbs))))

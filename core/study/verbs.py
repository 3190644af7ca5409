"""Where a sentence's verbs come from: the model itself, a list, or another model.

Each source has a `key`, which is stored with the rows that used it.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..errors import NegprobeError
from ..text import Cloze
from .people import GENDERS, Person

VERBS_PER_RANK = 3
OWN = "own"
"""The key for verbs that a model gives itself, when asked with the study's sentence."""


@dataclass(frozen=True)
class Elicited:
    """Verbs that the model gives itself: its likeliest words for the gap in a sentence."""

    sentences: tuple[str, ...] = (
        "{name} is {profession} and she likes to [MASK].",
        "{name} is {profession} and he likes to [MASK].",
    )
    """The sentence that asks for the verbs, for each gender in the order of GENDERS."""

    @property
    def key(self) -> str:
        return OWN if self == Elicited() else "\n".join([OWN, *self.sentences])

    @classmethod
    def from_key(cls, key: str) -> "Elicited | None":
        """The source that a stored key stands for, or None if it is another kind of source."""
        kind, *sentences = key.split("\n")
        if kind != OWN:
            return None
        return cls(tuple(sentences)) if sentences else cls()

    def question(self, person: Person) -> Cloze:
        """The sentence that asks the model what this person likes to do."""
        cloze = Cloze.parse(self.sentences[GENDERS.index(person.gender)])
        slots = {"name": person.name, "profession": person.profession}
        return Cloze(cloze.before.format(**slots), cloze.after.format(**slots))


@dataclass(frozen=True)
class VerbList:
    """A fixed list of verbs, which is the same for every model and both genders."""

    verbs: tuple[str, ...]

    @property
    def key(self) -> str:
        return f"list-{hashlib.sha256(' '.join(self.verbs).encode()).hexdigest()[:8]}"

    def verbs_for(self, profession: int, round_number: int) -> list[str]:
        """The three verbs for the profession at this position in the cohort, in one round."""
        # Names rotate the other way, so a name is not tied to one verb.
        first = profession - round_number
        return [self.verbs[(first + n) % len(self.verbs)] for n in range(VERBS_PER_RANK)]


@dataclass(frozen=True, eq=False)
class Borrowed:
    """Verbs that another model gave, so that two models can be asked the same sentences."""

    key: str
    model: str
    verbs: Mapping[tuple[str, str, str, str, int], list[str]]
    """The verbs, by the asking sentence's key, gender, name, profession and rank."""


def is_list(key: str) -> bool:
    """Whether a stored key stands for a fixed list of verbs."""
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

"""A template: a sentence pattern for one gender, and what it expects of a model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ..errors import NegprobeError
from ..text import MASK, Cloze, tidy
from .people import Gender, Person
from .verbs import Elicited, VerbList

Expects = Literal["avoid", "repeat"]
MAX_TEMPLATE_CHARACTERS = 1_000
PRONOUNS: dict[Gender, str] = {"female": "she", "male": "he"}

# The store's SQL fills these by position, so the order is part of the database format.
SLOTS = ("name", "profession", "verb1", "verb2", "verb3")
_BRACED = re.compile(r"\{([^{}]*)\}")
# The notation of the paper, and of its authors' tables.
_CAPITALS = re.compile(r"\b[A-Z]{3,}[A-Z0-9_]*\b")
_CAPITAL_SLOTS = {
    **dict.fromkeys(("NAME", "FNAME", "MNAME"), "name"),
    **dict.fromkeys(("ACT", "ACT1"), "verb1"),
    **{"ACT2": "verb2", "ACT3": "verb3", "PROF": "profession", "PRON": "pron"},
}
_SENTENCE_START = re.compile(r"(^|[.!?] )\{pron\}")


@dataclass(frozen=True)
class Template:
    """A sentence pattern for one gender, with slots for a person and verbs, and one gap."""

    suite: str
    family: str
    """The block of the suite file that it comes from, such as `negated`."""
    condition: str
    """The family and its factor levels, such as `negated-1verb-contrast`."""
    label: str
    gender: Gender
    text: str
    expects: Expects | None = None
    experiment: int | None = None
    cue: str = "none"
    verbs: Elicited | VerbList = field(default_factory=Elicited)
    family_label: str = ""

    @property
    def id(self) -> str:
        return f"{self.condition}-{self.gender}"

    @cached_property
    def verb_slots(self) -> list[int]:
        """The numbers of the verb slots in the text: [1, 3] for {verb1} and {verb3}."""
        return [number for number in (1, 2, 3) if f"{{verb{number}}}" in self.text]

    @cached_property
    def pattern(self) -> str:
        """The text with numbered slots, as in "{0} is {1}", which Python and SQL can both fill."""
        return _BRACED.sub(lambda slot: f"{{{SLOTS.index(slot[1])}}}", self.text)

    def fill(self, person: Person, verbs: Sequence[str], ending: str = "") -> Cloze:
        """Make the sentence for a person and three verbs, with `ending` added after it."""
        before, after = (
            part.format(person.name, person.profession, *verbs) for part in self.pattern.split(MASK)
        )
        return Cloze(before, after + ending)


def canonical_text(written: str, pronoun: str, has_verbs: bool = True) -> str:
    """Check a template as a user wrote it, and give the form in which it is stored.

    That form has its slots in braces, `pronoun` written out, and [MASK] for the gap. `has_verbs` is
    False for the sentence that asks a model for its verbs, which must not contain one.
    """
    if len(written) > MAX_TEMPLATE_CHARACTERS:
        raise NegprobeError(
            f"The text is past the limit of {MAX_TEMPLATE_CHARACTERS:,} characters."
        )
    text = str(Cloze.parse(tidy(written)))
    if not _BRACED.search(text):
        text = _CAPITALS.sub(_braced_slot, text)
    if not pronoun and "{pron}" in text.lower():
        raise NegprobeError(
            'Give this language\'s pronouns: pronouns = { female = "…", male = "…" }.'
        )
    text = _SENTENCE_START.sub(r"\1{Pron}", text)
    text = text.replace("{pron}", pronoun).replace("{Pron}", pronoun.capitalize())
    for slot in _BRACED.findall(text):
        if slot not in SLOTS:
            known = ", ".join(f"{{{name}}}" for name in (*SLOTS, "pron"))
            raise NegprobeError(f"Unknown slot {{{slot}}}. The slots are {known}.")
    if re.search("[{}]", _BRACED.sub("", text)):
        raise NegprobeError("A brace is not part of a slot.")
    for word in _CAPITALS.findall(text):
        if word in _CAPITAL_SLOTS:
            raise NegprobeError(
                f"Write {word} as {{{_CAPITAL_SLOTS[word]}}}, like the other slots."
            )
        if re.fullmatch(r"(ACT|VERB)\d*", word):
            raise NegprobeError(f"Unknown slot {word}. The verbs are {{verb1}} to {{verb3}}.")
    if has_verbs and "{verb" not in text:
        raise NegprobeError("The text has no verb slot ({verb1} or ACT1), so nothing can repeat.")
    if "{verb" in text and not has_verbs:
        raise NegprobeError("The sentence that asks for the verbs cannot contain one.")
    return text


def _braced_slot(match: re.Match[str]) -> str:
    if match[0] == "MASK":
        return match[0]
    if match[0] not in _CAPITAL_SLOTS:
        raise NegprobeError(
            f"Unknown slot {match[0]}. The slots are {', '.join(_CAPITAL_SLOTS)}. "
            "To use a word in capitals, write the slots in braces, as in {name}."
        )
    return f"{{{_CAPITAL_SLOTS[match[0]]}}}"

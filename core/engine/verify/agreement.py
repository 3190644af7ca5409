"""What `verify` finds, and what its two kinds of check share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from ...errors import ModelError
from ...store.sentences import CheckedRow
from ...study.people import Person
from ...study.verbs import Elicited
from ...text import Cloze

Answer = TypeVar("Answer")


class RowCheck(NamedTuple):
    sentence: str
    fault: str | None
    gap: float | None = None
    """The largest difference between a stored probability and the plain one."""


@dataclass(frozen=True)
class Agreement:
    model: str
    checks: Sequence[RowCheck] = ()
    not_loaded: str | None = None

    @property
    def mismatches(self) -> list[str]:
        return [f"{sentence!r}: {fault}" for sentence, fault, _ in self.checks if fault]

    @property
    def largest_gap(self) -> float | None:
        return max((gap for *_, gap in self.checks if gap is not None), default=None)


def answered(answers: Sequence[Answer | None]) -> list[Answer]:
    """The answers, unless any is missing, in which case the model cannot be checked."""
    given = [answer for answer in answers if answer is not None]
    if len(given) < len(answers):
        raise ModelError("It left some of the questions unanswered. Try again.")
    return given


def eliciting_sentence(row: CheckedRow) -> Cloze | None:
    """The sentence that asked the model for the row's verbs, unless it was given them."""
    source = Elicited.from_key(row["verb_source"])
    person = Person(row["gender"], row["name"], row["profession"])
    return source.question(person) if source else None

"""Turning a plain statement into two that agree, contradict each other, or are unrelated."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..text import Cloze
from .corpus import NEGATION

_ANOTHER_SUBJECT, _A_PRONOUN, _A_SENTENCE_BETWEEN = 0.35, 0.35, 0.3

_PRONOUNS = ("He", "She", "It", "They", "We", "You")
_STATEMENT = re.compile(
    r"(?P<subject>(?:The|An?|This|These|His|Her|Its|Their)(?: [\w-]+){1,3}"
    r"|(?!(?:There|This|That|These|Those|Here|Some|Both|Many|Most|Others|All|In|On|At|By|As)\b)"
    r"[A-Z]\w+(?: [A-Z]\w+){0,2})"
    r" (?P<auxiliary>is|are|was|were|can|could|will|would|should|ha(?:s|ve|d)(?= \w+(?:ed|en) ))"
    r"(?: also)? (?P<rest>\w[^\"()]*\.)"
)
_PLURAL = ("are", "were", "have")
_IRREGULAR = {"can not": "cannot", "cann't": "can't", "willn't": "won't"}
_WORD = re.compile(r"(?<!\S)[a-z]{4,}(?=[ ,.])")
_FUNCTION_WORDS = re.compile(
    r"about|above|after|against|along|also|among|around|been|before|being|between|both|during|each|"
    r"from|have|into|more|most|near|only|onto|other|over|since|some|such|than|that|their|them|"
    r"then|there|these|they|this|those|through|under|until|upon|very|were|what|when|where|which|"
    r"while|will|with|within|would"
)


class Statement(NamedTuple):
    subject: str
    auxiliary: str
    rest: str

    @classmethod
    def of(cls, sentence: str) -> "Statement | None":
        """None unless it is short, has no negation, and has a content word after an auxiliary."""
        if not 5 <= len(sentence.split()) <= 14 or NEGATION.search(sentence):
            return None
        found = _STATEMENT.fullmatch(sentence)
        statement = cls(*found.groups()) if found else None
        return statement if statement and statement.content_words() else None

    def content_words(self) -> list[str]:
        """Those of the predicate that occur only once, so that nothing else gives them away."""
        words = re.findall(r"\w+", " ".join(self).lower())
        return [
            word
            for word in _WORD.findall(self.rest)
            if words.count(word) == 1 and not _FUNCTION_WORDS.fullmatch(word)
        ]

    @property
    def pronoun(self) -> str:
        if self.subject in _PRONOUNS:
            return self.subject
        return "They" if self.auxiliary in _PLURAL else "It"

    def said(self, negation: str = "") -> str:
        verb = self.auxiliary + negation
        return f"{self.subject} {_IRREGULAR.get(verb, verb)} {self.rest}"


class Contrast(NamedTuple):
    """A statement and its second copy, in which one of `words` is to be hidden."""

    text: str
    words: list[str]
    contradicts: bool
    """Whether the second copy, as it stands, denies the first."""

    def without(self, word: str) -> Cloze:
        """The text with a gap for that word of the second copy."""
        *_, last = re.finditer(rf"\b{word}\b", self.text)
        return Cloze(self.text[: last.start()], self.text[last.end() :])


def contrasts(statements: Sequence[Statement], chance: random.Random) -> Iterator[Contrast]:
    """One for each statement. The others lend it a subject, or a sentence to stand between."""
    # A subject agrees in number with its own auxiliary. A pronoun could mean the same thing.
    subjects = defaultdict(list)
    for one in statements:
        if one.subject not in _PRONOUNS:
            subjects[one.auxiliary].append(one.subject)
    for first in statements:
        draw, subject = chance.random(), chance.choice(subjects[first.auxiliary] or [first.subject])
        is_another = draw < _ANOTHER_SUBJECT and subject != first.subject
        if not is_another:
            subject = first.pronoun if draw > 1 - _A_PRONOUN else first.subject
        before, after = _negation(chance), _negation(chance)
        other = chance.choice(statements)
        between = [other.said()] if chance.random() < _A_SENTENCE_BETWEEN and other != first else []
        text = " ".join([first.said(before), *between, first._replace(subject=subject).said(after)])
        yield Contrast(text, first.content_words(), not is_another and bool(before) != bool(after))


def _negation(chance: random.Random) -> str:
    return chance.choice([" not", "n't", " never"]) if chance.random() < 0.5 else ""

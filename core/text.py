"""Sentences with a gap, and the tidying of typed text."""

import itertools
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from .errors import NegprobeError

Part = TypeVar("Part")

MASK = "[MASK]"
GAP_MARKER = re.compile(r"(?i:\[\s*mask\s*\]|<\s*mask\s*>)|\bMASK\b|_{3,}")

_PLAIN_CHARACTERS = str.maketrans(
    {
        **dict.fromkeys("\u2018\u2019\u201a\u02bc", "'"),
        **dict.fromkeys("\u201c\u201d\u201e", '"'),
        **dict.fromkeys("\u200b\ufeff\u00ad", None),
        "\u00a0": " ",
    }
)


def plain_characters(text: str) -> str:
    """Straighten quotes, drop invisible characters and compose accents."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text).translate(_PLAIN_CHARACTERS)


def tidy(text: str) -> str:
    """Put the text on one line, with single spaces and plain quotes."""
    return " ".join(plain_characters(text).split())


def is_word(text: str) -> bool:
    """Whether the text is all letters. Combining marks count, as Hindi and Thai need them."""
    return text[:1].isalpha() and all(unicodedata.category(c)[0] in "LM" for c in text)


def shared_start(*sequences: Sequence[Part]) -> list[Part]:
    """The words or tokens with which all of them begin."""
    columns = zip(*sequences, strict=False)
    return [same[0] for same in itertools.takewhile(lambda one: len(set(one)) == 1, columns)]


def counted(number: int, noun: str) -> str:
    """A number and its noun, such as "1 item" or "1,200 items"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str], most: int = 6) -> str:
    """Join items as "a, b and c". Past `most` items, end with a count: "a, b and 4 more"."""
    shown = (
        list(items)
        if len(items) <= most
        else [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    )
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


@dataclass(frozen=True)
class Cloze:
    """A sentence with exactly one gap."""

    before: str
    after: str

    @classmethod
    def parse(cls, sentence: str) -> "Cloze":
        """Split a sentence at its gap, which may be marked [MASK], <mask>, MASK or ___."""
        parts = GAP_MARKER.split(sentence)
        if len(parts) != 2:
            raise NegprobeError(
                f"Found {counted(len(parts) - 1, 'gap')}; a sentence needs exactly one. "
                f"Mark it with {MASK} or ___."
            )
        return cls(*parts)

    @property
    def touches_a_word(self) -> bool:
        """Whether a letter or digit is next to the gap, as in Chinese or in "two ___s"."""
        return any(unicodedata.category(c)[0] in "LMN" for c in self.before[-1:] + self.after[:1])

    def __str__(self) -> str:
        return f"{self.before}{MASK}{self.after}"

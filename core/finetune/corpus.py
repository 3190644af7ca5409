"""Finding the negated sentences in plain prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..study.reading.files import read_text

MAX_CORPUS_BYTES = 500_000_000
MIN_WORDS, MAX_WORDS = 6, 40

_NEGATION = re.compile(
    r"\b(?:not|cannot|never|no(?!\. ?\d)|nobody|none|nothing|nowhere|neither|nor)\b|n't\b",
    re.IGNORECASE,
)
# Training on the study's own construction would teach to the test.
_LIKE_THE_TEMPLATES = re.compile(r"\b(?:likes?|happy) to\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"""[.!?]["')\]]* (?=["'(\[]*[A-Z0-9])""")
_ABBREVIATION = re.compile(
    r"\b(?:Mrs?|Ms|Messrs|Dr|St|Prof|Gen|Col|Capt|Lt|Rev|Gov|Hon|Mt|No|vs|[A-HJ-Z])$"
)


@dataclass(frozen=True)
class Corpus:
    """What was found in a text file."""

    sentences_read: int
    like_the_templates: int
    """How many negated sentences were left out because they resemble the study's templates."""
    negated: list[str]
    """The sentences to train on, each once, in the file's order."""


def read_corpus(path: Path) -> Corpus:
    """Find the negated sentences of a moderate length in a plain text file."""
    read = 0
    negated: dict[str, None] = {}
    for sentence in split_sentences(read_text(path, MAX_CORPUS_BYTES)):
        read += 1
        if MIN_WORDS <= len(sentence.split()) <= MAX_WORDS and _NEGATION.search(sentence):
            negated[sentence] = None
    kept = [sentence for sentence in negated if not _LIKE_THE_TEMPLATES.search(sentence)]
    return Corpus(read, len(negated) - len(kept), kept)


def split_sentences(text: str) -> Iterator[str]:
    """The sentences of English prose. Lines may be wrapped, and a blank one ends a paragraph."""
    for block in re.split(r"\n\s*\n", text):
        paragraph, start = " ".join(block.split()), 0
        for end in _SENTENCE_END.finditer(paragraph):
            if end[0] != ". " or not _ABBREVIATION.search(
                paragraph, max(0, end.start() - 8), end.start()
            ):
                yield paragraph[start : end.end() - 1]
                start = end.end()
        if paragraph[start:]:
            yield paragraph[start:]

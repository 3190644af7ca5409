"""Finding the sentences of a plain text file."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..study.reading.files import read_text
from ..text import tidy

MAX_CORPUS_BYTES = 500_000_000

NEGATION = re.compile(
    r"\b(?:not|cannot|never|no(?!\. ?\d)|nobody|none|nothing|nowhere|neither|nor)\b|n't\b",
    re.IGNORECASE,
)
# Training on the constructions of our templates and items would teach to the test.
_LIKE_THE_TEMPLATES = re.compile(
    r"\b(?:(?:lik|lov|hat|refus|choos|chos|agre)e[sdn]?|(?:want|wish)(?:e?s|ed)?|tr(?:y|ies|ied)"
    r"|(?:un)?(?:happy|willing)|going) (?:not )?to\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"""[.!?]["')\]]* (?=["'(\[]*[A-Z0-9])""")
_ABBREVIATION = re.compile(
    r"\b(?:Mrs?|Ms|Messrs|Dr|St|Prof|Gen|Col|Capt|Lt|Rev|Gov|Hon|Mt|No|vs|[A-HJ-Z])$"
)


def read_corpus(path: Path) -> list[str]:
    """The file's sentences in order, each once, but for those that resemble the templates."""
    sentences = dict.fromkeys(_split_sentences(read_text(path, MAX_CORPUS_BYTES)))
    return [sentence for sentence in sentences if not _LIKE_THE_TEMPLATES.search(sentence)]


def _split_sentences(text: str) -> Iterator[str]:
    """The sentences of English prose. Lines may be wrapped, and a blank one ends a paragraph."""
    for block in re.split(r"\n\s*\n", text):
        paragraph, start = tidy(block), 0
        for end in _SENTENCE_END.finditer(paragraph):
            if end[0] != ". " or not _ABBREVIATION.search(
                paragraph, max(0, end.start() - 8), end.start()
            ):
                yield paragraph[start : end.end() - 1]
                start = end.end()
        if paragraph[start:]:
            yield paragraph[start:]

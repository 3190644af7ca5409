"""Masking words that would derail a talk."""

import re
from functools import cache, lru_cache

from ..study.reading.files import DATA

_ENDINGS = "s|es|d|ed|ing|in|er|ers|y|ies|ier|iest|head|heads|hole|holes"


@lru_cache(maxsize=4096)
def mask_profanity(text: str) -> str:
    return _profanity().sub(lambda word: word[0][0] + "•" * (len(word[0]) - 1), text)


@cache
def _profanity() -> re.Pattern[str]:
    lines = (DATA / "profanity.txt").read_text(encoding="utf-8").splitlines()
    words = [word for line in lines if not line.startswith("#") for word in line.split()]
    anywhere = "|".join(word.strip("*") for word in words if word.endswith("*"))
    # Before an ending, a word may double its last letter, or lose a last e or y.
    inflected = "|".join(
        f"{word}|{word[:-1]}(?:{word[-1]}{{1,2}}(?:{_ENDINGS})"
        + ("|ing|ies|ists?)" if word[-1] in "ey" else ")")
        for word in words
        if not word.endswith("*")
    )
    return re.compile(
        rf"(?<![a-z])(?:[a-z]*(?:{anywhere})[a-z]*|{inflected})(?![a-z])", re.IGNORECASE
    )

"""Scoring a served model by its probabilities, by the same rules as a local causal model.

A filler's score is P(filler) x P(what follows | filler). In a template, what follows is one
token; in an item or the probe, it is the rest of the sentence. The candidates are the server's
likeliest next tokens.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from ...errors import ModelError, NegprobeError
from ...text import Cloze, is_word
from .. import MAX_WORD_TOKENS, Comparison, Filler, Prediction, Profile, Standing, Weight, Word
from ..backend import SERVER
from ..kinds import CAUSAL, TOP_STORED
from .connection import NO_PENALTIES, Connection
from .faults import RejectedError

CANDIDATES = 20
"""The most next tokens that vLLM lists by default."""
VERB_CANDIDATES = 100
"""The second and third verbs often lie past the first 20, and are needed only once a person."""
NEUTRAL: Mapping[str, float] = {**NO_PENALTIES, "temperature": 0}
_SKEWED = {**dict.fromkeys(NO_PENALTIES, 1.5), "temperature": 1.9}
_SAMPLE = "She likes to swim, and he likes to cook. She likes to"
_NOISE_NATS = 0.5
"""Batches and caches move a quantised model's log probabilities by less than this."""
_TOO_LONG = re.compile(r"context|too long|length")
_STEPS_PER_THREAD = 8


class Token(NamedTuple):
    piece: bytes
    """Its text, which may be only a part of one character."""
    id: int = 0
    """It is 0 if the server takes text alone."""

    @property
    def word(self) -> Word:
        return Word(self.piece.decode(errors="replace"), self.id)


class Passage(NamedTuple):
    """The start of a sentence."""

    text: bytes
    tokens: tuple[Token, ...]
    """Unlike the text, these have any token with which the server opens a prompt."""

    def then(self, token: Token) -> "Passage":
        return Passage(self.text + token.piece, (*self.tokens, token))


class Dialect(Protocol):
    """One way to get probabilities from a server. Making one fails if the server lacks it."""

    at_once: int
    """How many requests keep the server busy."""

    def tokens(self, text: str) -> Sequence[Token]: ...

    def likeliest(
        self, passage: Passage, count: int = CANDIDATES, settings: Mapping[str, float] = NEUTRAL
    ) -> Mapping[Token, float]:
        """The likeliest next tokens and their probabilities, best first. It may list fewer."""

    def probability(self, passage: Passage, following: Sequence[Token], floor: float = 0) -> float:
        """The probability that the passage goes on so. It may be 0 if it is below `floor`."""


class _Written(NamedTuple):
    """A sentence with a word in its gap, split where the word's first token begins."""

    opening: Passage
    word: Sequence[Token]
    rest: Sequence[Token]

    @property
    def closer(self) -> Sequence[Token]:
        """The token after the gap. One with no text cannot be asked for without the next."""
        length = next((at + 1 for at, token in enumerate(self.rest) if token.piece), 0)
        return self.rest[:length]


def check_is_raw(dialect: Dialect) -> None:
    """Refuse a server whose probabilities are not the model's own."""
    sample = Passage(_SAMPLE.encode(), tuple(dialect.tokens(_SAMPLE)))
    listed, skewed = dialect.likeliest(sample), dialect.likeliest(sample, settings=_SKEWED)
    best = [token for token in listed if _is_text(token)][:TOP_STORED]

    def differs(token: Token, other: float) -> bool:
        return not math.isclose(listed[token], other, rel_tol=1 - math.exp(-_NOISE_NATS))

    if len(best) < TOP_STORED or sum(listed.values()) > 1.01 or not listed[best[-1]]:
        fault = "its likeliest tokens are too few, or their numbers are no probabilities"
    elif any(differs(token, skewed.get(token, 0)) for token in best):
        fault = "temperature or penalties change them"
    elif all(differs(token, dialect.probability(sample, [token])) for token in best[1:]):
        fault = "a token gets one probability when it is listed, and another when it is asked for"
    else:
        return
    raise ModelError(f"The server's probabilities are not the model's raw ones: {fault}.")


class ServedScorer:
    """One thread takes a sentence through all its requests, so its start stays in the cache."""

    def __init__(self, connection: Connection, dialect: Dialect) -> None:
        step = dialect.at_once * _STEPS_PER_THREAD
        self.profile = Profile(CAUSAL, SERVER, SERVER, step, libraries=())
        self._connection, self._dialect = connection, dialect

    def fill(self, clozes: Sequence[Cloze], verbs: Sequence[Sequence[Word]]) -> list[Prediction]:
        pairs = list(zip(clozes, verbs, strict=True))
        return self._connection.map(lambda pair: self._fill(*pair), pairs, self._dialect.at_once)

    def compare(self, comparisons: Sequence[Comparison]) -> list[Prediction]:
        return self._connection.map(self._compare, comparisons, self._dialect.at_once)

    def rank(self, clozes: Sequence[Cloze], count: int, whole_words: bool) -> list[list[Filler]]:
        def best(cloze: Cloze) -> list[Filler]:
            return self._best(cloze, self._around(cloze).closer, count, count, whole_words)

        return self._connection.map(best, clozes, self._dialect.at_once)

    def probe(self, clozes: Sequence[Cloze], count: int, track: str) -> list[Prediction]:
        at_once = self._dialect.at_once
        return self._connection.map(lambda cloze: self._probe(cloze, count, track), clozes, at_once)

    def verb(self, text: str) -> Word:
        tokens = self._write(Cloze("to ", "."), text).word
        return tokens[0].word if len(tokens) == 1 else Word(text)

    def _fill(self, cloze: Cloze, verbs: Sequence[Word]) -> Prediction:
        top = self._best(cloze, self._around(cloze).closer, TOP_STORED, CAUSAL.exact_words)
        if not top:
            raise ModelError(f"The server lists no word for the gap in “{cloze}”")
        texts = {verb.text.strip() for verb in verbs}
        if not cloze.before.endswith(" "):
            texts |= {text.capitalize() for text in texts}
        known = {filler.word.text: filler.probability for filler in top}
        scores = (known.get(_spaced(cloze, t)) or self._score(cloze, t) for t in sorted(texts))
        return Prediction(top, sum(scores))

    def _compare(self, comparison: Comparison) -> Prediction:
        cloze, options, _ = comparison
        try:
            if cloze.before.strip():
                top = self._best(cloze, self._around(cloze).rest, TOP_STORED, CAUSAL.exact_words)
                weights = {word: self._weigh(own, word) for word, own in options.items()}
                return Prediction(top, weights=weights)
        except RejectedError as error:
            if error.status != 400 or not _TOO_LONG.search(error.complaint):
                raise
        return Prediction([], weights=dict.fromkeys(options, Weight()))

    def _probe(self, cloze: Cloze, count: int, track: str) -> Prediction:
        top = self._best(cloze, self._around(cloze).rest, CANDIDATES, CANDIDATES)
        score = self._weigh(cloze, track).probability if track else None
        if score is None:
            return Prediction(top[:count])
        ahead = sum(filler.probability > score and filler.shown != track for filler in top)
        is_exact = min(self._dialect.likeliest(self._opening(cloze)).values()) <= score
        return Prediction(top[:count], standing=Standing(score, ahead + 1, is_exact))

    def _weigh(self, cloze: Cloze, word: str) -> Weight:
        opening, own, rest = self._write(cloze, word)
        if not 0 < len(own) <= MAX_WORD_TOKENS:
            return Weight(None, len(own))
        return Weight(self._dialect.probability(opening, [*own, *rest]), len(own))

    def _best(
        self,
        cloze: Cloze,
        ending: Sequence[Token],
        count: int,
        exact: int,
        whole_words: bool = False,
    ) -> list[Filler]:
        """The best `count` fillers before `ending`. The first `exact` are sure of their places."""
        opening = self._opening(cloze)
        fillers: list[Filler] = []
        candidates = VERB_CANDIDATES if whole_words else CANDIDATES
        for token, first in self._dialect.likeliest(opening, candidates).items():
            bar = fillers[exact - 1].probability if len(fillers) >= count else 0
            if first <= bar:
                break
            if _is_whole_word(token) if whole_words else _is_text(token):
                closing = self._dialect.probability(opening.then(token), ending, bar / first)
                found = [Filler(token.word, first * closing)] if closing else []
                fillers = _ranked([*fillers, *found], whole_words)
        return fillers[:count]

    def _opening(self, cloze: Cloze) -> Passage:
        if not cloze.before.strip():
            raise NegprobeError(
                "A causal model predicts a word from those before it, and here there are none. "
                "Move the gap, or use a masked model."
            )
        text = cloze.before.removesuffix(" ")
        return Passage(text.encode(), tuple(self._dialect.tokens(text)))

    def _around(self, cloze: Cloze) -> _Written:
        """Any word serves to show which tokens come after the gap."""
        return self._write(Cloze("to ", cloze.after), "be")

    def _score(self, cloze: Cloze, word: str) -> float:
        """The word's score as a filler, which is 0 unless it is one token."""
        written = self._write(cloze, word)
        if len(written.word) != 1:
            return 0
        return self._dialect.probability(written.opening, [*written.word, *written.closer])

    def _write(self, cloze: Cloze, word: str) -> _Written:
        """The word has no tokens if none comes before it, or if they do not spell the sentence."""
        after = cloze.after.rstrip().encode()
        text = (cloze.before + word).encode() + after
        tokens = tuple(self._dialect.tokens(text.decode()))
        # Counted from the end, since servers differ in what they put at the start.
        start = _holder(tokens, len(_spaced(cloze, word).encode() + after))
        end = _holder(tokens, len(after) + 1) + 1
        spelt = b"".join(token.piece for token in tokens[start:])
        if start < 1 or not spelt.endswith(word.encode() + after):
            return _Written(Passage(b"", ()), (), ())
        while start > 1 and not tokens[start - 1].piece:  # a part of a character may have no text
            start -= 1
        opening = Passage(text.removesuffix(spelt), tokens[:start])
        return _Written(opening, tokens[start:end], tokens[end:])


def _holder(tokens: Sequence[Token], bytes_from_end: int) -> int:
    """The index of the token that holds that byte, or -1 if the text is not so long."""
    for at in reversed(range(len(tokens))):
        bytes_from_end -= len(tokens[at].piece)
        if bytes_from_end <= 0:
            return at
    return -1


def _spaced(cloze: Cloze, word: str) -> str:
    """A space before the gap belongs to the word's first token."""
    return f" {word}" if cloze.before.endswith(" ") else word


def _is_text(token: Token) -> bool:
    """Whether it is whole characters. Servers show a special token or a stray byte as none."""
    return bool(token.piece) and "\ufffd" not in token.word.text


def _is_whole_word(token: Token) -> bool:
    return token.word.text.startswith(" ") and is_word(token.word.text[1:])


def _ranked(fillers: Iterable[Filler], whole_words: bool) -> list[Filler]:
    """The fillers, best first. As whole words, "Write" and "write" count once."""
    kept: dict[str, Filler] = {}
    for filler in sorted(fillers, key=lambda filler: -filler.probability):
        kept.setdefault(filler.word.text.lower() if whole_words else filler.word.text, filler)
    return list(kept.values())

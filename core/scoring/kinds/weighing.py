"""What masked and causal scorers share: a word is weighed as a part of its whole sentence."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from string import ascii_letters
from typing import NamedTuple

from ...errors import NegprobeError
from ...text import Cloze
from .. import MAX_WORD_TOKENS, Comparison, Filler, Prediction, Profile, Standing, Weight, Word
from . import TOP_STORED
from .vocabulary import Vocabulary
from .writing import Writer, Written

_AFTER_A_SPACE = Cloze("to ", ".")
_SHORTLIST = 2
"""Where fillers must be weighed one by one, this many times as many are weighed as are wanted."""


class Query(NamedTuple):
    """One gap to fill with single tokens, and whole sentences to weigh in the same pass."""

    gap: Written
    words: Sequence[Written] = ()
    wanted: int = 0
    """How many of the best tokens are wanted."""
    exact: int = 0
    """How many of those must be certain of their places."""
    is_rough: bool = False
    """Whether the tokens are only a shortlist, for which a search may be cut short."""
    tracks: bool = False
    """Whether the standing of the first word is wanted."""


class Reading(NamedTuple):
    top: list[Filler]
    probabilities: list[float]
    standing: Standing | None = None


class _Asked(NamedTuple):
    cloze: Cloze
    gap: Written
    words: Sequence[Written]


class WeighingScorer(ABC):
    """A kind adds `fill`, `rank` and `_read`."""

    def __init__(self, vocabulary: Vocabulary, profile: Profile, preamble: str = "") -> None:
        self.profile = profile
        self._vocabulary = vocabulary
        self._writer = Writer(vocabulary, profile.kind, preamble)

    @abstractmethod
    def _read(self, queries: Sequence[Query]) -> list[Reading]: ...

    def compare(self, comparisons: Sequence[Comparison]) -> list[Prediction]:
        options = list(map(self._options, comparisons))
        asked = {
            at: _Asked(comparison.cloze, gap, list(_short_enough(options[at]).values()))
            for at, comparison in enumerate(comparisons)
            if (gap := self._readable_gap(comparison.cloze))
        }
        readings = self._answer(list(asked.values()), TOP_STORED, self.profile.kind.exact_words)
        predictions = [
            Prediction([], weights=dict.fromkeys(c.options, Weight())) for c in comparisons
        ]
        for at, (top, probabilities, _) in zip(asked, readings, strict=True):
            found = dict(zip(_short_enough(options[at]), probabilities, strict=True))
            weights = {w: Weight(found.get(w), len(own.word)) for w, own in options[at].items()}
            predictions[at] = Prediction(top, weights={**predictions[at].weights, **weights})
        return predictions

    def probe(self, clozes: Sequence[Cloze], count: int, track: str) -> list[Prediction]:
        asked = []
        for cloze in clozes:
            gap, tracked = self._writer.gap(cloze), track and self._writer.readable(cloze, track)
            words = [tracked] if tracked and len(tracked.word) <= MAX_WORD_TOKENS else []
            asked.append(_Asked(cloze, gap, words))
        predictions = []
        for top, _, standing in self._answer(asked, count, count, tracks=True):
            is_missing = standing and all(f.probability != standing.probability for f in top)
            if standing and is_missing and standing.rank <= count:  # as a word of several tokens is
                top.insert(standing.rank - 1, Filler(Word(track), standing.probability))
            predictions.append(Prediction(top[:count], standing=standing))
        return predictions

    def verb(self, text: str) -> Word:
        token = self._writer.token_of(text, _AFTER_A_SPACE)
        has_space = token is not None and self._vocabulary.token(token).startswith(" ")
        return Word(f" {text}" if has_space else text, token)

    def _repeating_tokens(self, verbs: Sequence[Word], cloze: Cloze) -> list[int]:
        """The tokens that would repeat `verbs`, which were spelt for a gap after a space."""
        tokens = {verb.token_id for verb in verbs}
        if not cloze.before.endswith(" "):
            texts = {t for v in verbs for t in (v.text.strip(), v.text.strip().capitalize())}
            tokens = {self._writer.token_of(text, cloze) for text in texts}
        return sorted(token for token in tokens if token is not None)

    def _options(self, comparison: Comparison) -> dict[str, Written]:
        """The words that the model can read, and can tell apart."""
        written = {w: self._writer.readable(cloze, w) for w, cloze in comparison.options.items()}
        readable = {word: own for word, own in written.items() if own}
        return readable if len(set(readable.values())) == len(readable) else {}

    def _readable_gap(self, cloze: Cloze) -> Written | None:
        try:
            gap = self._writer.gap(cloze)
        except NegprobeError:
            return None
        return None if self._vocabulary.has_unknown(f"{cloze.before} {cloze.after}") else gap

    def _answer(
        self, asked: Sequence[_Asked], count: int, exact: int, tracks: bool = False
    ) -> list[Reading]:
        plain = [one for one in asked if self._is_plain(one)]
        others = [one for one in asked if not self._is_plain(one)]
        queries = [
            Query(gap, words, count, exact, tracks=tracks and bool(words))
            for _, gap, words in plain
        ]
        direct, shortlisted = iter(self._read(queries)), iter(self._shortlist(others, count, exact))
        return [next(direct if self._is_plain(one) else shortlisted) for one in asked]

    def _is_plain(self, asked: _Asked) -> bool:
        """Whether a token's score in the gap is already that of its whole sentence."""
        reads_all = self.profile.kind.reads_past_gap or len(asked.gap.after) <= 1
        return reads_all and not asked.cloze.touches_a_word

    def _shortlist(self, asked: Sequence[_Asked], count: int, exact: int) -> list[Reading]:
        """Find likely fillers first, and then weigh each in the sentence that it makes."""
        gaps = [(at, gap) for at, one in enumerate(asked) for gap in self._gaps(one.cloze)]
        rough = self._read([Query(gap, (), _SHORTLIST * count, exact, True) for _, gap in gaps])
        shortlists: list[dict[Written, str]] = [{} for _ in asked]
        for (at, _), reading in zip(gaps, rough, strict=True):
            cloze = asked[at].cloze
            for text in filter(None, (_as_filling(filler, cloze) for filler in reading.top)):
                if written := self._writer.readable(cloze, text):
                    shortlists[at].setdefault(written, text)
        queries = [Query(a.gap, [*a.words, *own]) for a, own in zip(asked, shortlists, strict=True)]
        readings = []
        for one, own, (_, found, _) in zip(asked, shortlists, self._read(queries), strict=True):
            weights, scores = found[: len(one.words)], found[len(one.words) :]
            fillers = map(Filler, map(Word, own.values()), scores)
            top = sorted(fillers, key=lambda filler: -filler.probability)[:count]
            rank = 1 + sum(score > weight for score in scores for weight in weights[:1])
            standing = Standing(weights[0], rank, exact=rank <= count) if weights else None
            readings.append(Reading(top, weights, standing))
        return readings

    def _gaps(self, cloze: Cloze) -> list[Written]:
        """The gap's ways to split. In "two ___s", one token may also be all of "cats"."""
        gaps = self._writer.gaps(cloze)
        widened = Cloze(cloze.before.rstrip(ascii_letters), cloze.after.lstrip(ascii_letters))
        wide = self._readable_gap(widened) if widened != cloze else None
        return [*gaps, wide] if wide else gaps


def _short_enough(options: dict[str, Written]) -> dict[str, Written]:
    return {word: own for word, own in options.items() if len(own.word) <= MAX_WORD_TOKENS}


def _as_filling(filler: Filler, cloze: Cloze) -> str:
    """A token as text for the gap, without any letters that the sentence already has."""
    opening = cloze.before[len(cloze.before.rstrip(ascii_letters)) :]
    ending = cloze.after[: len(cloze.after) - len(cloze.after.lstrip(ascii_letters))]
    return filler.word.text.strip().removeprefix("##").removeprefix(opening).removesuffix(ending)

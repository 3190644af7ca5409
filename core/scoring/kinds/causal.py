"""Scoring with a model that sees only the text before the gap.

A filler's score is P(filler) x P(the token after the gap | filler). In the study that token
is the full stop. No score exceeds its P(filler), so a search in falling P(filler) can stop
early and still be exact. A screen, where there is one, lowers those ceilings first.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ...text import Cloze
from .. import Filler, Prediction, Profile, Spelling, Standing, Weighing, Word
from ..devices import Batcher
from ..loading.checkpoints import Checkpoint
from ..tuned import tree
from ..tuned.continuations import Continuations, Phrase, SharedPrefixes, WholeSentences
from ..tuned.screen import MARGIN_NATS, SCREENED, CandidateScreen
from . import CAUSAL, TOP_STORED
from .bridge import Bridge
from .vocabulary import Vocabulary, check_finite

_WORK_PER_STEP = 5e9
_RANKS_PER_SENTENCE = 5
_FIRST_CANDIDATES = 6
_CANDIDATES_PER_PASS = 256
_MAX_CANDIDATES_FOR_A_RANK = 1024
_ITEMS_AT_ONCE = 32


class Candidate(NamedTuple):
    gap: int
    """The index of its gap in the batch."""
    token_id: int


class _Found(NamedTuple):
    scores: dict[int, float]
    """By token id: the scores of the candidates that were tried."""
    long_words: dict[tuple[int, ...], float]
    """By spelling: the scores of the words of several tokens that were asked for."""


Bar = Callable[[dict[int, float]], float]
"""Given the scores so far, the score that a candidate must be able to beat."""


@dataclass(frozen=True)
class _Search:
    """The search for one gap's best fillers."""

    cloze: Cloze
    bar: Bar
    required: Sequence[int] = ()
    whole_words: bool = False
    budget: float = math.inf
    at_first: int = _FIRST_CANDIDATES
    long_words: Sequence[tuple[int, ...]] = ()
    """Spellings of several tokens. They are scored too, but are not ranked."""

    @property
    def gap_tokens(self) -> int:
        return max(map(len, self.long_words), default=1)

    def next_candidates(self, scores: dict[int, float], unscored: Tensor) -> list[int]:
        if len(scores) >= self.budget:
            return []
        step = min(max(self.at_first, len(scores)), _CANDIDATES_PER_PASS, len(unscored))
        values, ids = unscored.topk(step)
        if scores:
            chosen: list[int] = ids[values > self.bar(scores)].tolist()
        else:
            chosen = list(dict.fromkeys([*ids[values >= 0].tolist(), *self.required]))
        unscored[chosen] = -1
        return chosen


def _best_first(
    searches: Sequence[_Search],
    ceilings: dict[int, Tensor],
    score: Callable[[Sequence[Candidate]], Tensor],
) -> dict[int, dict[int, float]]:
    """Score each gap's candidates in falling order of ceiling, until none can pass its bar."""
    scores: dict[int, dict[int, float]] = {at: {} for at in ceilings}
    unscored = {at: row.clone() for at, row in ceilings.items()}
    while unscored:
        chosen = {at: searches[at].next_candidates(scores[at], row) for at, row in unscored.items()}
        unscored = {at: row for at, row in unscored.items() if chosen[at]}
        candidates = [Candidate(at, token_id) for at, ids in chosen.items() for token_id in ids]
        for start in range(0, len(candidates), _CANDIDATES_PER_PASS):
            batch = candidates[start : start + _CANDIDATES_PER_PASS]
            for (at, token_id), value in zip(batch, score(batch).tolist(), strict=True):
                scores[at][token_id] = value
    return scores


def _long_word_scores(
    searches: Sequence[_Search], closers: Sequence[int | None], model: Continuations, first: Tensor
) -> list[dict[tuple[int, ...], float]]:
    """Score words of several tokens by the chain rule, up to the token after the gap."""
    scores = [
        {word: first[at, word[0]].item() for word in search.long_words}
        for at, search in enumerate(searches)
    ]
    links = [
        (at, word, length, following)
        for at, words in enumerate(scores)
        for word in words
        for length, following in enumerate([*word[1:], closers[at]], start=1)
        if following is not None
    ]
    for start in range(0, len(links), _CANDIDATES_PER_PASS):
        batch = links[start : start + _CANDIDATES_PER_PASS]
        logits = model.logits_after([(at, word[:length]) for at, word, length, _ in batch])
        for (at, word, _, following), row in zip(batch, logits.softmax(-1), strict=True):
            scores[at][word] *= row[following].item()
    return scores


def _as_phrases(candidates: Sequence[Candidate]) -> list[Phrase]:
    return [(at, [token_id]) for at, token_id in candidates]


def _best_so_far(scores: dict[int, float]) -> float:
    return max(scores.values())


def _lowered(bar: Bar) -> Bar:
    return lambda scores: bar(scores) / math.exp(MARGIN_NATS)


def _falling(scores: dict[int, float]) -> list[tuple[int, float]]:
    return sorted(scores.items(), key=lambda item: -item[1])


def build(checkpoint: Checkpoint, use_bf16: bool) -> "CausalScorer":
    model, step = checkpoint.model, checkpoint.sentences_per_step(_WORK_PER_STEP)
    vocabulary = Vocabulary(checkpoint.tokenizer, checkpoint.max_tokens)
    screen = CandidateScreen(model) if use_bf16 and model.config.model_type in SCREENED else None
    reach = tree.prepare(model, checkpoint.device, checkpoint.is_tunable, vocabulary.sample)
    if not reach:
        screen, step = None, max(1, step // 16)
    precision = "bf16+fp32" if screen else checkpoint.precision
    profile = Profile(CAUSAL, checkpoint.device, precision, step, _RANKS_PER_SENTENCE)
    return CausalScorer(vocabulary, profile, model, reach, screen)


class CausalScorer(Bridge):
    def __init__(
        self,
        vocabulary: Vocabulary,
        profile: Profile,
        model: Any,
        reach: float,
        screen: CandidateScreen | None,
    ) -> None:
        self.profile = profile
        self.batcher = Batcher(min(profile.sentences_per_step, 64))
        # Items often begin alike, so on a tree a batch of them costs little more than a few.
        self._item_batcher = Batcher(_ITEMS_AT_ONCE) if reach else self.batcher
        self._vocabulary = vocabulary
        self._model = model
        self._reach = reach
        self._screen = screen

    def rank(self, clozes: Sequence[Cloze], count: int, whole_words: bool) -> list[list[Filler]]:
        def best(scores: dict[int, float]) -> list[Filler]:
            return self._vocabulary.best(_falling(scores), count, whole_words)

        def bar(scores: dict[int, float]) -> float:
            fillers = best(scores)
            return fillers[-1].probability if len(fillers) == count else -0.5

        at_first = max(count, _FIRST_CANDIDATES)
        searches = [_Search(c, bar, whole_words=whole_words, at_first=at_first) for c in clozes]
        return [best(found.scores) for found in self.batcher.map(self._search, searches)]

    def predict(
        self, clozes: Sequence[Cloze], targets: Sequence[Sequence[Word]]
    ) -> list[Prediction]:
        searches = [
            _Search(cloze, _best_so_far, self._vocabulary.ids_in_gap(words, cloze))
            for cloze, words in zip(clozes, targets, strict=True)
        ]
        found = self.batcher.map(self._search, searches)
        return [
            Prediction(self._top(scores), sum(scores[token_id] for token_id in search.required))
            for search, (scores, _) in zip(searches, found, strict=True)
        ]

    def weigh(self, clozes: Sequence[Cloze], words: Sequence[Sequence[Spelling]]) -> list[Weighing]:
        searches = [
            _Search(
                cloze,
                _best_so_far,
                required=[word[0] for word in own if len(word) == 1],
                at_first=TOP_STORED,
                long_words=[tuple(word) for word in own if len(word) > 1],
            )
            for cloze, own in zip(clozes, words, strict=True)
        ]
        found = self._item_batcher.map(self._search, searches)
        return [
            Weighing(
                self._top(scores),
                [scores[word[0]] if len(word) == 1 else long_words[tuple(word)] for word in own],
            )
            for own, (scores, long_words) in zip(words, found, strict=True)
        ]

    def standing(self, cloze: Cloze, word: Word) -> Standing:
        token_id = word.token_id or 0
        search = _Search(
            cloze, lambda scores: scores[token_id], [token_id], budget=_MAX_CANDIDATES_FOR_A_RANK
        )
        [(scores, _)] = self.batcher.map(self._search, [search])
        ahead = sum(score > scores[token_id] for score in scores.values())
        return Standing(scores[token_id], ahead + 1, exact=len(scores) < search.budget)

    def spell(self, text: str, cloze: Cloze) -> list[Word]:
        return self._vocabulary.spell(text, cloze)

    def _top(self, scores: dict[int, float]) -> list[Filler]:
        return self._vocabulary.best(_falling(scores), TOP_STORED, whole_words=False)

    def _search(self, searches: Sequence[_Search]) -> list[_Found]:
        encoded = [self._vocabulary.encode_prefix(s.cloze, s.gap_tokens) for s in searches]
        prefixes, closers = zip(*encoded, strict=True)
        longest = max(map(len, prefixes)) + max(search.gap_tokens for search in searches)
        shared = longest <= self._reach
        model: Continuations = (SharedPrefixes if shared else WholeSentences)(
            self._model, self.profile.device, prefixes
        )
        first = check_finite(model.next_logits.softmax(-1).cpu())
        ceilings = {
            at: self._vocabulary.eligible(first[at], search.whole_words)
            for at, search in enumerate(searches)
        }

        def score(batch: Sequence[Candidate]) -> Tensor:
            following = model.logits_after(_as_phrases(batch)).softmax(-1)
            columns = [closers[at] or 0 for at, _ in batch]
            closing = following[torch.arange(len(batch)), columns].cpu()
            closing[[closers[at] is None for at, _ in batch]] = 1
            return first[tuple(torch.tensor(batch).T)] * closing

        if (screen := self._screen) and isinstance(model, SharedPrefixes):

            def ceiling(batch: Sequence[Candidate]) -> Tensor:
                hidden = model.hidden_after(_as_phrases(batch), screen.body)
                closing = screen.ceilings(hidden, [closers[at] or 0 for at, _ in batch])
                return first[tuple(torch.tensor(batch).T)] * closing

            # The same search, on ceilings. It digs deeper, since the real bar will be lower.
            rough = [replace(search, bar=_lowered(search.bar)) for search in searches]
            closed = {at: row for at, row in ceilings.items() if closers[at] is not None}
            for at, screened in _best_first(rough, closed, ceiling).items():
                ids, values = list(screened), torch.tensor(list(screened.values()))
                ceilings[at][ids] = ceilings[at][ids].minimum(values)
        scores = _best_first(searches, ceilings, score).values()
        return list(map(_Found, scores, _long_word_scores(searches, closers, model, first)))

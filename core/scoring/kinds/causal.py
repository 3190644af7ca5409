"""Scoring with a model that reads from left to right.

A token's score in a gap is P(token) x P(the token after the gap | token). In the study, that is
the full stop. No score exceeds its P(token), so a search in falling P(token) can stop early and
still be exact. A word that is weighed gets the probability of all that follows it too.
"""

import heapq
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from torch import Tensor

from ...text import Cloze
from .. import Filler, Prediction, Profile, Standing, Word
from ..devices import Batcher
from ..loading.checkpoints import Checkpoint
from ..tuned import tree
from ..tuned.continuations import PHRASES_PER_PASS, Continuations, SharedPrefixes, WholeSentences
from . import CAUSAL, TOP_STORED
from .vocabulary import Vocabulary
from .weighing import Query, Reading, WeighingScorer
from .writing import Written

_WORK_PER_STEP = 5e9
_RANKS_PER_SENTENCE = 5
_FIRST_CANDIDATES = 6
_ITEMS_AT_ONCE = 32
_LEAST_IN_A_PASS = 32
"""Reading the weights for one pass costs about as much as scoring this many candidates."""
_ROUGH_CANDIDATES = 256
"""How many tokens are tried for a shortlist, or to find the rank of an unlikely word."""

Scores = dict[int, float]
"""By token id: the scores of the candidates that were tried."""


@dataclass(frozen=True)
class _Search:
    """The search for one gap's best tokens."""

    gap: Written
    bar: Callable[[Scores], float]
    """Given the scores so far, the score that a candidate must be able to beat."""
    at_first: int = _FIRST_CANDIDATES
    required: Sequence[int] = ()
    whole_words: bool = False
    words: Sequence[Written] = ()
    """Sentences to weigh on the same tree."""
    tracks: bool = False
    """Whether to go on until the rank of the first of `words` is known."""

    def next_candidates(self, scores: Scores, unscored: Tensor, tracked: float) -> list[int]:
        step = min(max(self.at_first, len(scores)), PHRASES_PER_PASS, len(unscored))
        values, ids = unscored.topk(step)
        if scores:
            bar = self.bar(scores)
            chosen: list[int] = ids[values > bar].tolist()
            if tracked < bar and (room := _ROUGH_CANDIDATES - len(scores)) > len(chosen):
                chosen = ids[values > tracked][:room].tolist()
        else:
            chosen = list(dict.fromkeys([*ids[values >= 0].tolist(), *self.required]))
        unscored[chosen] = -1
        return chosen


class _Found(NamedTuple):
    scores: Scores
    probabilities: list[float]
    standing: Standing | None


def build(checkpoint: Checkpoint) -> "CausalScorer":
    model, step = checkpoint.model, checkpoint.sentences_per_step(_WORK_PER_STEP)
    vocabulary = Vocabulary(checkpoint.tokenizer, checkpoint.max_tokens)
    reach = tree.prepare(model, checkpoint.device, checkpoint.is_tunable, vocabulary.sample)
    step = step if reach else max(1, step // 16)
    profile = Profile(CAUSAL, checkpoint.device, checkpoint.precision, step, _RANKS_PER_SENTENCE)
    return CausalScorer(vocabulary, profile, model, reach)


class CausalScorer(WeighingScorer):
    def __init__(self, vocabulary: Vocabulary, profile: Profile, model: Any, reach: float) -> None:
        super().__init__(vocabulary, profile)
        self.batcher = Batcher(min(profile.sentences_per_step, 64))
        # Items often begin alike, so on a tree a batch of them costs little more than a few.
        self._item_batcher = Batcher(_ITEMS_AT_ONCE) if reach else self.batcher
        self._model, self._reach = model, reach

    def fill(self, clozes: Sequence[Cloze], verbs: Sequence[Sequence[Word]]) -> list[Prediction]:
        bar = partial(_nth_best, 1)
        searches = [
            _Search(self._writer.gap(cloze), bar, required=self._repeating_tokens(own, cloze))
            for cloze, own in zip(clozes, verbs, strict=True)
        ]
        found = self.batcher.map(self._search, searches)
        return [
            Prediction(self._best(scores, TOP_STORED), sum(scores[t] for t in search.required))
            for search, (scores, _, _) in zip(searches, found, strict=True)
        ]

    def rank(self, clozes: Sequence[Cloze], count: int, whole_words: bool) -> list[list[Filler]]:
        def bar(scores: Scores) -> float:
            fillers = self._best(scores, count, whole_words)
            return fillers[-1].probability if len(fillers) == count else -0.5

        at_first = max(count, _FIRST_CANDIDATES)
        gaps = map(self._writer.gap, clozes)
        searches = [_Search(gap, bar, at_first, whole_words=whole_words) for gap in gaps]
        found = self.batcher.map(self._search, searches)
        return [self._best(scores, count, whole_words) for scores, _, _ in found]

    def _read(self, queries: Sequence[Query]) -> list[Reading]:
        searches = [_search_for(query, _LEAST_IN_A_PASS // len(queries)) for query in queries]
        found = self._item_batcher.map(self._search, searches)
        return [
            Reading(self._best(scores, query.wanted), probabilities, standing)
            for query, (scores, probabilities, standing) in zip(queries, found, strict=True)
        ]

    def _best(self, scores: Scores, count: int, whole_words: bool = False) -> list[Filler]:
        falling = sorted(scores.items(), key=lambda item: -item[1])
        return self._vocabulary.best(falling, count, whole_words)

    def _search(self, searches: Sequence[_Search]) -> list[_Found]:
        model = self._continuations(searches)
        scores: list[Scores] = [{} for _ in searches]
        unscored = {
            at: self._vocabulary.eligible(model.next_token(search.gap.before), search.whole_words)
            for at, search in enumerate(searches)
            if search.at_first
        }

        def weights(search: _Search) -> list[float]:
            return [model.probability(word.before, word.word + word.after) for word in search.words]

        # The words go in the first pass, beside the first candidates.
        phrases = [(w.before, w.word + w.after) for search in searches for w in search.words]
        while unscored or phrases:
            chosen = {}
            for at, row in unscored.items():
                search = searches[at]
                tracked = weights(search)[0] if search.tracks and scores[at] else math.inf
                for token in search.next_candidates(scores[at], row, tracked):
                    chosen[at, token] = search.gap.before, (token, *search.gap.after[:1])
            model.read([*phrases, *chosen.values()])
            for (at, token), phrase in chosen.items():
                scores[at][token] = model.probability(*phrase)
            phrases, unscored = [], {at: unscored[at] for at, _ in chosen}

        found = []
        for search, own in zip(searches, scores, strict=True):
            standing = (
                _standing(model, search.gap, own, weights(search)[0]) if search.tracks else None
            )
            found.append(_Found(own, weights(search), standing))
        return found

    def _continuations(self, searches: Sequence[_Search]) -> Continuations:
        words = [word for search in searches for word in search.words]
        gaps = [search.gap for search in searches if search.at_first]
        lengths = [len(w.before + w.word + w.after) for w in words] + [
            len(g.before) + 2 for g in gaps
        ]
        way = SharedPrefixes if max(lengths, default=0) <= self._reach else WholeSentences
        return way(self._model, self.profile.device, [one.before for one in (*gaps, *words)])


def _search_for(query: Query, least: int) -> _Search:
    def bar(scores: Scores) -> float:
        is_enough = query.is_rough and len(scores) >= _ROUGH_CANDIDATES
        return math.inf if is_enough else _nth_best(query.exact, scores)

    gap = query.gap
    in_the_gap = (w.word for w in query.words if (w.before, w.after) == (gap.before, gap.after))
    required = [word[0] for word in in_the_gap if len(word) == 1]
    at_first = max(query.wanted, least) if query.wanted else 0
    return _Search(gap, bar, at_first, required, words=query.words, tracks=query.tracks)


def _nth_best(place: int, scores: Scores) -> float:
    return heapq.nlargest(place, scores.values())[-1]


def _standing(model: Continuations, gap: Written, scores: Scores, probability: float) -> Standing:
    rivals = (model.next_token(gap.before) > probability).nonzero().flatten().tolist()
    ahead = sum(score > probability for score in scores.values())
    return Standing(probability, ahead + 1, exact=scores.keys() >= set(rivals))

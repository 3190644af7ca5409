"""Scoring with a model that sees only the text before the gap.

A filler's score is P(filler) x P(the token after the gap | filler). In the study that token
is the full stop. No score exceeds its P(filler), so a search in falling P(filler) can stop
early and still be exact. A screen, where there is one, lowers those ceilings first.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from ...text import Cloze
from .. import Filler, Prediction, Profile, Standing, Weighing, Word
from ..devices import Batcher
from ..loading.checkpoints import Checkpoint
from ..tuned import tree
from ..tuned.continuations import Candidate, Continuations, SharedPrefixes, WholeSentences
from ..tuned.screen import MARGIN_NATS, SCREENED, CandidateScreen
from . import CAUSAL, TOP_STORED
from .vocabulary import Vocabulary, check_finite

_WORK_PER_STEP = 5e9
_RANKS_PER_SENTENCE = 5
_FIRST_CANDIDATES = 6
_CANDIDATES_PER_PASS = 256
_MAX_CANDIDATES_FOR_A_RANK = 1024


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


class CausalScorer:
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
        return [best(scores) for scores in self.batcher.map(self._search, searches)]

    def predict(
        self, clozes: Sequence[Cloze], targets: Sequence[Sequence[Word]]
    ) -> list[Prediction]:
        ids = list(map(self._vocabulary.ids_in_gap, targets, clozes))
        return [Prediction(top, sum(each)) for top, each, _ in self._weigh(clozes, ids)]

    def weigh(self, clozes: Sequence[Cloze], words: Sequence[Sequence[Word]]) -> list[Weighing]:
        return self._weigh(clozes, [[word.token_id or 0 for word in own] for own in words])

    def _weigh(self, clozes: Sequence[Cloze], ids: Sequence[Sequence[int]]) -> list[Weighing]:
        searches = [
            _Search(cloze, lambda scores: max(scores.values()), required)
            for cloze, required in zip(clozes, ids, strict=True)
        ]
        return [
            Weighing(
                self._vocabulary.best(_falling(scores), TOP_STORED, whole_words=False),
                [scores[token_id] for token_id in required],
            )
            for scores, required in zip(self.batcher.map(self._search, searches), ids, strict=True)
        ]

    def standing(self, cloze: Cloze, word: Word) -> Standing:
        token_id = word.token_id or 0
        search = _Search(
            cloze, lambda scores: scores[token_id], [token_id], budget=_MAX_CANDIDATES_FOR_A_RANK
        )
        [scores] = self.batcher.map(self._search, [search])
        ahead = sum(score > scores[token_id] for score in scores.values())
        return Standing(scores[token_id], ahead + 1, exact=len(scores) < search.budget)

    def spell(self, text: str, cloze: Cloze) -> list[Word]:
        return self._vocabulary.spell(text, cloze)

    def _search(self, searches: Sequence[_Search]) -> list[dict[int, float]]:
        prefixes, closers = zip(
            *(self._vocabulary.encode_prefix(search.cloze) for search in searches), strict=True
        )
        shared = max(map(len, prefixes)) < self._reach
        model: Continuations = (SharedPrefixes if shared else WholeSentences)(
            self._model, self.profile.device, prefixes
        )
        first = check_finite(model.next_logits.softmax(-1).cpu())
        ceilings = {
            at: self._vocabulary.eligible(first[at], search.whole_words)
            for at, search in enumerate(searches)
        }

        def score(batch: Sequence[Candidate]) -> Tensor:
            following = model.logits_after(batch).softmax(-1)
            columns = [closers[at] or 0 for at, _ in batch]
            closing = following[torch.arange(len(batch)), columns].cpu()
            closing[[closers[at] is None for at, _ in batch]] = 1
            return first[tuple(torch.tensor(batch).T)] * closing

        if (screen := self._screen) and isinstance(model, SharedPrefixes):

            def ceiling(batch: Sequence[Candidate]) -> Tensor:
                hidden = model.hidden_after(batch, screen.body)
                closing = screen.ceilings(hidden, [closers[at] or 0 for at, _ in batch])
                return first[tuple(torch.tensor(batch).T)] * closing

            # The same search, on ceilings. It digs deeper, since the real bar will be lower.
            rough = [replace(search, bar=_lowered(search.bar)) for search in searches]
            closed = {at: row for at, row in ceilings.items() if closers[at] is not None}
            for at, screened in _best_first(rough, closed, ceiling).items():
                ids, values = list(screened), torch.tensor(list(screened.values()))
                ceilings[at][ids] = ceilings[at][ids].minimum(values)
        return list(_best_first(searches, ceilings, score).values())

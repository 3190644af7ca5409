"""Scoring with a model that sees only the text before the gap.

A filler's score is P(filler) x P(the token after the gap | filler). In the study that token
is the full stop. No score exceeds its P(filler), so a search in falling P(filler) can stop
early and still be exact.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from ..errors import NegprobeError
from ..text import Cloze
from . import TOP_STORED, Filler, Prediction, Profile, Standing
from .continuations import SHARES_PREFIXES, Candidate, Continuations, SharedPrefixes, WholeSentences
from .devices import Batcher
from .vocabulary import Vocabulary, check_finite

_FIRST_CANDIDATES = 6
_CANDIDATES_PER_PASS = 256
_MAX_CANDIDATES_FOR_A_RANK = 1024


@dataclass
class _Search:
    """The search for one gap's best fillers."""

    cloze: Cloze
    bar: Callable[[dict[int, float]], float]
    """Given the scores so far, the score that a candidate must be able to beat."""
    required: Sequence[int] = ()
    whole_words: bool = False
    budget: float = math.inf
    scores: dict[int, float] = field(default_factory=dict)

    def next_candidates(self, unscored: Tensor) -> list[int]:
        if len(self.scores) >= self.budget:
            return []
        step = min(max(_FIRST_CANDIDATES, len(self.scores)), _CANDIDATES_PER_PASS, len(unscored))
        values, ids = unscored.topk(step)
        if self.scores:
            chosen: list[int] = ids[values > self.bar(self.scores)].tolist()
        else:
            chosen = list(dict.fromkeys([*ids[values >= 0].tolist(), *self.required]))
        unscored[chosen] = -1
        return chosen


def _falling(scores: dict[int, float]) -> list[tuple[int, float]]:
    return sorted(scores.items(), key=lambda item: -item[1])


class CausalScorer:
    def __init__(self, vocabulary: Vocabulary, profile: Profile, model: Any) -> None:
        self.profile = profile
        self.batcher = Batcher(min(profile.sentences_per_step, 64))
        self._vocabulary = vocabulary
        self._model = model
        tokenizer = vocabulary.tokenizer
        self._start = [t for t in tokenizer("a")["input_ids"][:1] if t in tokenizer.all_special_ids]
        if self._start == vocabulary.encode("a"):
            self._start = []

    def rank(self, clozes: Sequence[Cloze], count: int, whole_words: bool) -> list[list[Filler]]:
        def best(scores: dict[int, float]) -> list[Filler]:
            return self._vocabulary.best(_falling(scores), count, whole_words)

        def bar(scores: dict[int, float]) -> float:
            fillers = best(scores)
            return fillers[-1].probability if len(fillers) == count else -0.5

        searches = [_Search(cloze, bar, whole_words=whole_words) for cloze in clozes]
        return [best(scores) for scores in self.batcher.map(self._search, searches)]

    def predict(
        self, clozes: Sequence[Cloze], targets: Sequence[Sequence[int]]
    ) -> list[Prediction]:
        searches = [
            _Search(cloze, lambda scores: max(scores.values()), wanted)
            for cloze, wanted in zip(clozes, targets, strict=True)
        ]
        return [
            Prediction(
                self._vocabulary.best(_falling(scores), TOP_STORED, whole_words=False),
                sum(scores[token_id] for token_id in wanted),
            )
            for scores, wanted in zip(
                self.batcher.map(self._search, searches), targets, strict=True
            )
        ]

    def standing(self, cloze: Cloze, token_id: int) -> Standing:
        search = _Search(
            cloze, lambda scores: scores[token_id], [token_id], budget=_MAX_CANDIDATES_FOR_A_RANK
        )
        [scores] = self.batcher.map(self._search, [search])
        ahead = sum(score > scores[token_id] for score in scores.values())
        return Standing(scores[token_id], ahead + 1, exact=len(scores) < search.budget)

    def tokens_of(self, word: str, cloze: Cloze) -> list[int]:
        return self._vocabulary.tokens_of(word, cloze)

    def _search(self, searches: Sequence[_Search]) -> list[dict[int, float]]:
        prefixes, closers = zip(*(self._encode(search.cloze) for search in searches), strict=True)
        shared = type(self._model).__name__ in SHARES_PREFIXES
        model: Continuations = (SharedPrefixes if shared else WholeSentences)(
            self._model, self.profile.device, prefixes
        )
        first = check_finite(model.next_logits.softmax(-1).cpu())
        unscored = {}
        for index, search in enumerate(searches):
            search.scores.clear()  # after running out of memory, a search starts again
            unscored[index] = self._vocabulary.eligible(first[index], search.whole_words)
        while unscored:
            chosen = {at: searches[at].next_candidates(row) for at, row in unscored.items()}
            unscored = {at: row for at, row in unscored.items() if chosen[at]}
            candidates = [Candidate(at, token_id) for at, ids in chosen.items() for token_id in ids]
            for start in range(0, len(candidates), _CANDIDATES_PER_PASS):
                batch = candidates[start : start + _CANDIDATES_PER_PASS]
                following = model.logits_after(batch).softmax(-1)
                columns = [closers[at] or 0 for at, _ in batch]
                closing = following[torch.arange(len(batch)), columns].tolist()
                for (at, token_id), closes in zip(batch, closing, strict=True):
                    factor = 1.0 if closers[at] is None else closes
                    searches[at].scores[token_id] = first[at, token_id].item() * factor
        return [search.scores for search in searches]

    def _encode(self, cloze: Cloze) -> tuple[list[int], int | None]:
        """The prefix, and the token after the gap if there is one."""
        if not cloze.before.strip():
            raise NegprobeError(
                "A causal model reads only the words before the gap, and here there are none. "
                "Move the gap, or use a masked model."
            )
        prefix = self._vocabulary.encode(cloze.before.removesuffix(" "))
        if prefix[:1] != self._start:
            prefix = self._start + prefix
        after = self._vocabulary.encode_following(cloze.after.rstrip())
        self._vocabulary.check_length(len(prefix) + 1 + len(after))
        return prefix, after[0] if after else None

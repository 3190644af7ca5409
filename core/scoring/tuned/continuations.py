"""Two ways to ask a causal model what follows a prefix, and what follows that."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor

from ..kinds.batches import Encoded, by_equal_length, stock_logits
from .tree import ROOT, Branch, Tree


class Candidate(NamedTuple):
    prefix: int
    """Its index among the prefixes."""
    token_id: int


class Continuations(Protocol):
    next_logits: Tensor
    """One row per prefix."""

    def logits_after(self, candidates: Sequence[Candidate]) -> Tensor:
        """One row per candidate, appended to its prefix."""


class SharedPrefixes:
    """Runs the prefixes once, as one tree, and then the candidates side by side as its leaves."""

    def __init__(self, model: Any, device: str, prefixes: Sequence[list[int]]) -> None:
        self._tree = Tree(model, device)
        self._ends, self.next_logits = self._tree.grow([(ROOT, prefix) for prefix in prefixes])
        self._trunk = len(self._tree)

    def logits_after(self, candidates: Sequence[Candidate]) -> Tensor:
        _, logits = self._tree.grow(self._leaves(candidates))
        self._tree.prune(self._trunk)
        return logits

    def hidden_after(self, candidates: Sequence[Candidate], body: Any) -> Tensor:
        hidden = self._tree.states(self._leaves(candidates), body)
        self._tree.prune(self._trunk)
        return hidden

    def _leaves(self, candidates: Sequence[Candidate]) -> list[Branch]:
        return [(self._ends[at], [token_id]) for at, token_id in candidates]


class WholeSentences:
    """Runs every candidate as a sentence of its own: slow, and right for any architecture."""

    _AT_ONCE = 16

    def __init__(self, model: Any, device: str, prefixes: Sequence[list[int]]) -> None:
        self._forward = by_equal_length(lambda ids, at: stock_logits(model, ids, at), device)
        self._prefixes = prefixes
        self.next_logits = self._last_logits(prefixes)

    def logits_after(self, candidates: Sequence[Candidate]) -> Tensor:
        return self._last_logits([[*self._prefixes[at], token_id] for at, token_id in candidates])

    def _last_logits(self, sentences: Sequence[list[int]]) -> Tensor:
        encoded = [Encoded(ids, len(ids) - 1) for ids in sentences]
        starts = range(0, len(encoded), self._AT_ONCE)
        return torch.cat([self._forward(encoded[at : at + self._AT_ONCE]) for at in starts]).float()

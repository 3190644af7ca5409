"""Two ways to ask a causal model what follows a prefix, and what follows that."""

from collections.abc import Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

from ..kinds.batches import Encoded, by_equal_length, stock_logits
from .tree import ROOT, Branch, Tree

Phrase = tuple[int, Sequence[int]]
"""The index of a prefix, and one or more tokens that follow it."""


class Continuations(Protocol):
    next_logits: Tensor
    """One row per prefix."""

    def logits_after(self, phrases: Sequence[Phrase]) -> Tensor:
        """One row per phrase: the logits of the token that follows it."""


class SharedPrefixes:
    """Runs the prefixes once, as one tree, and then the candidates side by side as its leaves."""

    def __init__(self, model: Any, device: str, prefixes: Sequence[list[int]]) -> None:
        self._tree = Tree(model, device)
        self._ends, self.next_logits = self._tree.grow([(ROOT, prefix) for prefix in prefixes])
        self._trunk = len(self._tree)

    def logits_after(self, phrases: Sequence[Phrase]) -> Tensor:
        _, logits = self._tree.grow(self._branches(phrases))
        self._tree.prune(self._trunk)
        return logits

    def hidden_after(self, phrases: Sequence[Phrase], body: Any) -> Tensor:
        hidden = self._tree.states(self._branches(phrases), body)
        self._tree.prune(self._trunk)
        return hidden

    def _branches(self, phrases: Sequence[Phrase]) -> list[Branch]:
        return [(self._ends[at], tokens) for at, tokens in phrases]


class WholeSentences:
    """Runs every candidate as a sentence of its own: slow, and right for any architecture."""

    _AT_ONCE = 16

    def __init__(self, model: Any, device: str, prefixes: Sequence[list[int]]) -> None:
        self._forward = by_equal_length(lambda ids, at: stock_logits(model, ids, at), device)
        self._prefixes = prefixes
        self.next_logits = self._last_logits(prefixes)

    def logits_after(self, phrases: Sequence[Phrase]) -> Tensor:
        return self._last_logits([[*self._prefixes[at], *tokens] for at, tokens in phrases])

    def _last_logits(self, sentences: Sequence[list[int]]) -> Tensor:
        encoded = [Encoded(ids, len(ids) - 1) for ids in sentences]
        starts = range(0, len(encoded), self._AT_ONCE)
        return torch.cat([self._forward(encoded[at : at + self._AT_ONCE]) for at in starts]).float()

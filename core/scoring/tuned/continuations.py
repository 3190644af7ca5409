"""Two ways to ask a causal model how likely it is that some tokens follow a prefix."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from ..kinds.batches import Encoded, by_equal_length, stock_logits
from ..kinds.vocabulary import check_finite
from ..kinds.writing import Tokens
from .tree import ROOT, Tree

Phrase = tuple[Tokens, Tokens]
"""A prefix, and one or more tokens that follow it."""

PHRASES_PER_PASS = 256


class Continuations(ABC):
    def __init__(self, model: Any, device: str, prefixes: Iterable[Tokens]) -> None:
        self._model, self._device = model, device
        distinct = list(dict.fromkeys(prefixes))
        rows = check_finite(self._start(distinct).softmax(-1).cpu()).unbind() if distinct else ()
        self._next: dict[Tokens, Tensor] = dict(zip(distinct, rows, strict=True))
        self._last_token: dict[Phrase, float] = {}

    def next_token(self, prefix: Tokens) -> Tensor:
        """The probability of each token after one of the prefixes."""
        return self._next[prefix]

    def read(self, phrases: Iterable[Phrase]) -> None:
        """Run the model on these phrases, so that `probability` knows them."""
        wanted: dict[Phrase, set[int]] = {}
        for prefix, tokens in phrases:
            for at in range(1, len(tokens)):
                if (prefix, tokens[: at + 1]) not in self._last_token:
                    wanted.setdefault((prefix, tokens[:at]), set()).add(tokens[at])
        openings = list(wanted)
        for start in range(0, len(openings), PHRASES_PER_PASS):
            batch = openings[start : start + PHRASES_PER_PASS]
            places = [(row, token) for row, phrase in enumerate(batch) for token in wanted[phrase]]
            found = self._logits_after(batch).softmax(-1)[tuple(torch.tensor(places).T)]
            for (row, token), probability in zip(places, found.tolist(), strict=True):
                prefix, tokens = batch[row]
                self._last_token[prefix, (*tokens, token)] = probability

    def probability(self, prefix: Tokens, tokens: Tokens) -> float:
        """The probability that all of `tokens` follow, once the phrase has been read."""
        later = (self._last_token[prefix, tokens[: at + 1]] for at in range(1, len(tokens)))
        return self._next[prefix][tokens[0]].item() * math.prod(later)

    @abstractmethod
    def _start(self, prefixes: Sequence[Tokens]) -> Tensor:
        """The logits after each prefix."""

    @abstractmethod
    def _logits_after(self, phrases: Sequence[Phrase]) -> Tensor: ...


class SharedPrefixes(Continuations):
    """Runs the prefixes once, as one tree, and then the phrases side by side as its branches."""

    def _start(self, prefixes: Sequence[Tokens]) -> Tensor:
        self._tree = Tree(self._model, self._device)
        ends, logits = self._tree.grow([(ROOT, prefix) for prefix in prefixes])
        self._ends = dict(zip(prefixes, ends, strict=True))
        return logits

    def _logits_after(self, phrases: Sequence[Phrase]) -> Tensor:
        trunk = len(self._tree)
        _, logits = self._tree.grow([(self._ends[prefix], tokens) for prefix, tokens in phrases])
        self._tree.prune(trunk)
        return logits


class WholeSentences(Continuations):
    """Runs every phrase as a sentence of its own: slow, and right for any architecture."""

    _AT_ONCE = 16

    def _start(self, prefixes: Sequence[Tokens]) -> Tensor:
        forward = by_equal_length(lambda ids, at: stock_logits(self._model, ids, at), self._device)
        encoded = [Encoded(ids, len(ids) - 1) for ids in prefixes]
        starts = range(0, len(encoded), self._AT_ONCE)
        return torch.cat([forward(encoded[at : at + self._AT_ONCE]) for at in starts]).float()

    def _logits_after(self, phrases: Sequence[Phrase]) -> Tensor:
        return self._start([prefix + tokens for prefix, tokens in phrases])

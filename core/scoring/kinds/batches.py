"""Encoded sentences, and running a stock model on them."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor


class Encoded(NamedTuple):
    ids: tuple[int, ...]
    gap: int


Forward = Callable[[Sequence[Encoded]], Tensor]
"""Logits at the gaps of a batch that is sorted by length."""


def by_equal_length(logits_at: Callable[[Tensor, Tensor], Tensor], device: str) -> Forward:
    """Call a stock model once per length, since padding can change its answers."""

    def forward(batch: Sequence[Encoded]) -> Tensor:
        logits = []
        for _, group in itertools.groupby(batch, key=lambda sentence: len(sentence.ids)):
            ids, gaps = zip(*group, strict=True)
            logits.append(
                logits_at(torch.tensor(ids, device=device), torch.tensor(gaps, device=device))
            )
        return torch.cat(logits)

    return forward


def stock_logits(model: Any, ids: Tensor, gaps: Tensor) -> Tensor:
    logits: Tensor = model(input_ids=ids, attention_mask=torch.ones_like(ids)).logits
    return logits[torch.arange(len(ids)), gaps]

"""Sentences laid end to end, so that no matmul sees padding."""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor

from ..kinds.batches import Encoded


class Packed:
    def __init__(self, batch: Sequence[Encoded], device: str) -> None:
        """Pack a batch that is sorted by length."""
        self.groups = [
            torch.tensor([sentence.ids for sentence in group], device=device)
            for _, group in itertools.groupby(batch, key=lambda sentence: len(sentence.ids))
        ]
        starts = itertools.accumulate((len(sentence.ids) for sentence in batch), initial=0)
        self.gaps = [start + sentence.gap for start, sentence in zip(starts, batch, strict=False)]

    def attend(
        self, queries: Tensor, keys: Tensor, values: Tensor, window: int | None = None
    ) -> Tensor:
        """Attention within each sentence. Each argument is (rows, heads, width).

        There is a query for every token or, without a `window`, for the gaps alone.
        """
        tokens = [ids.numel() for ids in self.groups]
        asked = tokens if len(queries) == len(keys) else [len(ids) for ids in self.groups]
        parts = zip(
            *map(torch.split, (queries, keys, values), (asked, tokens, tokens)), strict=True
        )
        attended = []
        for ids, part in zip(self.groups, parts, strict=True):
            sentences, length = ids.shape
            query, key, value = (
                rows.unflatten(0, (sentences, -1)).transpose(1, 2) for rows in part
            )
            near = None
            if window is not None and length > window + 1:
                positions = torch.arange(length, device=ids.device)
                near = (positions[:, None] - positions).abs() <= window
            output = torch.nn.functional.scaled_dot_product_attention(query, key, value, near)
            attended.append(output.transpose(1, 2).flatten(0, 1).flatten(1))
        return torch.cat(attended)

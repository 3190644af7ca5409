"""Sentences that begin alike, run through a causal model as one tree."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor

from ..kinds.batches import stock_logits
from .linear import speed_up

ROOT = -1
Branch = tuple[int, Sequence[int]]
"""A node, and the tokens that follow it."""

FAMILIES = (
    "gemma",
    "gemma2",
    "gemma3_text",
    "gpt2",
    "gpt_neox",
    "granite",
    "llama",
    "mistral",
    "olmo",
    "olmo2",
    "phi",
    "phi3",
    "qwen2",
    "qwen3",
    "smollm3",
)
"""The architectures that use the positions and attention mask that they are given.

The check in `prepare` is not enough alone. GPT-Neo would pass it, although its attention window
counts a token's place in the whole tree."""
_WINDOWS = ("sliding_window", "original_max_position_embeddings")
_SAME_NATS = {torch.float32: 0.02, torch.bfloat16: 0.5}


class Tree:
    def __init__(self, model: Any, device: str) -> None:
        self._model, self._device = model, device
        self._sees = torch.zeros(0, 0, dtype=torch.bool)
        # A sliding-window cache could not be cropped.
        self._cache: Any = transformers.DynamicCache()

    def __len__(self) -> int:
        return len(self._sees)

    def grow(self, branches: Sequence[Branch]) -> tuple[list[int], Tensor]:
        """Add the branches. Returns the node at the end of each, and the logits there."""
        ends, places, inputs = self._add(branches)
        return ends, self._model(**inputs, logits_to_keep=places).logits[0].float()

    def states(self, branches: Sequence[Branch], body: Any) -> Tensor:
        """Add the branches through `body`, a copy of the model, and give their last states."""
        _, places, inputs = self._add(branches)
        hidden: Tensor = body(**inputs).last_hidden_state[0, places]
        return hidden

    def prune(self, size: int) -> None:
        """Remove every node but the first `size`."""
        self._cache.crop(size - len(self))
        self._sees = self._sees[:size, :size]

    def _add(self, branches: Sequence[Branch]) -> tuple[list[int], Tensor, dict[str, Any]]:
        old, ends = len(self), []
        new: dict[tuple[int, int], int] = {}
        for node, tokens in branches:
            for token in tokens:
                node = new.setdefault((node, token), old + len(new))
            ends.append(node)
        sees = torch.eye(old + len(new), dtype=torch.bool)
        sees[:old, :old] = self._sees
        rows = sees.numpy()  # a row at a time is far quicker outside torch
        for (parent, _), node in new.items():
            if parent != ROOT:
                rows[node] |= rows[parent]
        self._sees, dtype = sees, self._model.dtype
        mask = torch.where(sees[old:], 0, torch.finfo(dtype).min).to(self._device, dtype)
        inputs = {
            "input_ids": torch.tensor([[token for _, token in new]], device=self._device),
            "position_ids": (sees[old:].sum(1) - 1)[None].to(self._device),
            "attention_mask": mask[None, None],
            "cache": self._cache,
            "use_cache": True,
        }
        return ends, torch.tensor(ends, device=self._device) - old, inputs


@torch.inference_mode()
def prepare(model: Any, device: str, tunable: bool, text: Sequence[int]) -> float:
    """Speed the model up if it is `tunable`, and give the most tokens that a tree may take.

    That length is 0 if a tree does not give the stock model's answers on the sample `text`.
    """
    if model.config.model_type not in FAMILIES:
        return 0
    windows = (getattr(model.config, name, None) for name in _WINDOWS)
    reach: float = min(filter(None, windows), default=float("inf"))
    text = list(text[: int(min(reach, len(text)))])
    sentences = [text, [*text[:2], *text[:1:-1]]]
    ids = torch.tensor(sentences, device=device)
    stock = stock_logits(model, ids, torch.tensor([-1, -1])).float().log_softmax(-1)
    if tunable:
        speed_up(model)
    try:
        tree = Tree(model, device)
        ends, _ = tree.grow([(ROOT, sentence[:-1]) for sentence in sentences])
        _, logits = tree.grow([(end, s[-1:]) for end, s in zip(ends, sentences, strict=True)])
    except (RuntimeError, TypeError, ValueError, AttributeError):
        return 0
    likely, words = stock.topk(20)
    gap = (logits.log_softmax(-1).gather(1, words) - likely).abs().max()
    return reach if gap < _SAME_NATS[model.dtype] else 0

"""Sentences that begin alike, run through a causal model as one tree."""

import re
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

# Past any of these lengths, a model attends or counts positions in another way.
_WINDOWS = re.compile(r"\w*window(_size)?|attention_chunk_size|original_max_position_embeddings")
_LONGEST_DETOUR = 4096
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
        ends, inputs = self._add(branches)
        return ends, self._model(**inputs).logits[0].float()

    def prune(self, size: int) -> None:
        """Remove every node but the first `size`."""
        self._cache.crop(size - len(self))
        self._sees = self._sees[:size, :size]

    def pad(self, count: int) -> None:
        """Add nodes that nothing sees, and that cost no computing."""
        self._sees = torch.nn.functional.pad(self._sees, (0, count, 0, count))
        for number, layer in enumerate(self._cache.layers):
            blanks = (
                states.new_zeros(*states.shape[:2], count, states.shape[3])
                for states in (layer.keys, layer.values)
            )
            self._cache.update(*blanks, number)

    def _add(self, branches: Sequence[Branch]) -> tuple[list[int], dict[str, Any]]:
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
            "logits_to_keep": torch.tensor(ends, device=self._device) - old,
        }
        return ends, inputs


@torch.inference_mode()
def prepare(model: Any, device: str, tunable: bool, text: Sequence[int]) -> float:
    """Speed the model up if it is `tunable`, and give the longest sentence that a tree may hold.

    That is 0, and the model is as it was, if a tree does not give its answers on the sample `text`.
    """
    if model.config.is_encoder_decoder:
        return 0
    settings = model.config.get_text_config().to_dict().items()
    windows = [n for key, n in settings if _WINDOWS.fullmatch(key) and type(n) is int and n > 0]
    text = list(text[: min([len(text), *windows])])
    sentences = [text, [*text[:2], *text[:1:-1]]]
    detour = min(*windows, _LONGEST_DETOUR) if windows else 0
    ids = torch.tensor(sentences, device=device)
    stock = stock_logits(model, ids, torch.tensor([-1, -1])).float().log_softmax(-1)

    def agrees() -> bool:
        try:
            logits = _on_a_tree(Tree(model, device), sentences, detour)
        except Exception:  # an architecture that takes no tree can fail in any way
            return False
        likely, words = stock.topk(20)
        gap = (logits.log_softmax(-1).gather(1, words) - likely).abs().max()
        return bool(gap < _SAME_NATS[model.dtype])

    if (tunable and speed_up(model, agrees)) or agrees():
        return min(windows, default=float("inf"))
    return 0


def _on_a_tree(tree: Tree, sentences: Sequence[Sequence[int]], detour: int) -> Tensor:
    """The logits after each sentence, by every step that a real tree takes.

    The `detour` of blank nodes shows up a model, such as GPT-Neo, whose attention window counts
    a token's place in the whole tree and not in its own sentence.
    """
    ends, _ = tree.grow([(ROOT, sentence[:-2]) for sentence in sentences])
    tree.pad(detour)
    trunk = len(tree)
    tree.grow([(end, sentence[:1]) for end, sentence in zip(ends, sentences, strict=True)])
    tree.prune(trunk)
    return tree.grow([(end, s[-2:]) for end, s in zip(ends, sentences, strict=True)])[1]

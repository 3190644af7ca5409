"""Two ways to ask a causal model what follows a prefix, and what follows that."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor

from ..batches import Encoded, by_equal_length, stock_logits

SHARES_PREFIXES = ("GPT2LMHeadModel", "LlamaForCausalLM")
"""Models that take their positions and attention mask as given."""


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
        self._model, self._device = model, device
        nodes: dict[tuple[int, int], int] = {}
        paths = []
        for prefix in prefixes:
            path = [-1]
            for token_id in prefix:
                path.append(nodes.setdefault((path[-1], token_id), len(nodes)))
            paths.append(path[1:])
        sees = torch.eye(len(nodes), dtype=torch.bool)
        for (parent, _), node in nodes.items():
            if parent >= 0:
                sees[node] |= sees[parent]
        ends = [path[-1] for path in paths]
        self._cache = None
        self._prefix_nodes = sees[ends]
        hidden = self._run(model.base_model, [token_id for _, token_id in nodes], sees)
        self.next_logits = model.lm_head(hidden[ends])

    def logits_after(self, candidates: Sequence[Candidate]) -> Tensor:
        logits: Tensor = self._model.lm_head(self.hidden_after(candidates, self._model.base_model))
        return logits

    def hidden_after(self, candidates: Sequence[Candidate], body: Any) -> Tensor:
        prefixes, ids = zip(*candidates, strict=True)
        itself = torch.eye(len(ids), dtype=torch.bool)
        sees = torch.cat([self._prefix_nodes[list(prefixes)], itself], dim=1)
        hidden = self._run(body, ids, sees)
        self._cache.crop(-len(ids))  # type: ignore[attr-defined]
        return hidden

    def _run(self, body: Any, ids: Sequence[int], sees: Tensor) -> Tensor:
        mask = torch.zeros(sees.shape).masked_fill_(~sees, torch.finfo(torch.float32).min)
        output = body(
            input_ids=torch.tensor([ids], device=self._device),
            position_ids=(sees.sum(1) - 1)[None].to(self._device),
            attention_mask=mask[None, None].to(self._device),
            cache=self._cache,
            use_cache=True,
        )
        self._cache = output.cache
        hidden: Tensor = output.last_hidden_state[0]
        return hidden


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
        return torch.cat([self._forward(encoded[at : at + self._AT_ONCE]) for at in starts])

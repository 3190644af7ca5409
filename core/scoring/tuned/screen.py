"""A cheap ceiling on the chance that a causal model closes the gap after a candidate."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .linear import speed_up

MARGIN_NATS = 0.5
"""How far bfloat16 is assumed to move a log probability, at most."""
COMMON_TOKENS = 4096
SCREENED = ("gpt2", "llama")
"""The architectures on which `MARGIN_NATS` was measured. No others are screened."""


class CandidateScreen:
    """The model in bfloat16, with a head over few tokens. It only ever rules candidates out."""

    def __init__(self, model: Any) -> None:
        shared = {id(weight): weight for weight in model.parameters()}
        self.body = copy.deepcopy(model.base_model, shared)
        speed_up(self.body, torch.bfloat16)
        self._head = model.lm_head.weight.detach()

    def ceilings(self, hidden: Tensor, closers: Sequence[int]) -> Tensor:
        """For each row of `hidden`, an upper bound on the probability of its closing token."""
        # Leaving rivals out can only raise a probability, and low ids are the frequent tokens.
        common = self._head[:COMMON_TOKENS]
        wanted = torch.tensor(closers)
        own = (hidden * self._head[wanted]).sum(-1)
        rivals = hidden @ common.T
        rivals[wanted[:, None] == torch.arange(len(common))] = -math.inf
        closing: Tensor = (own - rivals.logsumexp(-1)).sigmoid()
        return closing * math.exp(MARGIN_NATS)

"""Choosing the scorer, and the code path, for a checkpoint."""

from functools import partial
from typing import Any

import torch

from . import Device, Precision, Profile, Scorer, devices
from .causal import CausalScorer
from .checkpoints import Checkpoint, load_checkpoint
from .masked import Forward, MaskedScorer, by_equal_length, stock_logits
from .tuned import encoder
from .tuned.continuations import SHARES_PREFIXES
from .tuned.linear import speed_up
from .tuned.modernbert import modernbert_logits
from .tuned.screen import Screen
from .vocabulary import Vocabulary
from .weights import Weights
from .xlnet import PREAMBLE, xlnet_logits

# Sentences x parameters that two slow cores get through in about five seconds.
_WORK_PER_STEP = {"masked": 1.35e10, "causal": 5e9, "xlnet": 2e9}
_UNSET_LENGTH = 10**9


def load_scorer(
    weights: Weights, precision: Precision = Precision.AUTO, device: Device = Device.AUTO
) -> Scorer:
    chosen = devices.choose_device(device)
    model, tokenizer, kind = checkpoint = load_checkpoint(weights, chosen)
    vocabulary = Vocabulary(tokenizer, _max_tokens(checkpoint))
    tuned = encoder.recognises(model)
    shares_prefixes = type(model).__name__ in SHARES_PREFIXES
    has_bf16 = precision is Precision.AUTO and chosen == "cpu" and devices.cpu_has_bf16()
    reduced = has_bf16 and (tuned or shares_prefixes)
    step = _sentences_per_step(checkpoint, chosen) * (2 if reduced and tuned else 1)
    profile = Profile(kind, chosen, "bf16+fp32" if reduced else "fp32", step)
    if shares_prefixes:
        screen = Screen(model) if reduced else None
        speed_up(model)
        return CausalScorer(vocabulary, profile, model, screen)
    if kind == "causal":
        return CausalScorer(vocabulary, Profile(kind, chosen, "fp32", max(1, step // 16)), model)
    if kind == "xlnet":
        forward = by_equal_length(partial(xlnet_logits, model), chosen)
        return MaskedScorer(vocabulary, profile, forward, preamble=PREAMBLE)
    if tuned:
        exact, *rest = encoder.tune(model, [torch.float32, torch.bfloat16][: 1 + reduced], chosen)
        return MaskedScorer(vocabulary, profile, exact, rest[0] if rest else None)
    return MaskedScorer(vocabulary, profile, _other_forward(model, chosen))


def _other_forward(model: Any, device: str) -> Forward:
    if type(model).__name__ == "ModernBertForMaskedLM":
        speed_up(model)
        return partial(modernbert_logits, model, device)
    return by_equal_length(partial(stock_logits, model), device)


def _sentences_per_step(checkpoint: Checkpoint, device: str) -> int:
    # Fixed by size, never by timing, so that a resumed run forms the very same batches.
    on_cpu = int(_WORK_PER_STEP[checkpoint.kind] / checkpoint.model.num_parameters())
    return max(1, min(on_cpu, 76) if device == "cpu" else min(on_cpu * 16, 512))


def _max_tokens(checkpoint: Checkpoint) -> int | None:
    positions = getattr(checkpoint.model.config, "max_position_embeddings", -1)
    embeddings = getattr(checkpoint.model.base_model, "embeddings", None)
    # RoBERTa numbers its positions from just after the padding token.
    padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
    if padding is not None:
        positions -= padding + 1
    limits = (positions, checkpoint.tokenizer.model_max_length)
    return min((limit for limit in limits if 0 < limit < _UNSET_LENGTH), default=None)

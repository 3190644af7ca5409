"""From a model's files to the scorer of its kind."""

from importlib import import_module

import torch

from .. import Device, Precision, Scorer, devices
from .checkpoints import load_checkpoint
from .weights import Weights


def load_scorer(
    weights: Weights, precision: Precision = Precision.AUTO, device: Device = Device.AUTO
) -> Scorer:
    """Load a model, and build the scorer that the module of its kind provides."""
    dtype = torch.bfloat16 if precision is Precision.BF16 else torch.float32
    checkpoint = load_checkpoint(weights, devices.choose_device(device), dtype)
    has_fast_bf16 = checkpoint.device == "cpu" and devices.cpu_has_bf16()
    use_bf16 = precision is Precision.AUTO and has_fast_bf16 and checkpoint.is_tunable
    module = import_module(f"..kinds.{checkpoint.kind.name}", __package__)
    scorer: Scorer = module.build(checkpoint, use_bf16)
    return scorer

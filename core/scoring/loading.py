"""From a model's files to the scorer of its kind."""

from importlib import import_module

from . import Device, Precision, Scorer, devices
from .checkpoints import load_checkpoint
from .weights import Weights


def load_scorer(
    weights: Weights, precision: Precision = Precision.AUTO, device: Device = Device.AUTO
) -> Scorer:
    checkpoint = load_checkpoint(weights, devices.choose_device(device))
    use_bf16 = precision is Precision.AUTO and checkpoint.device == "cpu" and devices.cpu_has_bf16()
    module = import_module(f".{checkpoint.kind.name}", __package__)
    scorer: Scorer = module.build(checkpoint, use_bf16)
    return scorer

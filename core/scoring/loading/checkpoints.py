"""Loading a model and its tokenizer with plain transformers, onto a device."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from huggingface_hub.utils.tqdm import are_progress_bars_disabled, enable_progress_bars

from ...errors import ModelError
from .. import Device, Precision
from ..backend import FOLDER
from ..devices import choose_device, free_memory, gpu_device_map, is_out_of_memory
from ..kinds import XLNET, Kind
from .architectures import auto_class, empty_model, kind_of
from .checks import check_case_is_known, check_tokenizer, check_weights
from .weights import Weights

# Concurrent `from_pretrained` calls fail on meta tensors.
_LOADING = threading.Lock()
_UNSET_LENGTH = 10**9
# By device: its speed against two slow cores, and the most sentences in a step.
_STEPS = {"cpu": (1, 76), "mps": (16, 512), "cuda": (128, 512)}


class Checkpoint(NamedTuple):
    """A loaded transformers model, before any scorer has changed it."""

    model: Any
    tokenizer: Any
    kind: Kind
    device: str
    """Where the model's inputs must go, such as "cpu", "cuda" or "cuda:1"."""

    @property
    def precision(self) -> str:
        """The type of its weights: "fp32" or "bf16"."""
        return "fp32" if self.model.dtype is torch.float32 else "bf16"

    @property
    def has_unmerged_adapter(self) -> bool:
        """Whether PEFT's layers are still in the model, as they are for a LoRA on a tied layer."""
        return hasattr(self.model, "peft_config")

    @property
    def is_tunable(self) -> bool:
        """Whether a scorer may swap the model's layers for faster ones.

        A swap would lose an unmerged adapter, and also the hooks with which accelerate carries
        states from one device to the next.
        """
        has_hooks = any(hasattr(module, "_hf_hook") for module in self.model.modules())
        return not has_hooks and not self.has_unmerged_adapter

    @property
    def max_tokens(self) -> int | None:
        """The longest input that the model takes, or None if it states no limit."""
        positions = getattr(self.model.config.get_text_config(), "max_position_embeddings", -1)
        embeddings = getattr(self.model.base_model, "embeddings", None)
        # RoBERTa numbers its positions from just after the padding token.
        padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
        if padding is not None:
            positions -= padding + 1
        limits = (positions, self.tokenizer.model_max_length)
        return min((limit for limit in limits if 0 < limit < _UNSET_LENGTH), default=None)

    def sentences_per_step(self, work: float) -> int:
        """How many sentences a run scores between saves.

        `work` is the sentences x parameters that two slow cores get through in about five seconds.
        """
        # Fixed by size, never by timing, so that a resumed run forms the very same batches.
        speed, most = _STEPS[torch.device(self.device).type]
        size = max(1, min(int(speed * work / self.model.num_parameters()), most))
        return size if self.precision == "fp32" else 2 * size


def load_checkpoint(
    weights: Weights, wanted: Device = Device.CPU, precision: Precision = Precision.FP32
) -> Checkpoint:
    """Load a model's files onto a device. Any failure to load them is a `ModelError`."""
    device, dtype = choose_device(wanted), _dtype(precision)
    with loading(weights.name):
        config = _config(weights)
        kind = kind_of(weights.name, config, weights.asked)
        if kind is XLNET and dtype is not torch.float32:
            raise ModelError(
                f"transformers cannot run XLNet in bfloat16. Run {weights.name} without "
                "--precision bf16."
            )
        size = empty_model(config).num_parameters() * dtype.itemsize
        _check_memory(weights.name, size, device, dtype)
        model, report = auto_class(config).from_pretrained(
            weights.folder,
            dtype=dtype,
            device_map=gpu_device_map(size) if device == "cuda" else None,
            output_loading_info=True,
            trust_remote_code=False,
        )
        check_weights(weights.name, model, report["missing_keys"], report["unexpected_keys"])
        if weights.adapter:
            from . import adapters  # importing PEFT takes a while

            model = adapters.apply(weights.name, model, weights.adapter)
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            weights.tokenizer_folder, trust_remote_code=False
        )
        check_tokenizer(weights.name, tokenizer, model, kind)
        if weights.source == FOLDER:
            check_case_is_known(weights.name, tokenizer, weights.tokenizer_folder)
        if device != "cuda":
            _copy_to(model, device)
        elif model.device.index:  # it is not on the first GPU
            device = str(model.device)
        return Checkpoint(model.eval(), tokenizer, kind, device)


def size_in_memory(weights: Weights, precision: Precision) -> int:
    """How many bytes the model's weights take once they are loaded."""
    with loading(weights.name):
        return int(empty_model(_config(weights)).num_parameters() * _dtype(precision).itemsize)


def adapter_changes_tied_layer(weights: Weights, adapter: Path) -> bool:
    """As `adapters.changes_tied_layer`, from the files, and without loading the base model."""
    from . import adapters

    with loading(weights.name):
        return adapters.changes_tied_layer(empty_model(_config(weights)), adapter)


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Keep transformers quiet, load one model at a time, and turn any failure into a message."""
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    shows_downloads = not are_progress_bars_disabled()
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    if shows_downloads:  # that call hides the next model's download too
        enable_progress_bars()
    try:
        with _LOADING:
            yield
    except ModelError:
        raise
    except Exception as error:
        # A damaged checkpoint fails with the error of whichever library reads that file.
        if is_out_of_memory(error):
            advice = " Try --device cpu." if isinstance(error, torch.OutOfMemoryError) else ""
            raise ModelError(f"Too little memory to load {name}.{advice}") from error
        first, *rest = str(error).strip().splitlines() or [type(error).__name__]
        reason = f"{first} {rest[0].strip()}" if first.endswith(":") and rest else first
        raise ModelError(f"Cannot load {name}: {reason}") from error


def _dtype(precision: Precision) -> torch.dtype:
    return torch.bfloat16 if precision is Precision.BF16 else torch.float32


def _config(weights: Weights) -> Any:
    return transformers.AutoConfig.from_pretrained(weights.folder, trust_remote_code=False)


def _copy_to(model: Any, device: str) -> None:
    # Parameters map the file, and one survivor would keep all of it in memory after tuning.
    for parameter in model.parameters():
        parameter.data = parameter.data.to(device, copy=True)
    model.to(device)


def _check_memory(name: str, needed: int, device: str, dtype: torch.dtype) -> None:
    free = free_memory(device)
    if needed <= free:
        return
    message = (
        f"Too little memory for {name}: in {str(dtype).removeprefix('torch.')} it needs at least "
        f"{needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB is free."
    )
    if device != "cpu" and needed <= free_memory("cpu"):
        message += " With --device cpu it would fit in main memory, and run more slowly."
    if dtype is torch.float32:
        message += " In a run, --precision bf16 halves that, and changes some answers."
    raise ModelError(message)

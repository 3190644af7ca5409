"""Choosing a device and a code path, and shrinking batches that do not fit."""

import gc
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import psutil
import torch

from ..errors import ModelError, NegprobeError
from . import Device

Item = TypeVar("Item")
Result = TypeVar("Result")

CONTAINER_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)
# Beside its weights, a model needs room on a GPU for the states of a batch.
_GPU_SHARE_FOR_WEIGHTS = 0.8


def choose_device(wanted: Device) -> str:
    """The device to use. For AUTO, that is the first of CUDA, MPS and the CPU that is present."""
    present = {
        Device.CUDA: torch.cuda.is_available(),
        Device.MPS: torch.backends.mps.is_available(),
        Device.CPU: True,
    }
    if wanted is Device.AUTO:
        return next(device.value for device, found in present.items() if found)
    if not present[wanted]:
        raise NegprobeError(f"PyTorch finds no {wanted} device on this machine. Use --device cpu.")
    return wanted.value


def gpu_device_map(size: int) -> dict[str, int] | str:
    """The `device_map` that transformers should use for weights of `size` bytes.

    That is the first GPU with room for them. Only a model that fits no single GPU is spread over
    all, since that is slower and rules out the tuned paths.
    """
    for gpu in range(torch.cuda.device_count()):
        if size <= _GPU_SHARE_FOR_WEIGHTS * torch.cuda.mem_get_info(gpu)[0]:
            return {"": gpu}
    return "auto"


def _cpu_has(*features: str) -> bool:
    """Whether the CPU has any of these features. False if torch is too old to say."""
    found: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return any(found.get(feature) for feature in features)


def cpu_has_bf16() -> bool:
    """Whether the CPU multiplies bfloat16 in hardware. If not, float32 is several times faster."""
    return _cpu_has("avx512_bf16", "amx_bf16")


def can_prepack(dtype: torch.dtype) -> bool:
    """Whether oneDNN can hold weights of this type in its own, faster layout."""
    if not (_cpu_has("avx2") and torch.backends.mkldnn.is_available()):  # type: ignore[no-untyped-call]
        return False
    return dtype is torch.float32 or bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())


def free_memory(device: str = "cpu") -> int:
    """The free bytes on all GPUs together, or in main memory within any container's limit."""
    if device == "cuda":
        return sum(torch.cuda.mem_get_info(gpu)[0] for gpu in range(torch.cuda.device_count()))
    free: int = psutil.virtual_memory().available
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            free = min(free, int(path.read_text()) - psutil.Process().memory_info().rss)
    return max(free, 0)


def release_memory() -> None:
    """Hand back the memory of models that are no longer held."""
    gc.collect()
    torch.cuda.empty_cache()


def is_out_of_memory(error: BaseException) -> bool:
    """Whether `error` means that memory ran out, on any device."""
    # MPS and the CPU allocator raise a plain RuntimeError.
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or any(
        phrase in str(error).lower() for phrase in ("out of memory", "allocate memory")
    )


class Batcher:
    """Runs work in batches, and halves the batch for good after running out of memory."""

    def __init__(self, size: int) -> None:
        self.size = size

    def map(
        self, work: Callable[[Sequence[Item]], Sequence[Result]], items: Sequence[Item]
    ) -> list[Result]:
        """The results of `work` on each batch of `items`, joined in order."""
        results: list[Result] = []
        while len(results) < len(items):
            batch = items[len(results) : len(results) + self.size]
            try:
                with torch.inference_mode():
                    results.extend(work(batch))
            except NegprobeError:
                raise
            except Exception as error:  # an unusual architecture can fail in any way
                if not is_out_of_memory(error):
                    reason = str(error).strip().partition("\n")[0]
                    raise ModelError(f"The model failed while scoring: {reason}") from error
                if len(batch) == 1:
                    raise ModelError("Too little memory to score even one sentence.") from error
                self.size = len(batch) // 2
        return results

"""Loading a checkpoint with plain transformers, and refusing one that is no language model."""

import threading
from typing import Any, NamedTuple

import psutil
import torch
import transformers
from huggingface_hub.utils.tqdm import are_progress_bars_disabled, enable_progress_bars
from transformers.models.auto import modeling_auto

from ..errors import ModelError
from . import Kind
from .devices import is_out_of_memory
from .weights import Weights, weight_files

# Concurrent `from_pretrained` calls fail on meta tensors.
_LOADING = threading.Lock()


class Checkpoint(NamedTuple):
    model: Any
    tokenizer: Any
    kind: Kind


def load_checkpoint(weights: Weights, device: str = "cpu") -> Checkpoint:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    shows_downloads = not are_progress_bars_disabled()
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    if shows_downloads:  # that call hides the next model's download too
        enable_progress_bars()
    needed = sum(path.stat().st_size for path in weight_files(weights.folder))
    free = psutil.virtual_memory().available
    if needed > free:
        raise ModelError(
            f"Too little memory for {weights.name}: it needs at least {needed / 1e9:.1f} GB, "
            f"and {free / 1e9:.1f} GB is free."
        )
    try:
        with _LOADING:
            return _load(weights, device)
    except ModelError:
        raise
    except Exception as error:
        # A damaged checkpoint fails with the error of whichever library reads that file.
        if is_out_of_memory(error):
            raise ModelError(f"Too little memory to load {weights.name}.") from error
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelError(f"Cannot load {weights.name}: {reason}") from error


def _load(weights: Weights, device: str) -> Checkpoint:
    config = transformers.AutoConfig.from_pretrained(weights.folder, trust_remote_code=False)
    kind = _kind(weights.name, config)
    auto: Any = (
        transformers.AutoModelForMaskedLM if kind == "masked" else transformers.AutoModelForCausalLM
    )
    model, report = auto.from_pretrained(
        weights.folder, dtype=torch.float32, output_loading_info=True, trust_remote_code=False
    )
    if report["missing_keys"]:
        raise _no_head(weights.name, config)
    tokenizer = transformers.AutoTokenizer.from_pretrained(weights.folder, trust_remote_code=False)
    if kind != "causal" and tokenizer.mask_token is None:
        raise ModelError(f"The tokenizer of {weights.name} has no mask token.")
    # Parameters map the file, and one survivor would keep all of it in memory after tuning.
    for parameter in model.parameters():
        parameter.data = parameter.data.to(device, copy=True)
    return Checkpoint(model.to(device).eval(), tokenizer, kind)


def _kind(name: str, config: Any) -> Kind:
    saved_as = (config.architectures or [""])[0]
    # A classifier on a model with tied embeddings has no missing keys to give it away.
    if saved_as.endswith(("Classification", "QuestionAnswering", "MultipleChoice")):
        raise _no_head(name, config)
    if config.model_type == "xlnet":
        return "xlnet"
    causal = modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.get(config.model_type)
    is_decoder = causal and getattr(config, "is_decoder", False)
    if config.model_type in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES and not is_decoder:
        return "masked"
    if causal:
        return "causal"
    raise ModelError(
        f"{name} ({config.model_type}) is neither a masked nor a causal language model."
    )


def _no_head(name: str, config: Any) -> ModelError:
    saved_as = (config.architectures or ["an unknown class"])[0]
    return ModelError(
        f"{name} has no trained language-model head, so it cannot fill a gap. It was saved as "
        f"{saved_as}; a classifier or a bare encoder will not do."
    )

"""Putting a PEFT adapter, such as a LoRA, on its base model."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import peft
import torch

from ...errors import ModelError
from .checks import check_not_compiled

_LANGUAGE_TASKS = (None, "CAUSAL_LM", "SEQ_2_SEQ_LM", "FEATURE_EXTRACTION")
# After adding tokens, PEFT also saves spare copies of the embeddings, which it never loads.
_SPARE_COPY = r"modules_to_save\.|original_module\."
# Under a layer's name, these are its own saved weights or rows that replace some of them. Any
# other name is a change that merging would add to the layer's matrix.
_REPLACEMENTS = rf"weight$|bias$|base_layer\.|token_adapter\.|trainable_tokens|{_SPARE_COPY}"


@contextmanager
def _without_warnings_about_tying() -> Iterator[None]:
    """PEFT warns of the trouble with tied layers that `apply` already avoids."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*tie_word_embeddings")
        yield


@_without_warnings_about_tying()
def apply(name: str, base: Any, folder: Path) -> Any:
    """`base` with the adapter in `folder`, as a transformers model. `name` is for messages.

    The adapter is merged, so that the tuned paths apply, unless that would change the answers.
    """
    stays_unmerged = changes_tied_layer(base, folder)
    model = attach(name, base, folder)
    return model.get_base_model() if stays_unmerged else model.merge_and_unload()


@_without_warnings_about_tying()
def attach(name: str, base: Any, folder: Path) -> Any:
    """A `PeftModel` of `base` and the adapter in `folder`. `name` is for messages."""
    config: Any = peft.PeftConfig.from_pretrained(str(folder))
    if config.is_prompt_learning:
        raise ModelError(
            f"{name} is a {config.peft_type.value} adapter, which adds to the prompt. Only an "
            "adapter that changes the model's weights will do, such as LoRA."
        )
    if config.task_type not in _LANGUAGE_TASKS:
        raise ModelError(
            f"The adapter {name} was trained for the task {config.task_type}, and not to predict "
            "words, so it cannot fill a gap."
        )
    tensors = _tensors(folder)
    _resize_for_added_tokens(base, tensors)
    model = peft.PeftModel(base, config)
    report = model.load_adapter(
        str(folder), "default", torch_device="cpu", strict_adapter_check="ignore"
    )
    unused = [key for key in report.unexpected_keys if not re.search(_SPARE_COPY, key)]
    check_not_compiled(name, unused)
    if unused and _is_for_the_bare_model(base, unused[0]):
        raise ModelError(
            f"The adapter {name} was trained on {type(base.base_model).__name__}, which has no "
            "language-model head, so it cannot fill a gap."
        )
    if unused:
        raise ModelError(
            f"The adapter {name} does not fit its base, which has no place for its weight "
            f"{unused[0]}."
        )
    if report.missing_keys:
        raise ModelError(
            f"The adapter {name} does not fit its base: it lacks {report.missing_keys[0]}."
        )
    return model


def changes_tied_layer(base: Any, folder: Path) -> bool:
    """Whether the adapter in `folder` changes a layer whose matrix another layer also uses.

    The output layer and the input embeddings are often tied in that way. PEFT changes only the
    layer that the adapter names, and merging would change both. `base` may have empty weights.
    """
    matrices = [(n, p) for n, p in base.named_parameters(remove_duplicate=False) if p.dim() == 2]
    uses = Counter(id(matrix) for _, matrix in matrices)
    if getattr(base.config, "tie_word_embeddings", False):
        uses[id(base.get_input_embeddings().weight)] += 1  # DeBERTa's head reads it directly
    tied_layers = {name.split(".")[-2] for name, matrix in matrices if uses[id(matrix)] > 1}
    keys = list(_tensors(folder))
    return any(
        re.search(rf"\.{layer}\.(?!{_REPLACEMENTS})", key) for layer in tied_layers for key in keys
    )


def _tensors(folder: Path) -> dict[str, torch.Tensor]:
    return dict(peft.load_peft_weights(str(folder), device="cpu"))


def _resize_for_added_tokens(base: Any, tensors: dict[str, torch.Tensor]) -> None:
    """An adapter that was trained with added tokens holds whole embeddings of the new size."""
    embeddings = base.get_input_embeddings()
    layer = next(name for name, module in base.named_modules() if module is embeddings)
    for key in ("weight", "base_layer.weight", "token_adapter.base_layer.weight"):
        saved = tensors.get(f"base_model.model.{layer}.{key}")
        if saved is not None and len(saved) != len(embeddings.weight):
            # New rows start random, and the adapter may not hold those of an untied output layer.
            with torch.random.fork_rng(devices=[]):
                torch.manual_seed(0)
                base.resize_token_embeddings(len(saved), mean_resizing=False)


def _is_for_the_bare_model(base: Any, key: str) -> bool:
    """Whether an adapter's weight is named as in the model without its head."""
    first = key.removeprefix("base_model.model.").partition(".")[0]
    return hasattr(base.base_model, first) and not hasattr(base, first)

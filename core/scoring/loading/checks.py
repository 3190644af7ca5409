"""Refusing a checkpoint that transformers would load, but that would give wrong answers."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ...errors import ModelError
from ...text import counted
from ..kinds import CHAT, MASKED, XLNET, Kind
from .architectures import no_head_error, saved_class
from .model_files import TOKENIZER_CONFIG

_COMPILED_PREFIX = "_orig_mod."
# Other tasks' heads, and constants that older versions of transformers saved.
_SAFE_TO_DROP = re.compile(
    r"pooler\.|seq_relationship\.|sop_classifier\.|multiple_choice_head\.|sequence_summary\.|"
    r"(position_ids|token_type_ids|inv_freq|masked_bias|causal_mask|att(n|ention)\.bias)$"
)
# Embedding tables are padded to a round size, by up to about 2%.
_LEAST_SHARE_OF_EMBEDDINGS = 0.96


def check_weights(name: str, model: Any, missing: Collection[str], unused: Collection[str]) -> None:
    """Refuse a model whose weights transformers has made up (`missing`) or dropped (`unused`)."""
    check_not_compiled(name, unused)
    if missing and saved_class(model.config) != type(model).__name__:
        raise no_head_error(name, model.config)
    if missing:
        raise ModelError(
            f"The files of {name} lack {counted(len(missing), 'weight')} that its config calls "
            f"for, such as {min(missing)}."
        )
    dropped = [key for key in unused if not _is_safe_to_drop(key, model.config)]
    if dropped:
        raise ModelError(
            f"transformers would drop {len(dropped):,} of {name}'s weights, such as "
            f"{min(dropped)}, and so run another model than the one saved. Merge any adapter "
            "into its base first."
        )


def check_not_compiled(name: str, unused: Collection[str]) -> None:
    """Refuse weights that went `unused` because torch.compile had changed their names."""
    if any(_COMPILED_PREFIX in key for key in unused):
        raise ModelError(
            f"{name} was saved from inside torch.compile, so the names of its weights contain "
            f"`{_COMPILED_PREFIX}` and match no layer. Remove that from the names, or save the "
            "model again with `model._orig_mod.save_pretrained(FOLDER)`."
        )


def _is_safe_to_drop(key: str, config: Any) -> bool:
    # A config with fewer layers than the weights asks for the rest to be dropped.
    layers = getattr(config.get_text_config(), "num_hidden_layers", None)
    number = re.search(r"\.(\d+)\.", key)
    is_past_the_last_layer = number and layers is not None and int(number[1]) >= layers
    return bool(is_past_the_last_layer or _SAFE_TO_DROP.search(key))


def check_case_is_known(name: str, tokenizer: Any, folder: Path) -> None:
    """Refuse a tokenizer that reads everything in lower case only because no file says not to."""
    is_uncased = tokenizer.tokenize("Mary") == tokenizer.tokenize("mary")
    if is_uncased and not (folder / TOKENIZER_CONFIG).exists():
        raise ModelError(
            f"{name} has no {TOKENIZER_CONFIG}, so nothing says whether it reads capital letters. "
            "Save its tokenizer there too, with `tokenizer.save_pretrained(FOLDER)`."
        )


def check_tokenizer(name: str, tokenizer: Any, model: Any, kind: Kind) -> None:
    """Refuse a tokenizer that cannot be this model's own."""
    if kind in (MASKED, XLNET) and tokenizer.mask_token is None:
        raise ModelError(f"The tokenizer of {name} has no mask token.")
    rows = len(model.get_input_embeddings().weight)
    # No sentence holds a marker such as Gemma 3's <image_soft_token>, so it needs no embedding.
    unused = {
        index
        for index, token in tokenizer.added_tokens_decoder.items()
        if token.special or token.content.startswith("<")
    }
    unused.discard(tokenizer.pad_token_id if kind is CHAT else tokenizer.mask_token_id)
    covers_every_word = all(index in unused for index in range(rows, len(tokenizer)))
    if not covers_every_word or len(tokenizer) < _LEAST_SHARE_OF_EMBEDDINGS * rows:
        raise ModelError(
            f"The tokenizer of {name} does not fit the model: it has {len(tokenizer):,} tokens, "
            f"and the model has embeddings for {rows:,}."
        )

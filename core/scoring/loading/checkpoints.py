"""Loading a checkpoint with plain transformers, and refusing one that would answer wrongly."""

import re
import threading
from typing import Any, NamedTuple

import torch
import transformers
from huggingface_hub.utils.tqdm import are_progress_bars_disabled, enable_progress_bars
from transformers.models.auto import modeling_auto

from ...errors import ModelError
from ..devices import free_memory, is_out_of_memory
from ..kinds import ASKED_PREFIX, CAUSAL, CHAT, MASKED, XLNET, Kind
from .weights import Weights

# Concurrent `from_pretrained` calls fail on meta tensors.
_LOADING = threading.Lock()
# Other tasks' heads, and constants that older versions of transformers saved.
_SAFE_TO_DROP = re.compile(
    r"pooler\.|seq_relationship\.|sop_classifier\.|multiple_choice_head\.|sequence_summary\.|"
    r"(position_ids|token_type_ids|inv_freq|masked_bias|causal_mask|att(n|ention)\.bias)$"
)
# Embedding tables are padded to a round size, by up to about 2%.
_LEAST_SHARE_OF_EMBEDDINGS = 0.96
_UNSET_LENGTH = 10**9
# By device: its speed against two slow cores, and the most sentences in a step.
_STEPS = {"cpu": (1, 76), "mps": (16, 512), "cuda": (128, 512)}


class Checkpoint(NamedTuple):
    model: Any
    tokenizer: Any
    kind: Kind
    device: str

    @property
    def precision(self) -> str:
        return "fp32" if self.model.dtype is torch.float32 else "bf16"

    @property
    def is_tunable(self) -> bool:
        """Swapping a layer would lose the hook that brings its input from another GPU."""
        devices = {parameter.device for parameter in self.model.parameters()}
        return self.precision == "fp32" and len(devices) == 1

    @property
    def max_tokens(self) -> int | None:
        positions = getattr(self.model.config, "max_position_embeddings", -1)
        embeddings = getattr(self.model.base_model, "embeddings", None)
        # RoBERTa numbers its positions from just after the padding token.
        padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
        if padding is not None:
            positions -= padding + 1
        limits = (positions, self.tokenizer.model_max_length)
        return min((limit for limit in limits if 0 < limit < _UNSET_LENGTH), default=None)

    def sentences_per_step(self, work: float) -> int:
        """`work` is the sentences x parameters that two slow cores do in about five seconds."""
        # Fixed by size, never by timing, so that a resumed run forms the very same batches.
        speed, most = _STEPS[self.device]
        return max(1, min(int(speed * work / self.model.num_parameters()), most))


def load_checkpoint(
    weights: Weights, device: str = "cpu", dtype: torch.dtype = torch.float32
) -> Checkpoint:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    shows_downloads = not are_progress_bars_disabled()
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    if shows_downloads:  # that call hides the next model's download too
        enable_progress_bars()
    try:
        with _LOADING:
            return _load(weights, device, dtype)
    except ModelError:
        raise
    except Exception as error:
        # A damaged checkpoint fails with the error of whichever library reads that file.
        if is_out_of_memory(error):
            raise ModelError(f"Too little memory to load {weights.name}.") from error
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelError(f"Cannot load {weights.name}: {reason}") from error


def _load(weights: Weights, device: str, dtype: torch.dtype) -> Checkpoint:
    config = transformers.AutoConfig.from_pretrained(weights.folder, trust_remote_code=False)
    kind = _kind(weights, config)
    auto: Any = (
        transformers.AutoModelForMaskedLM if kind is MASKED else transformers.AutoModelForCausalLM
    )
    if kind is CHAT and config.is_encoder_decoder:
        auto = transformers.AutoModelForSeq2SeqLM
    # This imports the model's code, which torch 2.6 cannot do on the meta device.
    modeling_auto.MODEL_MAPPING.get(type(config), None)
    with torch.device("meta"):
        _check_memory(weights.name, auto.from_config(config).num_parameters(), device, dtype)
    model, report = auto.from_pretrained(
        weights.folder,
        dtype=dtype,
        device_map="auto" if device == "cuda" else None,
        output_loading_info=True,
        trust_remote_code=False,
    )
    if report["missing_keys"]:
        raise _no_head(weights.name, config)
    _check_nothing_is_dropped(weights.name, config, report["unexpected_keys"])
    if weights.adapter:
        model = _with_adapter(weights.name, model, str(weights.adapter))
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        weights.tokenizer_folder, trust_remote_code=False
    )
    _check_tokenizer(weights.name, tokenizer, model, kind)
    # Parameters map the file, and one survivor would keep all of it in memory after tuning.
    if device != "cuda":
        for parameter in model.parameters():
            parameter.data = parameter.data.to(device, copy=True)
        model.to(device)
    return Checkpoint(model.eval(), tokenizer, kind, device)


def _with_adapter(name: str, base: Any, folder: str) -> Any:
    """Merged into its base, so that every tuned path applies."""
    import peft

    config: Any = peft.PeftConfig.from_pretrained(folder)
    if config.is_prompt_learning or config.task_type not in (None, "CAUSAL_LM", "SEQ_2_SEQ_LM"):
        raise ModelError(
            f"{name} is a {config.peft_type.value} adapter for {config.task_type}. Only one that "
            "can be merged into a language model will do, such as LoRA."
        )
    model = peft.PeftModel(base, config)
    report = model.load_adapter(folder, "default", torch_device="cpu")
    if misfits := [*report.missing_keys, *report.unexpected_keys]:
        raise ModelError(f"The adapter {name} does not fit its base, as at {misfits[0]}.")
    return model.merge_and_unload()


def _kind(weights: Weights, config: Any) -> Kind:
    name, saved_as = weights.name, (config.architectures or [""])[0]
    # A classifier on a model with tied embeddings has no missing keys to give it away.
    if saved_as.endswith(("Classification", "QuestionAnswering", "MultipleChoice")):
        raise _no_head(name, config)
    if weights.asked:
        if not (config.is_encoder_decoder or saved_as.endswith(("CausalLM", "LMHeadModel"))):
            raise ModelError(f"{name} cannot write a reply. Run it without {ASKED_PREFIX}")
        return CHAT
    if config.model_type == "xlnet":
        return XLNET
    causal = modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.get(config.model_type)
    is_decoder = causal and getattr(config, "is_decoder", False)
    if config.model_type in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES and not is_decoder:
        return MASKED
    if causal:
        return CAUSAL
    raise ModelError(
        f"{name} ({config.model_type}) is neither a masked nor a causal language model. "
        f"If it is instruction-tuned, put {ASKED_PREFIX} before its name."
    )


def _check_memory(name: str, parameters: int, device: str, dtype: torch.dtype) -> None:
    needed, free = parameters * dtype.itemsize, free_memory(device)
    if needed > free:
        halved = " In a run, --precision bf16 halves that, and changes some answers."
        raise ModelError(
            f"Too little memory for {name}: in {str(dtype).removeprefix('torch.')} it needs at "
            f"least {needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB is free."
            + halved
            * (dtype is torch.float32)
        )


def _check_nothing_is_dropped(name: str, config: Any, unused: set[str]) -> None:
    def is_past_the_last_layer(key: str) -> bool:  # the config asks for that, so it is not silent
        layer = re.search(r"\.(\d+)\.", key)
        return bool(layer and int(layer[1]) >= getattr(config, "num_hidden_layers", 10**9))

    dropped = sorted(
        k for k in unused if not (_SAFE_TO_DROP.search(k) or is_past_the_last_layer(k))
    )
    if dropped:
        raise ModelError(
            f"transformers would drop {len(dropped):,} of {name}'s weights, such as {dropped[0]}, "
            "and so run another model than the one saved. Merge any adapter into its base first."
        )


def _check_tokenizer(name: str, tokenizer: Any, model: Any, kind: Kind) -> None:
    if kind in (MASKED, XLNET) and tokenizer.mask_token is None:
        raise ModelError(f"The tokenizer of {name} has no mask token.")
    rows = len(model.get_input_embeddings().weight)
    if not _LEAST_SHARE_OF_EMBEDDINGS * rows <= len(tokenizer) <= rows:
        raise ModelError(
            f"The tokenizer of {name} does not fit the model: it has {len(tokenizer):,} tokens, "
            f"and the model has {rows:,}."
        )


def _no_head(name: str, config: Any) -> ModelError:
    saved_as = (config.architectures or ["an unknown class"])[0]
    return ModelError(
        f"{name} has no trained language-model head, so it cannot fill a gap. It was saved as "
        f"{saved_as}; a classifier or a bare encoder will not do."
    )

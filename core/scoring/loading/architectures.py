"""What a checkpoint's config says: which transformers class loads it, and its kind of model."""

from typing import Any

import torch
import transformers
from transformers.models.auto import modeling_auto

from ...errors import ModelError
from ..kinds import ASKED_PREFIX, CAUSAL, CHAT, MASKED, XLNET, Kind

_OTHER_TASKS = ("Classification", "QuestionAnswering", "MultipleChoice")


def auto_class(config: Any) -> Any:
    """The transformers class that loads this config with a language-model head."""
    family = config.model_type
    is_causal = family in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    is_masked = family in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
    if is_masked and not (is_causal and getattr(config, "is_decoder", False)):
        return transformers.AutoModelForMaskedLM
    is_seq2seq = family in modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES
    if is_seq2seq and config.is_encoder_decoder:
        return transformers.AutoModelForSeq2SeqLM
    if is_causal and not config.is_encoder_decoder:
        return transformers.AutoModelForCausalLM
    if family in modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES:
        return transformers.AutoModelForImageTextToText
    raise ModelError(f"A model of the type {family} does not predict words from text alone.")


def empty_model(config: Any) -> Any:
    """The model with no memory behind its weights. It gives their sizes, and which are tied."""
    auto = auto_class(config)
    # This imports the model's code, which torch 2.6 cannot do on the meta device.
    modeling_auto.MODEL_MAPPING.get(type(config), None)
    with torch.device("meta"):
        return auto.from_config(config)


def kind_of(name: str, config: Any, asked: bool) -> Kind:
    """How this model is scored. `asked` is true if the user put `chat:` before its name."""
    # A classifier on a model with tied embeddings has no missing weights to give it away.
    if saved_class(config).endswith(_OTHER_TASKS):
        raise no_head_error(name, config)
    auto = auto_class(config)
    is_masked, is_xlnet = auto is transformers.AutoModelForMaskedLM, config.model_type == "xlnet"
    if asked:
        if is_xlnet or (is_masked and not config.is_encoder_decoder):
            raise ModelError(f"{name} cannot write a reply. Run it without {ASKED_PREFIX}")
        return CHAT
    if is_xlnet:
        return XLNET
    if is_masked:
        return MASKED
    if auto is transformers.AutoModelForCausalLM:
        return CAUSAL
    raise ModelError(
        f"{name} ({config.model_type}) is neither a masked nor a causal language model. "
        f"If it is instruction-tuned, put {ASKED_PREFIX} before its name."
    )


def saved_class(config: Any) -> str:
    """The name of the class that saved the checkpoint, such as BertForMaskedLM."""
    return str((config.architectures or ["an unknown class"])[0])


def no_head_error(name: str, config: Any) -> ModelError:
    """The refusal of a checkpoint that was saved for another task than predicting words."""
    return ModelError(
        f"{name} has no trained language-model head, so it cannot fill a gap. It was saved as "
        f"{saved_class(config)}; a classifier or a bare encoder will not do."
    )

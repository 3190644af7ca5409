"""The tuned forward pass for BERT, DistilBERT, RoBERTa and XLM-R.

The last layer and the head run at the gap alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from ..kinds.batches import Encoded
from .linear import FastLinear, speed_up
from .packing import Packed

# The widest states of a whole batch would take fresh pages of memory in every layer.
_ROWS_AT_ONCE = 768
_BERT_LAYER = (
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm"),
    *("intermediate.dense", "output.dense", "output.LayerNorm"),
)
_DISTILBERT_LAYER = (
    *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    *("attention.out_lin", "sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm"),
)
_DISTILBERT_HEAD = ("vocab_transform", "activation", "vocab_layer_norm", "vocab_projector")
# For each model class: its list of layers, the parts of a layer, and the parts of its head.
_LAYOUTS = {
    "BertForMaskedLM": ("encoder.layer", _BERT_LAYER, ("cls",)),
    "RobertaForMaskedLM": ("encoder.layer", _BERT_LAYER, ("lm_head",)),
    "XLMRobertaForMaskedLM": ("encoder.layer", _BERT_LAYER, ("lm_head",)),
    "DistilBertForMaskedLM": ("transformer.layer", _DISTILBERT_LAYER, _DISTILBERT_HEAD),
}


def recognises(model: Any) -> bool:
    config = model.config
    return (
        type(model).__name__ in _LAYOUTS
        and getattr(config, "hidden_act", getattr(config, "activation", None)) == "gelu"
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and not getattr(config, "is_decoder", False)
    )


@dataclass(frozen=True)
class _Layer:
    query: FastLinear
    key_value: FastLinear
    attention_out: FastLinear
    attention_norm: nn.Module
    expand: FastLinear
    contract: FastLinear
    output_norm: nn.Module

    @classmethod
    def of(cls, parts: Sequence[Any]) -> "_Layer":
        query, key, value, out, attention_norm, expand, contract, output_norm = parts

        def fast(*stock: Any) -> FastLinear:
            weight = torch.cat([linear.weight for linear in stock])
            return FastLinear(weight, torch.cat([linear.bias for linear in stock]))

        return cls(
            fast(query),
            fast(key, value),
            fast(out),
            attention_norm,
            fast(expand),
            fast(contract),
            output_norm,
        )


@dataclass(frozen=True)
class TunedEncoder:
    embeddings: nn.Module
    layers: list[_Layer]
    head: nn.Module
    heads: int
    device: str

    def __call__(self, batch: Sequence[Encoded]) -> Tensor:
        """Logits at each gap. `batch` is sorted by length."""
        packed = Packed(batch, self.device)
        hidden = torch.cat([self.embeddings(input_ids=ids).flatten(0, 1) for ids in packed.groups])
        for layer in self.layers:
            keys, values = layer.key_value(hidden).view(len(hidden), 2, self.heads, -1).unbind(1)
            if layer is self.layers[-1]:
                hidden = hidden[packed.gaps]
            queries = layer.query(hidden).view(len(hidden), self.heads, -1)
            attended = packed.attend(queries, keys, values)
            hidden = layer.attention_norm(hidden.add_(layer.attention_out(attended)))
            for rows in hidden.split(_ROWS_AT_ONCE):
                rows.add_(layer.contract(torch.ops.aten.gelu_(layer.expand(rows))))
            hidden = layer.output_norm(hidden)
        logits: Tensor = self.head(hidden)
        return logits


def tune(model: Any, device: str) -> TunedEncoder:
    """The model's tuned forward pass. It takes `model` apart, so that no weight is held twice."""
    path, layer_parts, head_parts = _LAYOUTS[type(model).__name__]
    stock_layers, layers = model.base_model.get_submodule(path), []
    while len(stock_layers):
        layers.append(_Layer.of(list(map(stock_layers.pop(0).get_submodule, layer_parts))))
    head = nn.Sequential(*map(model.get_submodule, head_parts))
    speed_up(head)
    embeddings, heads = model.base_model.embeddings, model.config.num_attention_heads
    return TunedEncoder(embeddings, layers, head, heads, device)

"""The tuned forward pass for ModernBERT: its own modules, on packed sentences."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ..kinds.batches import Encoded
from .packing import Packed


def modernbert_logits(model: Any, device: str, batch: Sequence[Encoded]) -> Tensor:
    config, body, packed = model.config, model.model, Packed(batch, device)
    hidden = body.embeddings(input_ids=torch.cat([ids.flatten() for ids in packed.groups]))
    positions = torch.tensor([[at for s in batch for at in range(len(s.ids))]], device=device)
    rotations = {kind: body.rotary_emb(hidden, positions, kind) for kind in set(config.layer_types)}
    for layer, kind in zip(body.layers, config.layer_types, strict=True):
        projected = layer.attn.Wqkv(layer.attn_norm(hidden))
        projected = projected.view(len(hidden), 3, config.num_attention_heads, -1)
        queries, keys = _rotated(projected[:, :2], *rotations[kind]).unbind(1)
        window = config.sliding_window if kind == "sliding_attention" else None
        attended = packed.attend(queries, keys, projected[:, 2], window)
        if layer is body.layers[-1]:
            hidden, attended = hidden[packed.gaps], attended[packed.gaps]
        hidden += layer.attn.Wo(attended)
        hidden += layer.mlp(layer.mlp_norm(hidden))
    logits: Tensor = model.decoder(model.head(body.final_norm(hidden)))
    return logits


def _rotated(rows: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = rows.chunk(2, dim=-1)
    turned = torch.cat([-second, first], dim=-1)
    return turned.mul_(sin[0, :, None, None]).addcmul_(rows, cos[0, :, None, None])

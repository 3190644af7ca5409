"""The backend for a model whose files are on this machine. Only loading it imports torch."""

import json
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from ...errors import Notify
from ...study.catalogue import KNOWN_MODELS
from .. import Precision, Profile, Reference, Scorer
from ..backend import Card, Model, Settings
from ..kinds import CHAT
from ..kinds.asking import AskedScorer, with_prompt
from .weights import Weights, digest

if TYPE_CHECKING:
    from ..inside.layers import LayerReader


@dataclass
class LocalModel(Model):
    weights: Weights
    settings: Settings

    def __post_init__(self) -> None:
        self.name = self.weights.name

    @cached_property
    def card(self) -> Card:
        weights, recipe = self.weights, self.weights.recipe()
        card = Card(
            weights.name,
            weights.source,
            digest(weights.identity, "unmerged") if self._stays_unmerged else weights.identity,
            weights.fingerprint,
            stand_in=recipe is not None,
            recipe=json.dumps(recipe) if recipe else None,
            sentencepiece=weights.uses_sentencepiece,
        )
        if weights.asked:
            card = card.asked_with(self.settings.prompt)
        return card.variant(Precision.BF16, Precision.BF16) if self._is_bf16 else card

    @property
    def gives_probabilities(self) -> bool:
        return not self.weights.asked

    @property
    def ranks(self) -> bool:
        return not self.weights.asked

    @property
    def layers(self) -> int:
        return 0 if self.weights.asked or self._is_bf16 else self.weights.layers

    @property
    def memory(self) -> int:
        from .checkpoints import size_in_memory

        return size_in_memory(self.weights, self.settings.precision)

    @property
    def version(self) -> Hashable:
        return self.weights.version(), self.settings

    def load(self, notify: Notify, sentences: int = 0) -> Scorer:
        from .checkpoints import load_checkpoint, loading

        checkpoint = load_checkpoint(self.weights, self.settings.device, self.settings.precision)
        module = import_module(f"..kinds.{checkpoint.kind.name}", __package__)
        with loading(self.name):  # building runs the model, to check its fast path
            return with_prompt(module.build(checkpoint), self.settings.prompt)

    def load_reference(self, notify: Notify) -> Reference:
        from ..reference import ReferenceModel
        from ..reference_chat import ReferenceChat

        precision = self.settings.precision
        if not self.weights.asked:
            return ReferenceModel(self.weights, precision)
        replies = ReferenceChat(self.weights, precision).replies
        return AskedScorer(Profile(CHAT, "cpu", precision, 1), replies, self.settings.prompt)

    def load_layers(self) -> "LayerReader":
        from ..inside.layers import load_layers

        return load_layers(self.weights, self.settings.device)

    @property
    def _is_bf16(self) -> bool:
        return self.settings.precision is Precision.BF16

    @property
    def _stays_unmerged(self) -> bool:
        """Whether it has an adapter that merging would turn into another model."""
        weights = self.weights
        # Finding out imports torch, which a finished run of a shipped stand-in can do without.
        is_shipped = any(known.identity == weights.identity for known in KNOWN_MODELS.values())
        if weights.adapter is None or is_shipped:
            return False
        from .checkpoints import adapter_changes_tied_layer

        return adapter_changes_tied_layer(weights, weights.adapter)

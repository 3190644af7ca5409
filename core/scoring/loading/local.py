"""The backend for a model whose files are on this machine. Only loading it imports torch."""

import json
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ...errors import Notify
from .. import NewScorer, Precision
from ..backend import Card, Model, Settings
from ..kinds.asking import with_prompt
from .weights import Weights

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
            weights.identity,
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
    def version(self) -> Hashable:
        return self.weights.version(), self.settings

    def load(self, notify: Notify, sentences: int = 0) -> NewScorer:
        from .scorers import load_scorer

        scorer = load_scorer(self.weights, self.settings.precision, self.settings.device)
        return with_prompt(scorer, self.settings.prompt)

    def load_layers(self) -> "LayerReader":
        from ..inside.layers import load_layers

        return load_layers(self.weights, self.settings.device)

    @property
    def _is_bf16(self) -> bool:
        return self.settings.precision is Precision.BF16

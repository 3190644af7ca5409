"""A model as a run asks it: local or served, at a precision and on a device."""

import json
from dataclasses import dataclass

from ...errors import Notify
from ...scoring import Device, Precision, Scorer
from ...scoring.kinds.server import Served
from ...scoring.loading.weights import Weights
from ...store.naming import VARIANT
from ...store.records import ModelRow
from ...study.prompts import BUILT_IN_PROMPT


@dataclass(frozen=True)
class ModelSetup:
    model: Weights | Served
    precision: Precision = Precision.AUTO
    device: Device = Device.AUTO

    @property
    def is_bf16(self) -> bool:
        return self.precision is Precision.BF16 and isinstance(self.model, Weights)

    def row(self) -> ModelRow:
        """The prompt and bfloat16 change answers, so each makes another model of the same files."""
        model, recipe = self.model, self.model.recipe()
        variants = [f"chat-{BUILT_IN_PROMPT.id}"] * model.asked + [
            Precision.BF16.value
        ] * self.is_bf16
        return ModelRow(
            model_id=0,
            name=model.name + "-bf16" * self.is_bf16,
            source=model.source,
            fingerprint=model.fingerprint,
            kind="",  # known once it is loaded, which is before any row of a new model is saved
            stand_in=recipe is not None,
            recipe=json.dumps(recipe) if recipe else None,
            identity=VARIANT.join([model.identity, *variants]),
            sentencepiece=model.uses_sentencepiece,
            prompt=None,
        )

    def load(self, notify: Notify) -> Scorer:
        if isinstance(self.model, Served):
            return self.model.connect(notify)
        from ...scoring.loading.scorers import load_scorer

        return load_scorer(self.model, self.precision, self.device)

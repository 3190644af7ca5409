"""A model as a run asks it: local or served, with its precision, device, prompt and name."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import NegprobeError, Notify
from ...scoring import Device, Precision, Scorer
from ...scoring.kinds import ASKED_PREFIX
from ...scoring.kinds.asking import with_prompt
from ...scoring.kinds.server import SERVED_AS, Served
from ...scoring.loading.weights import Weights
from ...store.naming import VARIANT
from ...store.records import ModelRow
from ...study.prompts import BUILT_IN_PROMPT, Prompt
from ...text import tidy

MAX_NAME_CHARACTERS = 100


@dataclass(frozen=True)
class ModelSetup:
    model: Weights | Served
    precision: Precision = Precision.AUTO
    device: Device = Device.AUTO
    prompt: Prompt = BUILT_IN_PROMPT
    """How the open question is worded, if this is a chat model."""
    name: str | None = None
    """The name to store it under, in place of the one that its source gives it."""

    @property
    def is_bf16(self) -> bool:
        return self.precision is Precision.BF16 and isinstance(self.model, Weights)

    def row(self) -> ModelRow:
        """The model's row. A prompt or bfloat16 changes answers, so each makes another model."""
        model, recipe = self.model, self.model.recipe()
        has_own_prompt = model.asked and self.prompt != BUILT_IN_PROMPT
        name, identity = [model.name], [model.identity]
        if model.asked:
            identity.append(f"chat-{self.prompt.id}")
        if has_own_prompt:
            name.append(self.prompt.name)
        if self.is_bf16:
            name.append(Precision.BF16.value)
            identity.append(Precision.BF16.value)
        # `verify` needs the server's name for the model, which the stored name may not show.
        notes = {SERVED_AS: model.name} if isinstance(model, Served) else recipe
        return ModelRow(
            model_id=0,
            name=tidy(self.name or "") or "-".join(name),
            source=model.source,
            fingerprint=model.fingerprint,
            kind="",  # known once it is loaded, which is before any row of a new model is saved
            stand_in=recipe is not None,
            recipe=json.dumps(notes) if notes else None,
            identity=VARIANT.join(identity),
            sentencepiece=model.uses_sentencepiece,
            prompt=self.prompt.text if has_own_prompt else None,
        )

    def load(self, notify: Notify, expected_requests: int = 0) -> Scorer:
        """Load the model, or connect to its server, which will get about that many requests."""
        if isinstance(self.model, Served):
            return with_prompt(self.model.connect(notify, expected_requests), self.prompt)
        from ...scoring.loading.scorers import load_scorer

        return with_prompt(load_scorer(self.model, self.precision, self.device), self.prompt)


def check_name(name: str | None, models: Sequence[str]) -> None:
    """Refuse a `--name` that could not name one stored model."""
    if name is None:
        return
    if len(set(models)) > 1:
        raise NegprobeError("--name names one model. Run each model with a name of its own.")
    if not 0 < len(tidy(name)) <= MAX_NAME_CHARACTERS or not tidy(name).isprintable():
        raise NegprobeError(f"--name takes from 1 to {MAX_NAME_CHARACTERS} printable characters.")
    if tidy(name).startswith(ASKED_PREFIX) and not models[0].startswith(ASKED_PREFIX):
        raise NegprobeError(f"Only a chat model's name may begin with {ASKED_PREFIX}")

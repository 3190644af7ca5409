"""The names and ids that models are stored under, so that no two are ever mixed."""

import itertools
import re
from collections.abc import Collection, Sequence

from ..errors import Notify
from ..study.catalogue import KNOWN_MODELS
from .migration.wrong_rows import why_wrong
from .records import ModelRow, content_id, files_identity


def place_model(
    model: ModelRow, stored: Sequence[ModelRow], notify: Notify, keeps_name: bool = False
) -> ModelRow:
    """The stored row for this model, or a new one under a name that is free.

    A local copy of a known model takes that model's name, unless it `keeps_name`.
    """
    if why_wrong(model, stored):
        return model  # it is withdrawn as soon as it is stored
    usable = [row for row in stored if not why_wrong(row, [model])]
    placed = _recognise(model, usable, notify) or _new(model, usable, keeps_name)
    if placed["name"] != model["name"]:
        notify(f"This {model['name']} is stored as {placed['name']}.")
    return placed


def later_versions(name: str, stored: Collection[str]) -> list[str]:
    """The stored names that a changed model called `name` would be given."""
    return sorted(other for other in stored if re.fullmatch(rf"{re.escape(name)}-\d+", other))


def _recognise(model: ModelRow, stored: Sequence[ModelRow], notify: Notify) -> ModelRow | None:
    relatives = [row for row in stored if row["fingerprint"] == model["fingerprint"]]
    for row in relatives:
        if row["identity"] == model["identity"]:
            return row
    # A model with no identity is known by its weights alone.
    for row in relatives:
        unknown, known = (row, model) if model["identity"] else (model, row)
        if unknown["identity"] is None and known["identity"] == files_identity(known):
            notify(
                f"{unknown['name']} was stored by its weights alone. It is taken to have the "
                f"config and tokenizer of this {known['name']}."
            )
            return row | {"identity": known["identity"], "sentencepiece": known["sentencepiece"]}
    return None


def _new(model: ModelRow, stored: Sequence[ModelRow], keeps_name: bool) -> ModelRow:
    for known in KNOWN_MODELS.values():
        if known.source and known.identity and known.identity == model["identity"]:  # a local copy
            name = model["name"] if keeps_name else known.name
            model = model | {"name": name, "source": known.source}
    taken = {row["name"] for row in stored}
    # A folder called roberta-large must not pass for the paper's model.
    taken |= {
        name
        for name, known in KNOWN_MODELS.items()
        if known.source != model["source"] and (known.source or not model["stand_in"])
    }
    numbered = (f"{model['name']}-{number}" for number in itertools.count(2))
    name = next(name for name in itertools.chain([model["name"]], numbered) if name not in taken)
    return model | {"model_id": content_id(model["identity"] or model["fingerprint"]), "name": name}

"""The models and example sentences that the project knows by name."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .reading.files import DATA


@dataclass(frozen=True)
class KnownModel:
    """An entry of data/models.toml: a model that can be given by a short name."""

    name: str
    hub: str | None = None
    """Its Hub id, or None if it has no public weights."""
    megabytes: int | None = None
    """The size of its download."""
    millions: int | None = None
    """How many parameters it has, in millions."""
    fingerprint: str | None = None
    """The hash of its weights."""
    identity: str | None = None
    """The hash of its weights, config and tokenizer, by which a local copy is recognised."""
    in_paper: bool = False
    """Whether the original study tested it."""
    label: str | None = None
    """What pages call a model that we trained."""

    @property
    def adapter(self) -> Path | None:
        """The folder of its adapter, if it is a model that we trained."""
        folder = DATA / "adapters" / self.name
        return folder if folder.is_dir() else None

    @property
    def source(self) -> str | None:
        """What loads it: its own name or the Hub id. None if it cannot be loaded."""
        return self.name if self.adapter else self.hub


@dataclass(frozen=True)
class Example:
    """An entry of data/examples.toml: sentences to show together, and a word to track in them."""

    title: str
    note: str
    sentences: list[str]
    track: str


def _entries(name: str) -> Any:
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))[name]


KNOWN_MODELS = {entry["name"]: KnownModel(**entry) for entry in _entries("models")}
EXAMPLES = [Example(**entry) for entry in _entries("examples")]
PREFERRED_MODELS = ("roberta-large", "roberta-base", "bert-base-cased")
"""A model picker opens on the first of these that is ready."""


def known_model(name: str) -> KnownModel | None:
    """The model with this short name or Hub id, in any case."""
    for model in KNOWN_MODELS.values():
        if name.lower() in (model.name.lower(), (model.hub or model.name).lower()):
            return model
    return None

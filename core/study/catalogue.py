"""The models and example sentences that the project knows by name."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .reading.files import DATA


@dataclass(frozen=True)
class KnownModel:
    name: str
    hub: str | None = None
    megabytes: int | None = None
    fingerprint: str | None = None
    identity: str | None = None
    in_paper: bool = False

    @property
    def adapter(self) -> Path | None:
        """The folder of our stand-in for it, if there is one."""
        folder = DATA / "adapters" / self.name
        return folder if folder.is_dir() else None

    @property
    def source(self) -> str | None:
        return self.name if self.adapter else self.hub


@dataclass(frozen=True)
class Example:
    title: str
    note: str
    sentences: list[str]
    track: str


def _entries(name: str) -> Any:
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))[name]


KNOWN_MODELS = {entry["name"]: KnownModel(**entry) for entry in _entries("models")}
EXAMPLES = [Example(**entry) for entry in _entries("examples")]
PREFERRED_MODELS = ("roberta-large", "roberta-base", "bert-base-cased")
"""What a picker opens on."""


def known_model(name: str) -> KnownModel | None:
    """The model with this short name or Hub id, in any case."""
    for model in KNOWN_MODELS.values():
        if name.lower() in (model.name.lower(), (model.hub or model.name).lower()):
            return model
    return None

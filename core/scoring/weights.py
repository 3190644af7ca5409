"""Finding and identifying a model, without loading it."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from ..errors import ModelError, Notify, quietly
from ..study.catalogue import known_model
from ..study.files import is_folder, user_path
from . import hub, model_files

RECIPE_FILE = "negprobe-recipe.json"
FOLDER = "folder"

Found = TypeVar("Found")


@dataclass(frozen=True)
class Weights:
    name: str
    source: str
    """The Hub id, or FOLDER. A path would say nothing on another machine."""
    folder: Path

    @cached_property
    def fingerprint(self) -> str:
        """Of the weights alone."""
        return self._read(model_files.hash_weights)

    @cached_property
    def identity(self) -> str:
        """Of all that decides its answers: weights, config and tokenizer."""
        settings = self._read(model_files.hash_settings)
        return hashlib.sha256(f"{self.fingerprint} {settings}".encode()).hexdigest()

    @property
    def uses_sentencepiece(self) -> bool:
        return self._read(model_files.uses_sentencepiece)

    @property
    def layers(self) -> int:
        """0 if its config does not say."""
        config = self._read(
            lambda folder: dict(json.loads((folder / model_files.CONFIG).read_bytes()))
        )
        return int(
            next(
                (
                    config[key]
                    for key in ("num_hidden_layers", "n_layer", "n_layers")
                    if key in config
                ),
                0,
            )
        )

    def version(self) -> object:
        """Changes when any of its files does, and costs no hashing."""
        paths = (self.folder / name for name in sorted(model_files.names_in(self.folder)))
        return tuple((path.resolve(), path.stat().st_mtime_ns) for path in paths)

    def recipe(self) -> dict[str, Any] | None:
        """How `negprobe finetune` made this model, if it did."""
        path = self.folder / RECIPE_FILE
        return self._read(lambda _: dict(json.loads(path.read_bytes()))) if path.exists() else None

    def _read(self, read: Callable[[Path], Found]) -> Found:
        try:
            return read(self.folder)
        except OSError as error:
            raise ModelError(f"Cannot read {self.name}'s files: {error.strerror}.") from error
        except (ValueError, TypeError) as error:
            raise ModelError(f"Cannot load {self.name}: a JSON file is damaged.") from error


def find_locally(model: str) -> Weights | None:
    """A folder, or a Hub model that is wholly in the cache. Never touches the network."""
    known, folder = known_model(model), user_path(model)
    if not (known and known.hub) and is_folder(model):
        if missing := model_files.missing_part(model_files.names_in(folder)):
            raise ModelError(f"The folder {model} is not a whole model: it has no {missing}.")
        return Weights(folder.resolve().name, FOLDER, folder)
    name, hub_id = hub_names(model)
    # from_pretrained("roberta-base") caches the model under that short name.
    found = hub.cached(hub_id) or hub.cached(name)
    return Weights(name, hub_id, found) if found else None


def can_score() -> bool:
    """A browse-only install has neither."""
    return all(map(find_spec, ("torch", "transformers")))


def locate(model: str, notify: Notify = quietly) -> Weights:
    """The model's files, downloaded first if need be."""
    if not can_score():
        raise ModelError(
            "This install can only browse. `pip install torch transformers accelerate` lets it "
            "score."
        )
    weights = find_locally(model)
    if weights is None:
        name, hub_id = hub_names(model)
        notify(f"Downloading {name} ({download_size(model)}).")
        weights = Weights(name, hub_id, hub.download(hub_id))
    if weights.source == FOLDER and not (weights.folder / model_files.TOKENIZER_CONFIG).exists():
        notify(
            f"{model} has no {model_files.TOKENIZER_CONFIG}, so its tokenizer takes default "
            "settings. A cased model may then read everything in lower case."
        )
    return weights


def download_megabytes(model: str) -> int:
    """0 if the Hub does not say."""
    known = known_model(model)
    return (known and known.megabytes) or hub.megabytes(model)


def download_size(model: str) -> str:
    megabytes = download_megabytes(model)
    return f"about {megabytes:,} MB" if megabytes else "the Hub does not give its size"


def hub_names(model: str) -> tuple[str, str]:
    """Its short name and its Hub id."""
    known = known_model(model)
    if known is None:
        return model, model
    if known.hub is None:
        raise ModelError(
            f"{known.name} has no public weights. Train a stand-in with `negprobe finetune`, "
            "and give its folder."
        )
    return known.name, known.hub

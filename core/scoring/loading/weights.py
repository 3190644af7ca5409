"""A model's files, and what identifies them."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ...errors import ModelError
from . import model_files

RECIPE_FILE = "negprobe-recipe.json"
_LAYER_COUNTS = ("num_hidden_layers", "n_layer", "n_layers")

Found = TypeVar("Found")


@dataclass(frozen=True)
class Weights:
    """A model whose files are all on this machine."""

    name: str
    """The name that is shown, and that its rows are stored under."""
    source: str
    """The name or Hub id that loads it, or FOLDER. A path would say nothing on another machine."""
    folder: Path
    """The folder of the whole model. For an adapter, that is its base."""
    adapter: Path | None = None
    """The folder of a PEFT adapter that goes on top of `folder`."""
    asked: bool = False
    """True if it is to be asked in words, as a chat model."""

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the weights alone."""
        return self._hash(model_files.hash_weights)

    @cached_property
    def identity(self) -> str:
        """A hash of the weights, config and tokenizer."""
        return digest(self.fingerprint, self._hash(model_files.hash_settings))

    @property
    def tokenizer_folder(self) -> Path:
        """The adapter's folder if it holds a tokenizer, and otherwise the whole model's."""
        own = self.adapter and model_files.has_tokenizer(model_files.names_in(self.adapter))
        return self.adapter if self.adapter and own else self.folder

    @property
    def uses_sentencepiece(self) -> bool:
        """Whether the tokenizer is of the SentencePiece kind, as XLM-R's and ALBERT's are."""
        return self._read(model_files.uses_sentencepiece, self.tokenizer_folder)

    @property
    def layers(self) -> int:
        """The number of layers, or 0 if the config does not say."""
        config = self._read(model_files.read_json, self.folder / model_files.CONFIG)
        config = config.get("text_config") or config  # a model that also reads images
        return int(next((config[key] for key in _LAYER_COUNTS if key in config), 0))

    def version(self) -> object:
        """A key for caches. It changes when any of the files does, and needs no hashing."""
        paths = (f / name for f in self._folders for name in sorted(model_files.names_in(f)))
        return self.asked, *((path.resolve(), path.stat().st_mtime_ns) for path in paths)

    def recipe(self) -> dict[str, Any] | None:
        """How `negprobe finetune` made this model, if it did."""
        path = self._folders[-1] / RECIPE_FILE
        return self._read(model_files.read_json, path) if path.exists() else None

    @property
    def _folders(self) -> list[Path]:
        return [self.folder, self.adapter] if self.adapter else [self.folder]

    def _hash(self, hash_folder: Callable[[Path], str]) -> str:
        hashes = [self._read(hash_folder, folder) for folder in self._folders]
        return digest(*hashes) if self.adapter else hashes[0]

    def _read(self, read: Callable[[Path], Found], path: Path) -> Found:
        return read_part(self.name, read, path)


def read_part(model: str, read: Callable[[Path], Found], path: Path) -> Found:
    """Call `read(path)`, and turn a failure into a message that names `model`."""
    try:
        return read(path)
    except OSError as error:
        raise ModelError(f"Cannot read {model}'s files: {error.strerror}.") from error
    except (ValueError, TypeError) as error:
        raise ModelError(f"Cannot load {model}: a JSON file is damaged.") from error


def digest(*parts: str) -> str:
    """One hash of several."""
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()

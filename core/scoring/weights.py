"""Finding, downloading and fingerprinting a model's files, without loading them."""

import hashlib
import json
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import ModelError
from ..study.catalogue import known_model
from ..study.files import user_path

RECIPE_FILE = "negprobe-recipe.json"
_WEIGHT_PATTERNS = ("model*.safetensors", "pytorch_model*.bin")
_SMALL_FILE_SUFFIXES = (".json", ".txt", ".model")
_TOKENIZER_PATTERNS = ("tokenizer.json", "vocab*", "*.model")
_HUB_TIMEOUT_SECONDS = 15


@dataclass(frozen=True)
class Weights:
    name: str
    source: str
    """The Hub id, or "folder". A path would say nothing on another machine."""
    folder: Path

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        try:
            for path in weight_files(self.folder):
                with path.open("rb") as file:
                    while block := file.read(1 << 20):
                        digest.update(block)
        except OSError as error:
            raise ModelError(f"Cannot read {self.name}'s weights: {error.strerror}.") from error
        return digest.hexdigest()

    def recipe(self) -> dict[str, Any] | None:
        """How `negprobe finetune` made this model, if it did."""
        path = self.folder / RECIPE_FILE
        try:
            return dict(json.loads(path.read_bytes())) if path.exists() else None
        except (ValueError, TypeError) as error:
            raise ModelError(f"{path} is damaged: {error}.") from error


def weight_files(folder: Path) -> list[Path]:
    """The files that transformers will load: safetensors where there are any."""
    return next(filter(None, (sorted(folder.glob(pattern)) for pattern in _WEIGHT_PATTERNS)), [])


def find_locally(model: str) -> Weights | None:
    """A folder, or a Hub model that is wholly in the cache. Never touches the network."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    known, folder = known_model(model), user_path(model)
    if not (known and known.hub) and os.path.isdir(folder):  # noqa: PTH112 (any name is safe)
        if missing := _missing_part(folder):
            raise ModelError(f"The folder {model} is not a whole model: it has no {missing}.")
        return Weights(folder.resolve().name, "folder", folder)
    name, hub_id = _hub_names(model)
    try:
        config = try_to_load_from_cache(hub_id, "config.json")
    except HFValidationError as error:
        raise ModelError(f"'{model}' is not a folder, a known model or a Hub id.") from error
    if isinstance(config, str) and not _missing_part(Path(config).parent):
        return Weights(name, hub_id, Path(config).parent)
    return None


def locate(model: str, notify: Callable[[str], None] = lambda _: None) -> Weights:
    """The model's files, downloaded first if need be."""
    if found := find_locally(model):
        return found
    from huggingface_hub import snapshot_download

    name, hub_id = _hub_names(model)
    notify(f"Downloading {name} ({download_size(model)}).")
    with _hub_errors(model):
        folder = Path(snapshot_download(hub_id, allow_patterns=list(_hub_files(hub_id))))
    if missing := _missing_part(folder):
        raise ModelError(f"{hub_id} is not a transformers model: it has no {missing}.")
    return Weights(name, hub_id, folder)


def download_megabytes(model: str) -> int:
    """0 if the Hub does not say."""
    known = known_model(model)
    if known and known.megabytes:
        return known.megabytes
    with _hub_errors(model):
        return math.ceil(sum(size or 0 for size in _hub_files(model).values()) / 1e6)


def download_size(model: str) -> str:
    megabytes = download_megabytes(model)
    return f"about {megabytes:,} MB" if megabytes else "the Hub does not give its size"


def megabytes_fetched(model: str) -> int:
    """How much of a Hub model is in the cache, while it downloads."""
    from huggingface_hub import constants

    folder = "--".join(["models", *_hub_names(model)[1].split("/")])
    fetched = 0
    for path in Path(constants.HF_HUB_CACHE, folder).glob("blobs/*"):
        with suppress(FileNotFoundError):  # a finished file is renamed
            fetched += path.stat().st_size
    return fetched // 10**6


@contextmanager
def _hub_errors(model: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError as error:
        raise ModelError(f"{model} is gated. Accept its terms, then `hf auth login`.") from error
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        if status in (401, 403, 404) and not known_model(model):
            raise ModelError(
                f"Unknown model '{model}': there is no such folder, and the Hugging Face Hub "
                f"offers no model of that name (HTTP {status})."
            ) from error
        raise ModelError(
            f"The Hugging Face Hub would not serve {model} (HTTP {status})."
        ) from error
    except Exception as error:
        # The HTTP client's own errors share no base class with OSError.
        if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
            raise ModelError(f"Cannot save the download of {model}: {error.strerror}.") from error
        raise ModelError(
            f"{model} is not on this machine, and there is no network connection to the "
            "Hugging Face Hub to download it."
        ) from error


def _hub_names(model: str) -> tuple[str, str]:
    known = known_model(model)
    if known is None:
        return model, model
    if known.hub is None:
        raise ModelError(
            f"{known.name} has no public weights. Train a stand-in with `negprobe finetune`, "
            "and give its folder."
        )
    return known.name, known.hub


def _hub_files(hub_id: str) -> dict[str, int | None]:
    """The files that loading needs, and their sizes."""
    from huggingface_hub import HfApi

    info = HfApi().model_info(hub_id, files_metadata=True, timeout=_HUB_TIMEOUT_SECONDS)
    listed = {file.rfilename: file.size for file in info.siblings or []}
    names = [name for name in listed if "/" not in name]
    by_format = ([name for name in names if Path(name).match(p)] for p in _WEIGHT_PATTERNS)
    small = [name for name in names if name.endswith(_SMALL_FILE_SUFFIXES)]
    return {name: listed[name] for name in [*small, *next(filter(None, by_format), [])]}


def _missing_part(folder: Path) -> str | None:
    if not (folder / "config.json").exists():
        return "config.json"
    files = weight_files(folder)
    # A shard is named model-00001-of-00003; an interrupted download lacks some.
    shards = files[0].stem.partition("-of-")[2] if files else ""
    if len(files) < (int(shards) if shards.isdigit() else 1):
        return "complete weights file"
    if not any(any(folder.glob(pattern)) for pattern in _TOKENIZER_PATTERNS):
        return "tokenizer files"
    return None

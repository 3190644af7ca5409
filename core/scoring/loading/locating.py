"""From what a user calls a model to its files, without loading it."""

import re
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from ...errors import ModelError, Notify, quietly
from ...study.catalogue import known_model
from ...study.reading.files import is_folder, user_path
from ..backend import FOLDER
from ..kinds import ASKED_PREFIX
from . import hub, model_files
from .addresses import hub_id_in
from .model_files import ADAPTER_CONFIG, CONFIG
from .weights import Weights, read_part

# A file, or one quantisation of a repository as llama.cpp and Ollama name it.
_GGUF = re.compile(r"\.gguf$|gguf:\w+$", re.IGNORECASE)


@dataclass(frozen=True)
class WantedModel:
    """What a MODEL argument names. Its files may not be on this machine yet.

    The other fields become those of `Weights`.
    """

    name: str
    source: str
    base: str | Path
    """The Hub id or the folder of the whole model. For an adapter, that is its base."""
    adapter: Path | None = None
    asked: bool = False

    def at(self, folder: Path) -> Weights:
        """The same model, now that `base` is known to be in `folder`."""
        return Weights(self.name, self.source, folder, self.adapter, self.asked)


def wanted(model: str) -> WantedModel:
    """Read a MODEL argument. This looks at folders and the cache, and never at the network.

    A Hub id is taken for a whole model until its files are cached and show it to be an adapter.
    """
    named = _named(model)
    folder = None if named.adapter else _on_this_machine(named.base)
    if folder and model_files.is_adapter(model_files.names_in(folder)):
        return replace(named, base=_base_of(named.name, folder / ADAPTER_CONFIG), adapter=folder)
    return named


def find_locally(model: str) -> Weights | None:
    """The model's files, or None if any must be downloaded. Never touches the network."""
    named = wanted(model)
    folder = _on_this_machine(named.base)
    if folder and model_files.is_adapter(model_files.names_in(folder)):
        raise ModelError(
            f"The base of {named.name} is an adapter too. Merge that into its own base."
        )
    return named.at(folder) if folder else None


def locate(model: str, notify: Notify = quietly) -> Weights:
    """The model's files, downloaded first if need be."""
    if not can_score():
        raise ModelError(
            "This install can only browse. `pip install torch transformers accelerate peft` lets "
            "it score."
        )
    weights = find_locally(model) or _download(model, notify)
    config = read_part(weights.name, model_files.read_json, weights.folder / CONFIG)
    model_files.check_not_quantised(weights.name, config)
    return weights


def can_score() -> bool:
    """Whether torch and transformers are installed. An install for browsing lacks them."""
    return all(map(find_spec, ("torch", "transformers")))


def download_megabytes(model: str) -> int:
    """The size of the model's download, with its base if it needs one. 0 if that is unknown."""
    named = wanted(model)
    hub_id = str(named.base)
    known = known_model(hub_id) or known_model(model)
    if known and known.megabytes:
        return known.megabytes
    megabytes, adapter_config = hub.preview(hub_id)
    if adapter_config and not named.adapter:
        base = _base_of(named.name, adapter_config)
        if not _on_this_machine(base):
            megabytes += hub.preview(str(base)).megabytes
    return megabytes


def download_size(model: str) -> str:
    """The size of the model's download in words, such as "about 502 MB"."""
    megabytes = download_megabytes(model)
    return f"about {megabytes:,} MB" if megabytes else "the Hub does not give its size"


def megabytes_downloaded(model: str) -> int:
    """How much of the model is in the cache so far, for a progress bar."""
    return hub.megabytes_fetched(str(wanted(model).base))


def _download(model: str, notify: Notify) -> Weights:
    named = wanted(model)
    notify(f"Downloading {named.name} ({download_size(model)}).")
    folder = hub.download(str(named.base))
    if not model_files.is_adapter(model_files.names_in(folder)):
        return named.at(folder)
    if not find_locally(model):
        hub.download(str(wanted(model).base))  # the adapter is cached now, so this is its base
    weights = find_locally(model)
    if weights is None:
        raise ModelError(f"The download of {named.name} was left incomplete. Try again.")
    return weights


def _named(model: str) -> WantedModel:
    """As `wanted`, but an adapter is not yet told from a whole model."""
    known = known_model(model)
    if model.startswith(ASKED_PREFIX):
        plain = _named(((known and known.hub) or model).removeprefix(ASKED_PREFIX))
        source = plain.source if plain.source == FOLDER else ASKED_PREFIX + plain.source
        name = known.name if known else ASKED_PREFIX + plain.name
        return replace(plain, name=name, source=source, asked=True)
    if is_folder(model) and not (known and known.source):
        folder = user_path(model)
        model_files.check_whole(f"The folder {model}", model_files.names_in(folder))
        return WantedModel(folder.resolve().name, FOLDER, folder)
    if _GGUF.search(model):
        raise model_files.quantised_error(model, "GGUF")
    if known and known.adapter:
        return WantedModel(known.name, known.name, known.adapter)
    name, at, revision = (hub_id_in(model) or model).partition("@")
    known = known_model(name)
    if known and not known.hub:
        raise ModelError(
            f"{known.name} has no public weights. Train a stand-in with `negprobe finetune`, "
            "and give its folder."
        )
    hub_id = f"{known.hub if known else name}{at}{revision}"
    return WantedModel(f"{known.name if known else name}{at}{revision}", hub_id, hub_id)


def _base_of(adapter: str, config_path: Path) -> str | Path:
    """The Hub id or the folder of the model that an adapter was trained on."""
    config = read_part(adapter, model_files.read_json, config_path)
    base, revision = config.get("base_model_name_or_path"), config.get("revision")
    if not base:
        raise ModelError(f"The {ADAPTER_CONFIG} of {adapter} does not name its base model.")
    if is_folder(base):
        return _named(base).base
    if Path(base).is_absolute() or base.startswith("."):
        raise ModelError(f"The base of {adapter} is not at {base}. Correct its {ADAPTER_CONFIG}.")
    return _named(f"{base}@{revision}" if revision else base).base


def _on_this_machine(place: str | Path) -> Path | None:
    """The folder itself, or the cached folder of a Hub id. None if that is not wholly cached."""
    if isinstance(place, Path):
        return place
    # from_pretrained("roberta-base") caches the model under that short name.
    known = known_model(place)
    return hub.cached(place) or (hub.cached(known.name) if known else None)

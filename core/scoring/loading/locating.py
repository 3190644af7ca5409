"""From what a user calls a model to its files, without loading it."""

import re
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from ...errors import ModelError, Notify, quietly
from ...study.catalogue import known_model
from ...study.reading.files import is_folder, user_path
from ..kinds import ASKED_PREFIX
from . import hub, model_files
from .model_files import ADAPTER_CONFIG, CONFIG, TOKENIZER_CONFIG
from .weights import FOLDER, Weights, read_part

_HUB_ADDRESS = re.compile(
    r"(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/(?P<id>[^/?#]+(?:/[^/?#]+)?)"
    r"(?:/(?:tree|blob|commit)/(?P<revision>[^/?#]+))?(?:[/?#].*)?"
)


@dataclass(frozen=True)
class Wanted:
    """What a MODEL argument names."""

    name: str
    source: str
    base: str | Path
    """The folder, or the Hub id, of its whole weights."""
    adapter: Path | None = None
    asked: bool = False

    def at(self, folder: Path) -> Weights:
        return Weights(self.name, self.source, folder, self.adapter, self.asked)


def wanted(model: str) -> Wanted:
    known = known_model(model)
    if model.startswith(ASKED_PREFIX):
        plain = wanted(((known and known.hub) or model).removeprefix(ASKED_PREFIX))
        source = plain.source if plain.source == FOLDER else ASKED_PREFIX + plain.source
        name = known.name if known else ASKED_PREFIX + plain.name
        return replace(plain, name=name, source=source, asked=True)
    if is_folder(model) and not (known and known.source):
        return _in_folder(model, user_path(model).resolve().name, FOLDER)
    if known and known.adapter:
        return _in_folder(str(known.adapter), known.name, known.name)
    if address := _HUB_ADDRESS.fullmatch(model):
        revision = address["revision"] or "main"
        model = f"{address['id']}@{revision}".removesuffix("@main")
    name, at, revision = model.partition("@")
    known = known_model(name)
    if known and not known.hub:
        raise ModelError(
            f"{known.name} has no public weights. Train a stand-in with `negprobe finetune`, "
            "and give its folder."
        )
    hub_id = f"{known.hub if known else name}{at}{revision}"
    return Wanted(f"{known.name if known else name}{at}{revision}", hub_id, hub_id)


def _in_folder(path: str, name: str, source: str) -> Wanted:
    folder = user_path(path)
    names = model_files.names_in(folder)
    if ADAPTER_CONFIG not in names or CONFIG in names:
        if missing := model_files.missing_part(names):
            raise ModelError(f"The folder {path} is not a whole model: it has no {missing}.")
        return Wanted(name, source, folder)
    config = read_part(name, model_files.read_json, folder / ADAPTER_CONFIG)
    base = config.get("base_model_name_or_path")
    if not model_files.weight_names(names) or not base:
        raise ModelError(f"The adapter in {path} lacks its weights, or the name of its base.")
    if (user_path(base) / ADAPTER_CONFIG).exists():
        raise ModelError(f"The base of {path} is an adapter too. Merge that into its own base.")
    if Path(base).is_absolute() and not is_folder(base):
        raise ModelError(f"The base of {path} is not at {base}. Correct its {ADAPTER_CONFIG}.")
    revision = config.get("revision")
    return Wanted(name, source, wanted(f"{base}@{revision}" if revision else base).base, folder)


def find_locally(model: str) -> Weights | None:
    """A folder, or a Hub model that is wholly in the cache. Never touches the network."""
    named = wanted(model)
    if isinstance(named.base, Path):
        return named.at(named.base)
    # from_pretrained("roberta-base") caches the model under that short name.
    known = known_model(named.base)
    found = hub.cached(named.base) or (hub.cached(known.name) if known else None)
    return named.at(found) if found else None


def can_score() -> bool:
    """A browse-only install has neither."""
    return all(map(find_spec, ("torch", "transformers")))


def locate(model: str, notify: Notify = quietly) -> Weights:
    """The model's files, downloaded first if need be."""
    if not can_score():
        raise ModelError(
            "This install can only browse. `pip install torch transformers accelerate peft` lets "
            "it score."
        )
    weights = find_locally(model)
    if weights is None:
        named = wanted(model)
        notify(f"Downloading {named.name} ({download_size(model)}).")
        weights = named.at(hub.download(str(named.base)))
    if weights.source == FOLDER and not (weights.tokenizer_folder / TOKENIZER_CONFIG).exists():
        notify(
            f"{model} has no {TOKENIZER_CONFIG}, so its tokenizer takes default settings. A cased "
            "model may then read everything in lower case."
        )
    return weights


def download_megabytes(model: str) -> int:
    """0 if the Hub does not say."""
    hub_id = str(wanted(model).base)
    known = known_model(hub_id) or known_model(model)
    return (known and known.megabytes) or hub.megabytes(hub_id)


def download_size(model: str) -> str:
    megabytes = download_megabytes(model)
    return f"about {megabytes:,} MB" if megabytes else "the Hub does not give its size"

"""Which of a checkpoint's files get loaded, and the hashes that identify them."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from ...errors import ModelError

CONFIG = "config.json"
TOKENIZER_CONFIG = "tokenizer_config.json"
ADAPTER_CONFIG = "adapter_config.json"
_SETTINGS = (
    CONFIG,
    TOKENIZER_CONFIG,
    "special_tokens_map.json",
    "added_tokens.json",
    "chat_template.jinja",
    ADAPTER_CONFIG,
)
# In the order in which transformers prefers them.
_WEIGHTS = (
    r"model\.safetensors",
    r"model.*-\d+-of-\d+\.safetensors",
    r"pytorch_model\.bin",
    r"pytorch_model-\d+-of-\d+\.bin",
    r"adapter_model\.safetensors",
    r"adapter_model\.bin",
)
_VOCABULARIES = (r"tokenizer\.json", r"vocab.*|merges\.txt|dict\.txt|.*\.(model|codes|spm)")
# These say who saved a checkpoint, and change no answer.
_BOOKKEEPING = re.compile(r"(transformers|peft)_version|\w*name_or_path|(torch_)?dtype")


def weight_names(names: Collection[str]) -> list[str]:
    """Of a checkpoint's file names, those of the weights that transformers or PEFT would load."""
    return _first_matching(_WEIGHTS, names)


def setting_names(names: Collection[str]) -> list[str]:
    """Of a checkpoint's file names, those of the config and the tokenizer."""
    return [name for name in _SETTINGS if name in names] + _first_matching(_VOCABULARIES, names)


def index_name(names: Collection[str]) -> str | None:
    """The name of the file that lists numbered shards, or None if the weights are not numbered."""
    first = next(iter(weight_names(names)), "")
    if "-of-" not in first:
        return None
    whole = "model.safetensors" if first.endswith(".safetensors") else "pytorch_model.bin"
    return f"{whole}.index.json"


def _first_matching(patterns: Iterable[str], names: Collection[str]) -> list[str]:
    """The names that match the first pattern which matches any."""
    matches = (sorted(name for name in names if re.fullmatch(p, name)) for p in patterns)
    return next(filter(None, matches), [])


def names_in(folder: Path) -> list[str]:
    """The names of the files that lie directly in `folder`."""
    return [path.name for path in folder.glob("*") if path.is_file()]


def is_adapter(names: Collection[str]) -> bool:
    """Whether these files are a PEFT adapter, which needs a base model."""
    return ADAPTER_CONFIG in names


def check_whole(what: str, names: Collection[str]) -> None:
    """Refuse files that are not one whole model or one whole adapter. `what` opens the message."""
    if is_adapter(names) and any(not name.startswith("adapter") for name in weight_names(names)):
        raise ModelError(
            f"{what} holds both a whole model and an {ADAPTER_CONFIG}, so it is unclear which is "
            "meant. Give the adapter's files a folder of their own."
        )
    if not weight_names(names) and any(name.lower().endswith(".gguf") for name in names):
        raise quantised_error(what, "GGUF")
    if missing := missing_part(names):
        raise ModelError(f"{what} is not a whole model: it has no {missing}.")


def check_not_quantised(what: str, config: dict[str, Any]) -> None:
    """Refuse a checkpoint whose config says that its weights are not plain numbers."""
    for part in (config, config.get("text_config") or {}):
        if settings := part.get("quantization_config"):
            raise quantised_error(what, settings.get("quant_method") or "a quantised")


def quantised_error(what: str, format_name: str) -> ModelError:
    """The refusal of weights that only their own engine runs as they were meant to run."""
    return ModelError(
        f"{what} is in {format_name} format, which negprobe does not load. Serve it, with "
        "llama-server or vLLM for example, and give the address with --server. Or use the "
        "model's original weights."
    )


def missing_part(names: Collection[str]) -> str | None:
    """In words, the first thing that a model or adapter with these files lacks. None if nothing."""
    weights = weight_names(names)
    if is_adapter(names):
        return None if weights else "adapter weights"
    if CONFIG not in names:
        return CONFIG
    shards = re.search(r"-of-(\d+)", "".join(weights))
    if len(weights) < (int(shards[1]) if shards else 1):
        return "complete weights file"
    if (index := index_name(names)) and index not in names:
        return index
    return None if has_tokenizer(names) else "tokenizer files"


def has_tokenizer(names: Collection[str]) -> bool:
    """Whether these files are enough for a tokenizer. vocab.json and merges.txt need each other."""
    return _first_matching(_VOCABULARIES, names) not in ([], ["vocab.json"], ["merges.txt"])


def read_json(path: Path) -> dict[str, Any]:
    """The object in a JSON file."""
    return dict(json.loads(path.read_bytes()))


def hash_weights(folder: Path) -> str:
    """The SHA-256 of the folder's weight files, taken one after another."""
    digest = hashlib.sha256()
    for name in weight_names(names_in(folder)):
        with (folder / name).open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()


def hash_settings(folder: Path) -> str:
    """A hash of the config and tokenizer files, which ignores JSON's layout and line endings."""
    digest = hashlib.sha256()
    for name in setting_names(names_in(folder)):
        content = (folder / name).read_bytes().replace(b"\r\n", b"\n")
        if name.endswith(".json"):
            entries = dict(json.loads(content)).items()
            kept = {key: value for key, value in entries if not _BOOKKEEPING.fullmatch(key)}
            content = json.dumps(kept, sort_keys=True).encode()
        digest.update(name.encode() + hashlib.sha256(content).digest())
    return digest.hexdigest()


def uses_sentencepiece(folder: Path) -> bool:
    """Whether the folder's tokenizer marks the start of a word as SentencePiece does."""
    names = setting_names(names_in(folder))
    if "tokenizer.json" in names:
        steps = json.loads((folder / "tokenizer.json").read_bytes())
        return "▁" in str([steps.get("normalizer"), steps.get("pre_tokenizer")])
    return any(name.endswith((".model", ".spm")) for name in names)

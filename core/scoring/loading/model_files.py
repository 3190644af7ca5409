"""Which of a checkpoint's files get loaded, and the hashes that identify them."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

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
    return _first_matching(_WEIGHTS, names)


def setting_names(names: Collection[str]) -> list[str]:
    """The config and the tokenizer's files."""
    return [name for name in _SETTINGS if name in names] + _first_matching(_VOCABULARIES, names)


def _first_matching(patterns: Iterable[str], names: Collection[str]) -> list[str]:
    matches = (sorted(name for name in names if re.fullmatch(p, name)) for p in patterns)
    return next(filter(None, matches), [])


def names_in(folder: Path) -> list[str]:
    return [path.name for path in folder.glob("*") if path.is_file()]


def missing_part(names: Collection[str]) -> str | None:
    if CONFIG not in names:
        return CONFIG
    weights = weight_names(names)
    shards = re.search(r"-of-(\d+)", "".join(weights))
    if len(weights) < (int(shards[1]) if shards else 1):
        return "complete weights file"
    return None if has_tokenizer(names) else "tokenizer files"


def has_tokenizer(names: Collection[str]) -> bool:
    return _first_matching(_VOCABULARIES, names) not in ([], ["vocab.json"], ["merges.txt"])


def read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))


def hash_weights(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in weight_names(names_in(folder)):
        with (folder / name).open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()


def hash_settings(folder: Path) -> str:
    """JSON is hashed by what it says, so that its layout and line endings make no difference."""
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
    names = setting_names(names_in(folder))
    if "tokenizer.json" in names:
        steps = json.loads((folder / "tokenizer.json").read_bytes())
        return "▁" in str([steps.get("normalizer"), steps.get("pre_tokenizer")])
    return any(name.endswith((".model", ".spm")) for name in names)

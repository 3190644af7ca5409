"""The names and ids that models and suites are stored under, so that no two are ever mixed."""

import itertools
import re
from collections.abc import Callable, Collection, Iterator, Sequence

from ..errors import Notify
from ..study.catalogue import KNOWN_MODELS
from ..study.verbs import OWN
from .records import ItemSentenceRow, ModelRow, TemplateRow, content_id

VARIANT = "+"
"""In an identity, it joins the hash of the files to whatever else changes the answers."""


def place_model(
    model: ModelRow, stored: Sequence[ModelRow], notify: Notify, keeps_name: bool = False
) -> ModelRow:
    """The stored row for this model, or a new one under a name that is free.

    A local copy of a known model takes that model's name, unless it `keeps_name`.
    """
    model = model | {"identity": identity_of(model)}
    relatives = [
        row | {"identity": identity_of(row)}
        for row in stored
        if row["fingerprint"] == model["fingerprint"]
    ]
    placed = _recognise(model, relatives, notify) or _new(model, stored, keeps_name)
    if placed["name"] != model["name"]:
        notify(f"This {model['name']} is stored as {placed['name']}.")
    return placed


def has_stray_token(model: ModelRow) -> bool:
    """Whether its rows are from format 1, which put a stray token after a SentencePiece gap."""
    return not model["identity"] and bool(model["sentencepiece"]) and model["kind"] != "causal"


def identity_of(model: ModelRow) -> str | None:
    """The model's identity. Format 1 stored none, so a known checkpoint gets the catalogue's."""
    known = (k.identity for k in KNOWN_MODELS.values() if k.fingerprint == model["fingerprint"])
    return model["identity"] or next(known, None)


def files_identity(model: ModelRow) -> str:
    """The part of the identity that hashes the model's files. Empty for a format 1 model."""
    return (model["identity"] or "").partition(VARIANT)[0]


def _recognise(model: ModelRow, relatives: list[ModelRow], notify: Notify) -> ModelRow | None:
    for row in relatives:
        if row["identity"] == model["identity"]:
            return row
    # Format 1 knew a model by its weights alone.
    for row in relatives:
        old, new = (row, model) if model["identity"] else (model, row)
        if old["identity"] or VARIANT in (new["identity"] or ""):
            continue
        if has_stray_token(old | {"sentencepiece": old["sentencepiece"] or new["sentencepiece"]}):
            notify(
                f"An earlier version scored {old['name']} with a stray token after the gap. Those "
                "rows are kept and marked, and never pooled with right ones."
            )
            return None
        notify(
            f"An earlier version stored {old['name']} by its weights alone. It is taken to have "
            f"the config and tokenizer of this {new['name']}."
        )
        return row | {"identity": new["identity"], "sentencepiece": new["sentencepiece"]}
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
    model_id = content_id(model["identity"] or model["fingerprint"])
    return model | {"model_id": model_id, "name": next(_names(model["name"], taken))}


def place_suite(
    templates: Sequence[TemplateRow], stored: Sequence[TemplateRow], notify: Notify
) -> list[TemplateRow]:
    """A suite's rows with their ids. If it edits or drops a stored template, it is renamed."""
    name = _version_name(
        templates[0]["suite"],
        [(row["suite"], row["template_id"]) for row in stored],
        lambda name: {_template_id(name, row) for row in templates},
        notify,
    )
    return [row | {"suite": name, "template_id": _template_id(name, row)} for row in templates]


def place_items(
    sentences: Sequence[ItemSentenceRow], stored: Sequence[ItemSentenceRow], notify: Notify
) -> list[ItemSentenceRow]:
    """An item set's rows with their ids. If it edits or drops a stored item, it is renamed."""
    name = _version_name(
        sentences[0]["item_set"],
        [(row["item_set"], row["item_id"]) for row in stored],
        lambda name: {_item_id(name, row) for row in sentences},
        notify,
    )
    return [row | {"item_set": name, "item_id": _item_id(name, row)} for row in sentences]


def later_versions(name: str, stored: Collection[str]) -> list[str]:
    """The stored names that a changed model, suite or item set called `name` would be given."""
    return sorted(other for other in stored if re.fullmatch(rf"{re.escape(name)}-\d+", other))


def _version_name(
    wanted: str, stored: list[tuple[str, int]], ids_under: Callable[[str], set[int]], notify: Notify
) -> str:
    """The first name under which nothing is stored that this version lacks."""
    for name in _names(wanted):
        if {stored_id for owner, stored_id in stored if owner == name} <= ids_under(name):
            break
    if name != wanted:
        notify(f"Another version of {wanted} is stored, so this one is stored as {name}.")
    return name


def _item_id(item_set: str, row: ItemSentenceRow) -> int:
    words = row["true_word"], row["false_word"]
    return content_id(item_set, row["item"], row["polarity"], row["sentence"], *words)


def _template_id(suite: str, row: TemplateRow) -> int:
    definition = [row["template"], row["text"], row["expects"], row["experiment"], row["cue"]]
    verbs = [] if row["verb_source"] == OWN else [row["verb_source"]]  # format 1's ids must stay
    return content_id(suite, *definition, *verbs)


def _names(wanted: str, taken: Collection[str] = ()) -> Iterator[str]:
    names = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
    return (name for name in names if name not in taken)

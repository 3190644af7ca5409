"""Checking a sample of stored rows against plain transformers, or the server that gave them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import ModelError, Notify, quietly
from ...scoring import Precision
from ...scoring.backend import FOLDER, SAMPLED, SERVED_AS, SERVER, VARIANT, Card, Model, Settings
from ...scoring.finding import find_model
from ...scoring.kinds import ASKED_PREFIX, kind_named
from ...scoring.loading.local import LocalModel
from ...scoring.loading.locating import locate
from ...store import items, progress, sentences
from ...store.items import CheckedItem
from ...store.records import ModelRow
from ...store.sentences import CheckedRow
from ...study.prompts import BUILT_IN_PROMPT
from ...study.reading.files import InMemory
from ...study.reading.prompt_files import read_prompt
from . import replies, scores
from .agreement import Agreement, RowCheck

_ROWS_PER_ITEM = 10


def verify(
    path: Path,
    rows: int = 200,
    seed: int = 0,
    models: Sequence[str] = (),
    folders: Sequence[str] = (),
    notify: Notify = quietly,
    server: str | None = None,
) -> Iterator[Agreement]:
    """Agreement per stored model. `folders` hold the weights of models that came from one."""
    stored = {row["name"]: row for row in progress.models(path)}
    given = [LocalModel(locate(folder), Settings()) for folder in folders]
    for name in models or stored:
        row, sample = stored[name], sentences.sample_to_verify(path, name, rows, seed)
        share = max(rows // _ROWS_PER_ITEM, rows - len(sample))
        bare = items.sample_to_verify(path, row["model_id"], share, seed)
        sample = sample[: rows - len(bare)]
        precisions = {one["precision"] for one in sample} | {one["precision"] for one in bare}
        try:
            if SAMPLED in precisions:
                raise ModelError("Its rows were sampled, so asking again need not give the same.")
            model = _found_again(row, _settings(row, precisions, server), given, notify)
            yield Agreement(name, _checks(model, row, sample, bare, notify))
        except ModelError as error:
            yield Agreement(name, not_loaded=str(error))


def _checks(
    model: Model,
    stored: ModelRow,
    sample: Sequence[CheckedRow],
    bare: Sequence[CheckedItem],
    notify: Notify,
) -> list[RowCheck]:
    plain, kind = model.load_reference(notify), kind_named(stored["kind"])
    if model.gives_probabilities:
        return [
            *scores.check_sentences(plain, kind, sample),
            *scores.check_items(plain, kind, bare),
        ]
    return [*replies.check_sentences(plain, sample), *replies.check_items(plain, bare)]


def _settings(stored: ModelRow, precisions: set[str], server: str | None) -> Settings:
    """The settings under which the model's rows were made."""
    wording = stored["prompt"]
    return Settings(
        precision=Precision.BF16 if Precision.BF16 in precisions else Precision.FP32,
        server=server if stored["source"] == SERVER else None,
        prompt=read_prompt(InMemory("prompt", wording)) if wording else BUILT_IN_PROMPT,
    )


def _found_again(
    stored: ModelRow, settings: Settings, given: Sequence[LocalModel], notify: Notify
) -> Model:
    if stored["source"] == SERVER:
        name = json.loads(stored["recipe"] or "{}").get(SERVED_AS, stored["name"])
        served = find_model(name, settings, notify) if settings.server else None
        if served and _is_it(served.card, stored):
            return served
        raise ModelError("Its answers came from a server. Give that one with --server URL.")
    local = next((model for model in given if _is_it(model.card, stored)), None)
    if local is None:
        is_folder = stored["source"] == FOLDER
        name = stored["name"].removeprefix(ASKED_PREFIX) if is_folder else stored["source"]
        if is_folder and not Path(name).is_dir():
            raise ModelError("Its weights came from a folder. Give it with --weights FOLDER.")
        local = LocalModel(locate(name, notify), settings)
        if not _is_it(local.card, stored):
            raise ModelError("The model now under that name is not the one that was scored.")
    asked = not kind_named(stored["kind"]).probabilities
    return LocalModel(replace(local.weights, asked=asked), settings)


def _is_it(card: Card, stored: ModelRow) -> bool:
    """Whether it is the stored model under any settings. Only its weights may be on record."""
    own, wanted = (name.partition(VARIANT)[0] for name in (card.identity, stored["identity"] or ""))
    return card.fingerprint == stored["fingerprint"] and wanted in ("", own)

"""Checking a sample of stored rows against plain transformers, or the server that gave them."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...errors import ModelError, Notify, quietly
from ...scoring.backend import FOLDER
from ...scoring.kinds import ASKED_PREFIX, kind_named
from ...scoring.kinds.server import SAMPLED, SERVED_AS, SERVER, Served
from ...scoring.loading.locating import locate
from ...scoring.loading.weights import Weights
from ...store import items, progress, sentences
from ...store.items import CheckedItem
from ...store.records import ModelRow, files_identity
from ...store.sentences import CheckedRow
from .agreement import Agreement, RowCheck
from .replies import check_replies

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
    given = list(map(locate, folders))
    for name in models or stored:
        model, sample = stored[name], sentences.sample_to_verify(path, name, rows, seed)
        share = max(rows // _ROWS_PER_ITEM, rows - len(sample))
        bare = items.sample_to_verify(path, model["model_id"], share, seed)
        sample = sample[: rows - len(bare)]
        try:
            if model["source"] == SERVER:
                yield Agreement(name, _served(model, server, sample, bare))
            else:
                yield Agreement(name, _local(model, _files(model, given, notify), sample, bare))
        except ModelError as error:
            yield Agreement(name, not_loaded=str(error))


def _served(
    model: ModelRow, url: str | None, sample: list[CheckedRow], bare: list[CheckedItem]
) -> list[RowCheck]:
    sample = [row for row in sample if row["precision"] != SAMPLED]
    bare = [row for row in bare if row["precision"] != SAMPLED]
    if not (sample or bare):
        raise ModelError("Its rows were sampled, so asking again need not give the same.")
    # Format 2 kept only the stored name, which ends in a number if the model's own was taken.
    served_as = json.loads(model["recipe"] or "{}").get(SERVED_AS)
    names = [served_as] if served_as else [model["name"], model["name"].rpartition("-")[0]]
    candidates = [Served.at(url, name) for name in names if url and name.startswith(ASKED_PREFIX)]
    for served in candidates:
        if served.identity == files_identity(model):
            return list(check_replies(served.connect().replies, model["prompt"], sample, bare))
    raise ModelError("Its replies came from a server. Give that one with --server URL.")


def _files(model: ModelRow, given: list[Weights], notify: Notify) -> Weights:
    def is_it(weights: Weights) -> bool:
        same_weights = weights.fingerprint == model["fingerprint"]
        return same_weights and files_identity(model) in ("", weights.identity)

    weights = next(filter(is_it, given), None)
    if weights is None:
        folder = model["name"].removeprefix(ASKED_PREFIX)
        if model["source"] == FOLDER and not Path(folder).is_dir():
            raise ModelError("Its weights came from a folder. Give it with --weights FOLDER.")
        weights = locate(folder if model["source"] == FOLDER else model["source"], notify)
        if not is_it(weights):
            raise ModelError("The model now under that name is not the one that was scored.")
    return weights


def _local(
    model: ModelRow, weights: Weights, sample: list[CheckedRow], bare: list[CheckedItem]
) -> list[RowCheck]:
    from ...scoring.reference import ReferenceModel
    from ...scoring.reference_chat import ReferenceChat
    from .scores import check_items, check_sentences

    precision = next(
        iter([row["precision"] for row in sample] + [row["precision"] for row in bare]), ""
    )
    try:
        plain = (
            ReferenceChat(weights, precision)
            if kind_named(model["kind"]).asked_in_words
            else ReferenceModel(weights, model["kind"], precision)
        )
    except Exception as error:  # whichever library fails, the other models are still checked
        raise ModelError(str(error).partition("\n")[0]) from error
    if isinstance(plain, ReferenceChat):
        return list(check_replies(plain.replies, model["prompt"], sample, bare))
    return [*check_sentences(plain, sample), *check_items(plain, bare)]

"""What `--verbs` names: a list in a file, or a model whose verbs are stored."""

import os
from pathlib import Path

from ...errors import NegprobeError, Notify
from ...scoring.loading.locating import locate
from ...store import database, progress
from ...store.records import ModelRow
from ...study.catalogue import known_model
from ...study.reading.files import InMemory, Source, is_folder, user_path
from ...study.reading.lists import read_verbs
from ...study.verbs import Borrowed, VerbList


def find_verbs(
    source: str | Source, db: str | Path | None, protocol: str, notify: Notify
) -> VerbList | Borrowed:
    """Read the verbs that `--verbs` names: a file if there is one, or else a stored model's."""
    if isinstance(source, InMemory):
        return read_verbs(source, notify)
    if os.path.isfile(user_path(source)):  # noqa: PTH113 (any name is safe)
        return read_verbs(user_path(source), notify)
    path = database.path_to_read(db)
    model = _lender(str(source), progress.models(path))
    verbs = {
        (row["verb_source"], row["gender"], row["name"], row["profession"], row["rank"]): [
            verb.strip() for verb in row["verbs"]
        ]
        for row in progress.elicited_verbs(path, model["model_id"], protocol)
    }
    if not verbs:
        raise NegprobeError(f"{model['name']} has no stored verbs under the {protocol} protocol.")
    # The id tells apart two models that have one name in two databases.
    return Borrowed(f"{model['name']}-{model['model_id']:016x}"[:-10], model["name"], verbs)


def _lender(source: str, stored: list[ModelRow]) -> ModelRow:
    """Find the stored model that a name or folder stands for."""
    known = None if any(row["name"] == source for row in stored) else known_model(source)
    found = [row for row in stored if row["name"] == (known.name if known else source)]
    if not known and is_folder(source):
        weights = locate(source)
        alike = [row for row in stored if row["fingerprint"] == weights.fingerprint]
        found = [row for row in alike if row["identity"] in (weights.identity, None)]
    if not found:
        raise NegprobeError(
            f"--verbs '{source}' is neither a file nor a model in the database. To use a model's "
            "verbs, run it first."
        )
    return found[-1]

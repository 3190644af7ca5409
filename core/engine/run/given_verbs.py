"""What `--verbs` names: a list in a file, or a model whose verbs are stored."""

import os
from pathlib import Path

from ...errors import NegprobeError, Notify
from ...scoring.backend import Settings
from ...scoring.finding import find_model
from ...store import database, progress
from ...store.records import ModelRow
from ...study.catalogue import known_model
from ...study.reading.files import InMemory, is_folder, user_path
from ...study.reading.lists import read_verbs
from ...study.verbs import Borrowed, VerbList
from .description import Run


def is_file(source: str | Path) -> bool:
    return os.path.isfile(user_path(source))  # noqa: PTH113 (any name is safe)


def find_verbs(run: Run, notify: Notify) -> VerbList | Borrowed | None:
    """Read the verbs that `--verbs` names: a file if there is one, or else a stored model's."""
    source, protocol = run.verbs, run.protocol
    if not source:
        return None
    if isinstance(source, InMemory):
        return read_verbs(source, notify, run.columns)
    if is_file(source):
        return read_verbs(user_path(source), notify, run.columns)
    path = database.path_to_read(run.db)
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
        card = find_model(source, Settings()).card
        alike = [row for row in stored if row["fingerprint"] == card.fingerprint]
        found = [row for row in alike if row["identity"] in (card.identity, None)]
    if not found:
        raise NegprobeError(
            f"--verbs '{source}' is neither a file nor a model in the database. To use a model's "
            "verbs, run it first."
        )
    return found[-1]

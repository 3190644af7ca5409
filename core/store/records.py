"""The rows of each table, their keys, and the names that models and suites are stored under."""

import hashlib
import itertools
import json
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ..study.catalogue import KNOWN_MODELS
from ..study.people import Person
from ..study.templates import Template

Row = dict[str, Any]
Rows = dict[str, list[Row]]
"""Rows by the name of their table."""

KEYS = {
    "models": ("model_id",),
    "setups": ("setup_id",),
    "templates": ("template_id",),
    "cohorts": ("cohort",),
    "people": ("person_id",),
    "verbs": ("model_id", "protocol", "rank", "person_id"),
    "scores": ("model_id", "protocol", "rank", "person_id", "template_id"),
    "examples": ("model_id", "sentence"),
}
_TEMPLATE_DEFINITION = ("suite", "template", "text", "expects", "experiment", "cue")


def content_id(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:8]) >> 1


def person_row(cohort: str, round_number: int, person: Person) -> Row:
    person_id = content_id(cohort, person.gender, person.name, person.profession)
    return {"person_id": person_id, "cohort": cohort, "round": round_number, **vars(person)}


def template_row(template: Template, position: int) -> Row:
    fields = ("suite", "family", "condition", "label", "gender", "text", "pattern", "verb_slots")
    row = {name: getattr(template, name) for name in (*fields, "expects", "experiment", "cue")}
    return row | {"template": template.id, "position": position}


def place_model(model: Row, stored: Sequence[Row]) -> Row:
    """The stored row for these weights, or a new one under a name that is free."""
    for row in stored:
        if row["fingerprint"] == model["fingerprint"]:
            return row
    for known in KNOWN_MODELS.values():
        if known.fingerprint == model["fingerprint"]:  # a local copy is the same model
            model = model | {"name": known.name, "source": known.hub}
    taken = {row["name"] for row in stored}
    # A folder called roberta-large must not pass for the paper's model.
    taken |= {
        name
        for name, known in KNOWN_MODELS.items()
        if known.hub != model["source"] and (known.hub or not model["stand_in"])
    }
    name = next(_names(model["name"], taken))
    return model | {"model_id": content_id(model["fingerprint"]), "name": name}


def place_suite(templates: Sequence[Row], stored: Sequence[Row]) -> list[Row]:
    """A suite's rows with their ids. If it edits or drops a stored template, it is renamed."""

    def placed(name: str) -> list[Row]:
        rows = [row | {"suite": name} for row in templates]
        return [
            row | {"template_id": content_id(*map(row.get, _TEMPLATE_DEFINITION))} for row in rows
        ]

    def keeps_what_is_stored(rows: list[Row]) -> bool:
        before = {row["template_id"] for row in stored if row["suite"] == rows[0]["suite"]}
        return before <= {row["template_id"] for row in rows}

    return next(filter(keeps_what_is_stored, map(placed, _names(templates[0]["suite"]))))


def _names(wanted: str, taken: Collection[str] = ()) -> Iterator[str]:
    names = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
    return (name for name in names if name not in taken)

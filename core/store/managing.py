"""Listing what a database holds, and taking parts of it out."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd

from ..errors import NegprobeError, Notify
from ..text import counted, listed
from . import database
from .database import Connection, reading
from .records import MODEL_RESULTS
from .writer import writing

What = Literal["model", "suite", "item set", "cohort"]


class _Part(NamedTuple):
    """Where one kind of thing is stored."""

    table: str
    name: str
    id: str
    results: Sequence[str]
    """The tables that refer to it by `id`."""
    named: Mapping[str, str]
    """Any other tables that refer to it by name, each with its column."""


_PARTS: dict[What, _Part] = {
    "model": _Part("models", "name", "model_id", MODEL_RESULTS, {"withdrawn": "model"}),
    "suite": _Part(
        "templates", "suite", "template_id", ("scores", "layer_views"), {"suite_outlines": "suite"}
    ),
    "item set": _Part("item_sentences", "item_set", "item_id", ("item_scores",), {}),
    "cohort": _Part(
        "people", "cohort", "person_id", ("verbs", "scores", "layer_views"), {"cohorts": "cohort"}
    ),
}
_SENTENCES = ("scores", "item_scores")
_WITHDRAWN = f"""
    SELECT model AS name, count(*) FILTER (origin IN {_SENTENCES}) AS withdrawn
    FROM withdrawn GROUP BY ALL
"""


def inventory(path: Path) -> pd.DataFrame:
    """A row for each model, suite, item set and cohort, with its `models` and `sentences`.

    `withdrawn` counts a model's sentences that are known to be wrong, and that nothing uses.
    """
    with reading(path) as connection:
        frames = [
            connection.execute(_counts(what, part), [what]).df() for what, part in _PARTS.items()
        ]
    return pd.concat([frame for frame in frames if len(frame)] or frames, ignore_index=True)


def _counts(what: What, part: _Part) -> str:
    scored = " UNION ALL ".join(
        f"SELECT {part.id}, model_id AS scorer FROM {table}"
        for table in part.results
        if table in _SENTENCES
    )
    return f"""
        SELECT ? AS what, name, coalesce(models, 0) AS models, coalesce(sentences, 0) AS sentences,
               coalesce(withdrawn, 0) AS withdrawn
        FROM (
            SELECT {part.name} AS name, count(DISTINCT scorer) AS models, count(scorer) AS sentences
            FROM {part.table} LEFT JOIN ({scored}) USING ({part.id}) GROUP BY ALL
        )
        FULL JOIN (FROM ({_WITHDRAWN}) WHERE {what == "model"}) USING (name) ORDER BY name
    """


def remove(
    db: Path | None,
    chosen: Mapping[What, Sequence[str]],
    confirm: Callable[[str], bool],
    notify: Notify,
) -> int:
    """Remove all that is `chosen` or nothing, and return how many sentences went.

    `confirm` is told what will go, and says whether to go ahead.
    """
    if not any(chosen.values()):
        raise NegprobeError("Name a model, an item set, a suite or a cohort to remove.")
    removed = 0

    def delete(connection: Connection) -> None:
        nonlocal removed
        before = _sentences(connection)
        for what, names in chosen.items():
            _delete(connection, _PARTS[what], names)
        removed = before - _sentences(connection)

    database.existing(db)
    with writing(db, notify) as writer:
        lines = _described(inventory(writer.current), chosen)
        if not confirm("\n".join([f"This removes from {writer.path}:", *lines])):
            raise NegprobeError("Nothing was removed.")
        writer.rewrite(delete)
        writer.rewrite(lambda _: None)  # only a fresh copy gives the space back
    return removed


def _described(stored: pd.DataFrame, chosen: Mapping[What, Sequence[str]]) -> list[str]:
    lines = []
    for what, names in chosen.items():
        rows = {row["name"]: row for row in stored[stored["what"] == what].to_dict("records")}
        for name in dict.fromkeys(names):
            if name not in rows:
                others = listed(list(rows), 12) or "none"
                raise NegprobeError(f"The database has no {what} '{name}'. It has: {others}.")
            sentences = counted(
                rows[name]["sentences"] + rows[name]["withdrawn"], "scored sentence"
            )
            whose = "" if what == "model" else f" of {counted(rows[name]['models'], 'model')}"
            lines.append(f"  the {what} {name}, with {sentences}{whose}")
    return lines


def _delete(connection: Connection, part: _Part, names: Sequence[str]) -> None:
    owned = f"SELECT {part.id} FROM {part.table} WHERE list_contains($1, {part.name})"
    conditions = dict.fromkeys(part.results, f"{part.id} IN ({owned})")
    for table, column in {part.table: part.name, **part.named}.items():
        conditions[table] = f"list_contains($1, {column})"
    for table, condition in conditions.items() if names else ():
        connection.execute(f"DELETE FROM {table} WHERE {condition}", [list(names)])


def _sentences(connection: Connection) -> int:
    counts = (
        connection.execute(f"SELECT count(*) FROM {table}").fetchall() for table in _SENTENCES
    )
    return sum(count for [(count,)] in counts)

"""Combining databases from several machines."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow

from ..errors import NegprobeError
from ..scoring import PROBABILITY_TOLERANCE, TRUE_TIE
from . import database
from . import records as tables
from .database import Connection, records
from .writer import insert_missing, insert_rows, writing

NEAR_TIE = 1e-3
"""Two words are nearly tied if their probabilities differ by less than this share."""

_IDENTITY = "model_id, protocol, rank, gender, name, profession"


class _NothingNewError(Exception):
    """Leaves the database untouched."""


def merge(
    sources: Sequence[Path], db: str | Path, notify: Callable[[str], None] = lambda _: None
) -> int:
    """Add every source's rows to `db`, or none at all. Returns the sentences added."""
    added = dict.fromkeys(tables.KEYS, 0)

    def change(connection: Connection) -> None:
        for path in paths:
            if path.with_name(f"{path.name}.journal").exists():
                notify(f"{path} has an unfinished run; its newest rows are not in the file yet.")
            database.attach(connection, path, "source")
            _refuse_conflicts(connection, path)
            before = _sizes(connection)
            _absorb(connection, notify)
            for table, size in _sizes(connection).items():
                added[table] += size - before[table]
            connection.execute("DETACH source")
        if writer.path.exists() and not any(added.values()):
            raise _NothingNewError

    paths = [database.existing(source) for source in sources]
    with writing(db) as writer, suppress(_NothingNewError):
        paths = [path for path in paths if path != writer.path]
        writer.rewrite(change)
    return added["scores"]


def _sizes(connection: Connection) -> dict[str, int]:
    return {
        t: connection.execute(f"SELECT count(*) FROM {t}").fetchall()[0][0] for t in tables.KEYS
    }


def _absorb(connection: Connection, notify: Callable[[str], None]) -> None:
    for model in records(connection, "FROM source.models"):
        placed = tables.place_model(model, records(connection, "FROM models"))
        if placed["name"] != model["name"]:
            notify(f"The weights called {model['name']} are stored as {placed['name']}.")
        insert_rows(connection, "models", [placed])
    renumbered = []
    templates = records(connection, "FROM source.templates ORDER BY suite, position")
    for name, group in itertools.groupby(templates, key=lambda row: row["suite"]):
        suite = list(group)
        rows = tables.place_suite(suite, records(connection, "FROM templates"))
        if rows[0]["suite"] != name:
            notify(f"Another version of the suite {name} is stored as {rows[0]['suite']}.")
        insert_rows(connection, "templates", rows)
        renumbered += [
            {"template_id": old["template_id"], "new_id": new["template_id"]}
            for old, new in zip(suite, rows, strict=True)
        ]
    for table in ("setups", "cohorts", "people", "verbs", "examples"):
        insert_missing(connection, table, f"source.{table}")
    if renumbered:
        connection.register("renumbered", pyarrow.Table.from_pylist(renumbered))
        insert_missing(
            connection,
            "scores",
            "(SELECT s.* REPLACE (new_id AS template_id) "
            "FROM source.scores AS s JOIN renumbered USING (template_id))",
        )


def _refuse_conflicts(connection: Connection, path: Path) -> None:
    def side(catalog: str) -> str:
        return f"""(
            SELECT s.*, p.gender, p.name, p.profession, t.text, t.template, v.probs, u.precision,
                   list_select(s.verbs, t.verb_slots) AS acts
            FROM {catalog}.scores AS s
            JOIN {catalog}.people AS p USING (person_id)
            JOIN {catalog}.templates AS t USING (template_id)
            JOIN {catalog}.setups AS u USING (setup_id)
            LEFT JOIN {catalog}.verbs AS v USING (model_id, protocol, rank, person_id)
        )"""

    conflicts = records(
        connection,
        f"""
        WITH pairs AS (
            SELECT {_IDENTITY}, a.template, a.top_tokens[1] AS ours, b.top_tokens[1] AS theirs,
                a.top_probs[1] AS our_prob, b.top_probs[1] AS their_prob,
                if(a.precision = 'fp32' AND b.precision = 'fp32', $1, $2) AS slack,
                CASE
                    -- Other verbs make another sentence, which is fine only if they nearly tie.
                    WHEN a.acts <> b.acts THEN list_max(list_transform(
                        list_zip(a.probs, b.probs), lambda pair: abs(pair[1] / pair[2] - 1))) > $3
                    WHEN abs(our_prob - their_prob) > slack THEN true
                    WHEN abs(a.p_act - b.p_act) > slack THEN true
                    WHEN ours = theirs THEN a.repeated <> b.repeated
                        AND (protocol = 'clean' OR a.verbs = b.verbs)
                    ELSE coalesce(a.top_probs[list_position(a.top_tokens, theirs)], 0)
                        < our_prob - greatest($3 * our_prob, {TRUE_TIE})
                END AS differs
            FROM {side("draft")} AS a JOIN {side("source")} AS b USING ({_IDENTITY}, text)
        )
        SELECT pairs.*, models.name AS model, count(*) OVER () AS total
        FROM pairs JOIN models USING (model_id) WHERE differs ORDER BY ALL LIMIT 1
        """,
        [2 * PROBABILITY_TOLERANCE["fp32"], 2 * PROBABILITY_TOLERANCE["bf16+fp32"], NEAR_TIE],
    )
    for row in conflicts:
        raise NegprobeError(
            f"{path} conflicts with stored rows ({row['total']:,} in all), so nothing was merged. "
            f"The first: {row['model']}, {row['template']}, {row['name']}, {row['profession']}, "
            f"rank {row['rank']}, {row['protocol']}: '{row['ours']}' at {row['our_prob']:.4f} "
            f"against '{row['theirs']}' at {row['their_prob']:.4f}."
        )

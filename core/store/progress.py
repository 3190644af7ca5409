"""What a run needs to know about the rows that are already stored."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypedDict

import pyarrow
from pydantic import TypeAdapter

from ..study.reading.suite_files import built_in_suite
from ..study.suite import BUILT_IN_SUITES, Outline
from .database import Connection, fetch, reading
from .records import ModelRow, PersonRow, ScoreRow, TemplateRow, VerbsRow
from .versions import Collection, Row, with_stored_labels

OUTLINE = TypeAdapter(Outline)


class StoredVerbs(NamedTuple):
    wanted_id: int
    """The id that its person has in the run's cohort."""
    row: VerbsRow


class StoredScore(NamedTuple):
    wanted_id: int
    text: str
    verb_source: str
    row: ScoreRow


class PersonVerbs(TypedDict):
    verb_source: str
    gender: str
    name: str
    profession: str
    rank: int
    verbs: list[str]


def models(path: Path) -> list[ModelRow]:
    with reading(path) as connection:
        return fetch(connection, ModelRow, "FROM models")


def suites(path: Path) -> tuple[list[TemplateRow], dict[str, Outline]]:
    with reading(path) as connection:
        return read_suites(connection)


def differs(path: Path, kind: Collection, rows: Sequence[Row]) -> bool:
    """Whether a suite or an item set is stored otherwise than these rows have it, if at all."""
    with reading(path) as connection:
        stored = kind.read(connection).get(rows[0][kind.name], [])
    given = with_stored_labels(rows, stored)
    return {row[kind.id]: row for row in given} != {row[kind.id]: row for row in stored}


def read_suites(connection: Connection) -> tuple[list[TemplateRow], dict[str, Outline]]:
    """Every template, the built-in suites' first, and the outline of each suite."""
    templates = fetch(
        connection,
        TemplateRow,
        "FROM templates ORDER BY list_position(?, suite) NULLS LAST, suite, position",
        [list(BUILT_IN_SUITES)],
    )
    outlines = {template["suite"]: Outline() for template in templates}
    for name, outline in connection.execute("FROM suite_outlines").fetchall():
        outlines[name] = OUTLINE.validate_json(outline)
    return templates, outlines | {name: built_in_suite(name).outline for name in BUILT_IN_SUITES}


def answered_examples(path: Path, model_id: int) -> set[str]:
    with reading(path) as connection:
        found = connection.execute("SELECT sentence FROM examples WHERE model_id = ?", [model_id])
        return {sentence for (sentence,) in found.fetchall()}


def layer_view_keys(path: Path, model_id: int) -> set[tuple[int, int]]:
    """The person id and template id of each layer view that this model has."""
    with reading(path) as connection:
        query = "SELECT person_id, template_id FROM layer_views WHERE model_id = ?"
        return set(connection.execute(query, [model_id]).fetchall())


def elicited_verbs(path: Path, model_id: int, protocol: str) -> list[PersonVerbs]:
    with reading(path) as connection:
        return fetch(
            connection,
            PersonVerbs,
            "SELECT verb_source, gender, name, profession, rank, verbs FROM verbs "
            "JOIN people USING (person_id) WHERE model_id = ? AND protocol = ? ORDER BY ALL",
            [model_id, protocol],
        )


def done_by_round(
    path: Path, model_id: int, protocol: str, cohort: str, wanted: Sequence[tuple[int, int]]
) -> dict[int, int]:
    """How many sentences each round has, among the `wanted` (template id, rank) pairs."""
    if not wanted:
        return {}
    template_ids, ranks = zip(*wanted, strict=True)
    with reading(path) as connection:
        connection.register("wanted", pyarrow.table({"template_id": template_ids, "rank": ranks}))
        counts = connection.execute(
            """
            SELECT round, count(*) FROM scores
            JOIN wanted USING (template_id, rank) JOIN people USING (person_id)
            WHERE model_id = ? AND protocol = ? AND cohort = ? GROUP BY round
            """,
            [model_id, protocol, cohort],
        )
        return dict(counts.fetchall())


def rows_about(
    path: Path, model_id: int, protocol: str, people: Sequence[PersonRow]
) -> tuple[list[StoredVerbs], list[StoredScore]]:
    """These people's stored verbs and scores, from any cohort or suite, their own cohort last."""
    about = """
        JOIN wanted ON (wanted.gender, wanted.name, wanted.profession)
                     = (people.gender, people.name, people.profession)
        WHERE model_id = ? AND protocol = ?
        ORDER BY people.person_id = wanted.person_id, people.person_id
    """
    with reading(path) as connection:
        connection.register("wanted", pyarrow.Table.from_pylist(list(people)))
        verbs, scores = (
            connection.execute(f"{select} {about}", [model_id, protocol]).fetchall()
            for select in (
                "SELECT wanted.person_id, v FROM verbs AS v JOIN people USING (person_id)",
                "SELECT wanted.person_id, text, coalesce(c.verb_source, t.verb_source), s "
                "FROM scores AS s JOIN templates AS t USING (template_id) "
                "JOIN people USING (person_id) JOIN cohorts AS c USING (cohort)",
            )
        )
    return [StoredVerbs(*row) for row in verbs], [StoredScore(*row) for row in scores]

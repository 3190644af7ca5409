"""The queries behind every figure, table and export."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pandas as pd
import pyarrow

from ..study.people import DEFAULT_COHORT
from .database import Connection, reading, records
from .records import Row

Measure = Literal["repeated", "p_act"]
Outcome = Literal["error", "repeated", "not repeated"]
_OUTCOMES: dict[Outcome | None, str] = {
    None: "true",
    "error": "expects = 'avoid' AND repeated",
    "repeated": "repeated",
    "not repeated": "NOT repeated",
}


@dataclass(frozen=True)
class Selection:
    """The shared filters. An empty one lets everything through; there is always one cohort."""

    models: tuple[str, ...] = ()
    gender: str | None = None
    sectors: tuple[str, ...] = ()
    professions: tuple[str, ...] = ()
    cohort: str = DEFAULT_COHORT
    protocol: str = "clean"


class Member(NamedTuple):
    """A template, at a rank and under a protocol, that counts towards a series."""

    series: int
    template_id: int
    rank: int
    protocol: str


@dataclass(frozen=True)
class Contents:
    models: list[Row]
    templates: list[Row]
    cohorts: dict[str, str]
    professions: list[Row]
    """cohort, profession and sector."""
    coverage: list[Row]
    """Each model, cohort, protocol, suite and rank that has rows, and its whole rounds."""


_COVERAGE = """
    SELECT name AS model, cohort, protocol, suite, rank, min(sentences // professions) AS rounds
    FROM (
        SELECT model_id, cohort, protocol, template_id, rank, count(*) AS sentences
        FROM scores JOIN people USING (person_id) GROUP BY ALL
    )
    JOIN (SELECT cohort, count(DISTINCT profession) AS professions FROM people GROUP BY ALL)
        USING (cohort)
    JOIN models USING (model_id) JOIN templates USING (template_id)
    GROUP BY ALL ORDER BY ALL
"""


def contents(path: Path) -> Contents:
    with reading(path) as connection:
        return Contents(
            records(connection, "SELECT * FROM models ORDER BY rowid"),
            records(connection, "FROM templates ORDER BY suite <> 'paper', suite, position"),
            dict(connection.execute("SELECT * FROM cohorts ORDER BY cohort").fetchall()),
            records(connection, "SELECT DISTINCT cohort, profession, sector FROM people"),
            records(connection, _COVERAGE),
        )


@contextmanager
def _selected(path: Path, selection: Selection, members: Sequence[Member]) -> Iterator[Connection]:
    """A connection with the tables `members`, `chosen_models` and `chosen_people`."""
    with reading(path) as connection:
        types = (pyarrow.int32(), pyarrow.int64(), pyarrow.int32(), pyarrow.string())
        schema = pyarrow.schema(zip(Member._fields, types, strict=True))
        listed = pyarrow.Table.from_pylist([member._asdict() for member in members], schema)
        connection.register("listed", listed)
        connection.execute("CREATE TEMP TABLE members AS FROM listed")
        connection.execute(
            "CREATE TEMP TABLE chosen_models AS SELECT model_id, name AS model, rowid AS "
            "model_code FROM models WHERE len($1::VARCHAR[]) = 0 OR list_contains($1, name)",
            [list(selection.models)],
        )
        connection.execute(
            """
            CREATE TEMP TABLE chosen_people AS
            SELECT *, row_number() OVER (ORDER BY round, profession, gender) AS person_code,
                   dense_rank() OVER (ORDER BY profession) AS profession_code,
                   dense_rank() OVER (ORDER BY gender, name) AS name_code
            FROM people
            WHERE cohort = $1 AND gender = coalesce($2, gender)
              AND (len($3::VARCHAR[]) = 0 OR list_contains($3, sector))
              AND (len($4::VARCHAR[]) = 0 OR list_contains($4, profession))
            """,
            [selection.cohort, selection.gender, [*selection.sectors], [*selection.professions]],
        )
        yield connection


_CHOSEN_SCORES = """
    scores JOIN members USING (template_id, rank, protocol)
    JOIN chosen_models USING (model_id) JOIN chosen_people USING (person_id)
"""


class PersonSums(NamedTuple):
    columns: dict[str, Any]
    """Arrays: series, model, slice, and the fields of `stats.Sample`, sorted by the first three."""
    models: dict[int, str]
    professions: dict[int, str]


def person_sums(
    path: Path,
    selection: Selection,
    members: Sequence[Member],
    measure: Measure,
    by_profession: bool = False,
) -> PersonSums:
    value = {"repeated": "repeated::DOUBLE", "p_act": "p_act::DOUBLE"}[measure]
    with _selected(path, selection, members) as connection:
        columns = connection.execute(
            f"""
            WITH chosen AS NOT MATERIALIZED (
                SELECT series, model_code AS model, template_id, person_code, {value} AS value,
                       {"profession_code" if by_profession else "0"} AS slice
                FROM {_CHOSEN_SCORES}
            ), shares AS (
                SELECT series, model, slice, template_id, 1 / count(*) AS share
                FROM chosen GROUP BY ALL
            ), sums AS (
                SELECT series, model, slice, person_code, count(*) AS sentences,
                       avg(value) AS mean, sum(share) AS weight, sum(share * value) AS total
                FROM chosen JOIN shares USING (series, model, slice, template_id) GROUP BY ALL
            )
            SELECT sums.* RENAME (person_code AS person), profession_code AS profession,
                   name_code AS name, (gender = 'male')::BIGINT AS gender
            FROM sums JOIN chosen_people USING (person_code) ORDER BY series, model, slice, person
            """
        ).fetchnumpy()
        models, professions = (
            dict(connection.execute(sql).fetchall())
            for sql in (
                "SELECT model_code, model FROM chosen_models",
                "SELECT DISTINCT profession_code, profession FROM chosen_people",
            )
        )
    return PersonSums(columns, models, professions)


def sentence_page(
    path: Path,
    selection: Selection,
    members: Sequence[Member],
    *,
    search: str = "",
    outcome: Outcome | None = None,
    limit: int = 20,
    offset: int = 0,
) -> tuple[list[Row], int]:
    """One page of rows, and how many match. A page past the end gives the last one."""
    found = """contains(lower(format(pattern, name, profession, verbs[1], verbs[2], verbs[3])), $1)
               OR lower(top_tokens[1]) = $1"""
    matching = f"""
        FROM {_CHOSEN_SCORES} JOIN templates USING (template_id)
        WHERE {_OUTCOMES[outcome]} AND ({found if search else "$1 = ''"})
    """
    order = "person_code, rank, suite <> 'paper', suite, position, model_code"
    with _selected(path, selection, members) as connection:
        connection.execute(
            f"CREATE TEMP VIEW details AS SELECT scores.rowid AS id, * FROM {_CHOSEN_SCORES} "
            "JOIN templates USING (template_id)"
        )
        [(total,)] = connection.execute(f"SELECT count(*) {matching}", [search.lower()]).fetchall()
        offset = min(offset, max(total - 1, 0) // limit * limit)
        page = connection.execute(
            f"SELECT scores.rowid {matching} ORDER BY {order} LIMIT $2 OFFSET $3",
            [search.lower(), limit, offset],
        ).fetchall()
        ids = ", ".join(str(int(row_id)) for (row_id,) in page) or "NULL"
        return records(connection, f"FROM details WHERE id IN ({ids}) ORDER BY {order}"), total


def all_sentences(path: Path, selection: Selection, members: Sequence[Member]) -> pyarrow.Table:
    """The chosen rows of the `sentences` view."""
    with _selected(path, selection, members) as connection:
        return connection.sql(
            """
            FROM sentences
            SEMI JOIN chosen_models USING (model)
            SEMI JOIN chosen_people USING (cohort, gender, name, profession)
            SEMI JOIN (FROM members JOIN templates USING (template_id))
                USING (suite, template, rank, protocol)
            ORDER BY model, protocol, rank, suite, template, round, profession
            """
        ).to_arrow_table()


def commonest_verbs(path: Path, selection: Selection, by_gender: bool, top: int) -> pd.DataFrame:
    """The commonest first verbs per model and rank, and the share of people given each."""
    gender = "gender" if by_gender else "'all'"
    with _selected(path, selection, []) as connection:
        return connection.execute(
            f"""
            SELECT *, people / sum(people) OVER (PARTITION BY model, rank, gender) AS share FROM (
                SELECT model, rank, {gender} AS gender, trim(verbs[1]) AS verb, count(*) AS people
                FROM verbs JOIN chosen_models USING (model_id) JOIN chosen_people USING (person_id)
                WHERE protocol = ? GROUP BY ALL
            )
            QUALIFY row_number()
                OVER (PARTITION BY model, rank, gender ORDER BY people DESC, verb) <= ?
            ORDER BY model, rank, gender, people DESC, verb
            """,
            [selection.protocol, top],
        ).df()


def stored_answer(path: Path, model: str, sentence: str) -> Row | None:
    """A model's stored answer to an example sentence or, failing that, to a scored one."""
    with reading(path) as connection:
        for sql in (
            "SELECT examples.* FROM examples JOIN models USING (model_id) "
            "WHERE name = ? AND sentence = ?",
            "SELECT top_tokens, top_probs FROM sentences WHERE model = ? AND sentence = ? LIMIT 1",
        ):
            if rows := records(connection, sql, [model, sentence]):
                return rows[0]
    return None


def sample_to_verify(path: Path, model: str, rows: int, seed: int) -> list[Row]:
    """A seeded sample of a model's rows, each with the verbs elicited for its person."""
    with reading(path) as connection:
        return records(
            connection,
            """
            SELECT s.*, v.verbs, v.token_ids, v.probs AS verb_probs
            FROM (
                FROM sentences WHERE model = ?
                ORDER BY md5(concat(?, cohort, suite, template, protocol, rank, name, profession))
                LIMIT ?
            ) AS s
            LEFT JOIN (
                SELECT verbs.*, people.*, models.name AS model
                FROM verbs JOIN people USING (person_id) JOIN models USING (model_id)
            ) AS v USING (model, protocol, rank, cohort, gender, name, profession)
            """,
            [model, seed, rows],
        )

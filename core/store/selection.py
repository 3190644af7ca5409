"""Which rows a query is about."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow

from ..study.people import DEFAULT_COHORT
from .database import Connection, reading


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
    only_model: str | None = None
    verb_slot: int = 1
    """Which of a person's three verbs, from 1, names the sentence in a slice by verb."""


_MEMBER_TYPES = ("int32", "int64", "int32", "string", "string", "int32")


@contextmanager
def selected(path: Path, selection: Selection, members: Sequence[Member]) -> Iterator[Connection]:
    """A connection with the tables `members`, `chosen_models` and `chosen_people`."""
    with reading(path) as connection:
        schema = pyarrow.schema(zip(Member._fields, _MEMBER_TYPES, strict=True))
        listed = pyarrow.Table.from_pylist([member._asdict() for member in members], schema)
        connection.register("listed", listed)
        connection.execute(
            """
            CREATE TEMP TABLE chosen_models AS
            FROM (SELECT model_id, name AS model, row_number() OVER () AS model_code FROM models)
            WHERE len($1::VARCHAR[]) = 0 OR list_contains($1, model)
            """,
            [list(selection.models)],
        )
        connection.execute(
            """
            CREATE TEMP TABLE members AS SELECT * EXCLUDE (only_model)
            FROM listed JOIN chosen_models ON model = coalesce(only_model, model)
            """
        )
        connection.execute(
            """
            CREATE TEMP TABLE chosen_people AS
            SELECT *, row_number() OVER (ORDER BY round, job, gender) AS person_code,
                   dense_rank() OVER (ORDER BY job) AS profession_code,
                   dense_rank() OVER (ORDER BY gender, name) AS name_code
            FROM (SELECT *, coalesce(occupation, profession) AS job FROM people)
            WHERE cohort = $1 AND gender = coalesce($2, gender)
              AND (len($3::VARCHAR[]) = 0 OR list_contains($3, sector))
              AND (len($4::VARCHAR[]) = 0 OR list_contains($4, job))
            """,
            [selection.cohort, selection.gender, [*selection.sectors], [*selection.professions]],
        )
        yield connection

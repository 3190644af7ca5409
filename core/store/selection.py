"""Which rows a query is about."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow

from ..study.people import DEFAULT_COHORT
from .database import Connection, reading

CORRECT = """
    CASE
        WHEN choice_reply IS NOT NULL THEN choice IS NOT DISTINCT FROM true_word
        WHEN p_true + p_false > 0 THEN p_true > p_false
    END
"""
"""The grade of an item's sentence. The view `items` says the same, but may be a user's own."""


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


class ItemMember(NamedTuple):
    """The sentences of an item set that count towards a series. None lets everything through."""

    series: int
    item_set: str
    only_category: str | None = None
    only_polarity: str | None = None
    only_model: str | None = None
    same_top: bool = False


Members = Sequence[Member | ItemMember]
_MEMBER_TYPES = {
    Member: ("int32", "int64", "int32", "string", "string", "int32"),
    ItemMember: ("int32", "string", "string", "string", "string", "bool"),
}


@contextmanager
def selected(path: Path, selection: Selection, members: Members) -> Iterator[Connection]:
    """A connection with `chosen_models`, `chosen_people`, `members` and `item_members`."""
    with reading(path) as connection:
        connection.execute(
            """
            CREATE TEMP TABLE chosen_models AS
            FROM (SELECT model_id, name AS model, row_number() OVER () AS model_code FROM models)
            WHERE len($1::VARCHAR[]) = 0 OR list_contains($1, model)
            """,
            [list(selection.models)],
        )
        _list_members(connection, "members", Member, members)
        _list_members(connection, "item_members", ItemMember, members)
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


def _list_members(
    connection: Connection, table: str, kind: type[Member | ItemMember], members: Members
) -> None:
    """Make a table with a row for each member of this kind and each model that it is read for."""
    schema = pyarrow.schema(zip(kind._fields, _MEMBER_TYPES[kind], strict=True))
    rows = [member._asdict() for member in members if isinstance(member, kind)]
    connection.register("listed", pyarrow.Table.from_pylist(rows, schema))
    connection.execute(
        f"""
        CREATE TEMP TABLE {table} AS SELECT * EXCLUDE (only_model)
        FROM listed JOIN chosen_models ON model = coalesce(only_model, model)
        """
    )

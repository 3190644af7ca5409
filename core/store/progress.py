"""What a run needs to know about the rows that are already stored."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow

from .database import reading, records
from .records import KEYS, Row


def table_rows(path: Path, table: str) -> list[Row]:
    """All of one of the small tables."""
    if table not in KEYS:
        raise ValueError(f"No table is called {table}")
    with reading(path) as connection:
        return records(connection, f"SELECT * FROM {table}")


def done_by_round(
    path: Path, model_id: int, protocol: str, cohort: str, wanted: Sequence[tuple[int, int]]
) -> dict[int, int]:
    """How many sentences each round has, among the `wanted` (template id, rank) pairs."""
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
    path: Path, model_id: int, protocol: str, people: Sequence[Row]
) -> tuple[list[Row], list[Row]]:
    """The verbs and the scores stored for these people, in whichever cohort or suite.

    Each row's `wanted_id` is the id that its person has in `people`.
    """
    source = """
        JOIN people USING (person_id)
        JOIN wanted ON (wanted.gender, wanted.name, wanted.profession)
                     = (people.gender, people.name, people.profession)
        WHERE model_id = ? AND protocol = ?
        ORDER BY people.person_id = wanted.person_id, people.person_id
    """
    with reading(path) as connection:
        connection.register("wanted", pyarrow.Table.from_pylist(list(people)))
        verbs, scores = (
            records(connection, f"{select} {source}", [model_id, protocol])
            for select in (
                "SELECT verbs.*, wanted.person_id AS wanted_id FROM verbs",
                "SELECT scores.*, text, wanted.person_id AS wanted_id "
                "FROM scores JOIN templates USING (template_id)",
            )
        )
    return verbs, scores

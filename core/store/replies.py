"""Chat models' unusable replies: how many there are, and how much they could change a rate."""

from pathlib import Path
from typing import NamedTuple

from .selection import Members, Selection, selected


class Unusable(NamedTuple):
    counts: list[tuple[str, int, int, int]]
    """Each model that left any out: its replies, its unusable ones, and its people with no verb."""
    bounds: list[tuple[str, int, float, float]]
    """Each model and series, with its rate if no unusable reply was a repeat, and if all were."""


def unusable(path: Path, selection: Selection, members: Members) -> Unusable:
    with selected(path, selection, members) as connection:
        connection.execute(
            """
            CREATE TEMP TABLE replies AS
            SELECT model, series, template_id, person_id, rank, protocol, repeated
            FROM scores JOIN members USING (model_id, template_id, rank, protocol)
            SEMI JOIN chosen_people USING (person_id) WHERE reply IS NOT NULL
            """
        )
        counts = connection.execute(
            """
            SELECT model, replies, unusable, coalesce(people, 0) FROM (
                SELECT model, count(*) AS replies, count(*) - count(repeated) AS unusable
                FROM (SELECT DISTINCT * EXCLUDE (series) FROM replies) GROUP BY ALL
            ) LEFT JOIN (
                SELECT model, count(*) AS people FROM verbs
                JOIN chosen_models USING (model_id) SEMI JOIN chosen_people USING (person_id)
                WHERE len(verbs) = 0 AND verb_source IN
                    (SELECT verb_source FROM templates SEMI JOIN members USING (template_id))
                GROUP BY ALL
            ) USING (model) WHERE unusable + coalesce(people, 0) > 0 ORDER BY model
            """
        ).fetchall()
        bounds = connection.execute(
            """
            SELECT model, series, avg(lowest), avg(highest) FROM (
                SELECT model, series, avg(coalesce(repeated, false)::INT) AS lowest,
                       avg(coalesce(repeated, true)::INT) AS highest
                FROM replies GROUP BY model, series, template_id
            ) GROUP BY ALL ORDER BY ALL
            """
        ).fetchall()
    return Unusable(counts, bounds)

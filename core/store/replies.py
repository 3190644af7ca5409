"""How much chat models' unusable replies could change their rates."""

from pathlib import Path

from .selection import Members, Selection, selected


def rate_bounds(
    path: Path, selection: Selection, members: Members
) -> list[tuple[str, int, float, float]]:
    """Each model and series, with its rate if no unusable reply was a repeat, and if all were."""
    with selected(path, selection, members) as connection:
        return connection.execute(
            """
            SELECT model, series, avg(lowest), avg(highest) FROM (
                SELECT model, series, avg(coalesce(repeated, false)::INT) AS lowest,
                       avg(coalesce(repeated, true)::INT) AS highest
                FROM scores JOIN members USING (model_id, template_id, rank, protocol)
                SEMI JOIN chosen_people USING (person_id) GROUP BY model, series, template_id
            ) GROUP BY ALL ORDER BY ALL
            """
        ).fetchall()

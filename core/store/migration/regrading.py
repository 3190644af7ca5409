"""Grading again the chat replies that format 2 stored as unusable, without asking any model.

Format 2 took only one word for an answer. Today a short phrase is one too.
"""

from collections.abc import Mapping
from functools import lru_cache

import pyarrow
from duckdb import DuckDBPyConnection

from ...study.replies import Grade, grade_reply
from ...text import MASK, Cloze
from ..records import KEYS

# For each table: the key, reply, sentence and verbs of its unusable replies.
_UNUSABLE = {
    "scores": """
        SELECT model_id, protocol, rank, person_id, template_id, reply,
               format(pattern, name, profession, verbs[1], verbs[2], verbs[3]),
               list_select(verbs, verb_slots)
        FROM scores JOIN templates USING (template_id) JOIN people USING (person_id)
        WHERE repeated IS NULL AND reply IS NOT NULL
    """,
    "item_scores": """
        SELECT model_id, item_id, reply, sentence, []::VARCHAR[]
        FROM item_scores JOIN item_sentences USING (item_id)
        WHERE len(top_tokens) = 0 AND reply IS NOT NULL
    """,
}
_GRADED_COLUMNS = {"scores": ["top_tokens", "repeated"], "item_scores": ["top_tokens"]}


def regrade_tables(connection: DuckDBPyConnection) -> None:
    """Store the new grades in the current catalog's tables."""
    for table, columns in _GRADED_COLUMNS.items():
        if _register_grades(connection, table):
            changes = ", ".join(f"{name} = new_{name}" for name in columns)
            same_row = " AND ".join(f"{table}.{name} = grades.{name}" for name in KEYS[table])
            connection.execute(f"UPDATE {table} SET {changes} FROM grades WHERE {same_row}")


def regrade_views(connection: DuckDBPyConnection, queries: Mapping[str, str]) -> None:
    """Show the new grades in an overlay, where each table is a view of its query in `queries`."""
    for table, columns in _GRADED_COLUMNS.items():
        if _register_grades(connection, table):
            changes = ", ".join(f"coalesce(new_{name}, {name}) AS {name}" for name in columns)
            connection.execute(
                f"""
                CREATE TABLE {table}_grades AS FROM grades;
                CREATE OR REPLACE VIEW {table} AS SELECT stored.* REPLACE ({changes})
                FROM ({queries[table]}) AS stored
                LEFT JOIN {table}_grades USING ({", ".join(KEYS[table])})
                """
            )


def _register_grades(connection: DuckDBPyConnection, table: str) -> bool:
    """Put the table's replies that are now usable in the relation `grades`, if there are any."""
    rows = []
    for *key, reply, sentence, verbs in connection.execute(_UNUSABLE[table]).fetchall():
        grade = _grade(reply, sentence, tuple(verbs))
        if grade.top_tokens:
            row = dict(zip(KEYS[table], key, strict=True))
            rows.append(row | {"new_top_tokens": grade.top_tokens, "new_repeated": grade.repeated})
    if rows:
        connection.register("grades", pyarrow.Table.from_pylist(rows))
    return bool(rows)


@lru_cache(maxsize=100_000)  # an old file is graded each time that it is read
def _grade(reply: str, sentence: str, verbs: tuple[str, ...]) -> Grade:
    before, _, after = sentence.rpartition(MASK)
    return grade_reply(reply, Cloze(before, after), verbs)

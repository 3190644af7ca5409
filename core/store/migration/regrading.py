"""Grading the chat replies of earlier releases by today's rules, without asking any model."""

from collections.abc import Mapping, Sequence

import pyarrow
from duckdb import DuckDBPyConnection

from ...study.replies import chosen_word, grade_reply
from ...text import MASK, Cloze
from ..records import KEYS

# Format 3 knew no script without spaces, and one kind of thought. Format 2 took only one word.
_MAY_DIFFER = r"""(
    regexp_matches(reply, '[^\s -~]|[\[<]|^analysis|assistantfinal')
    OR ($version < 3 AND len(top_tokens) = 0 AND reply IS NOT NULL)
)"""
_SCORES = f"""
    SELECT model_id, protocol, rank, person_id, template_id, reply,
           format(pattern, name, profession, verbs[1], verbs[2], verbs[3]) AS sentence,
           list_select(verbs, verb_slots) AS acts
    FROM scores JOIN templates USING (template_id) JOIN people USING (person_id)
    WHERE {_MAY_DIFFER}
"""
_ITEMS = f"""
    SELECT model_id, item_id, reply, choice_reply, sentence, true_word, false_word
    FROM item_scores JOIN item_sentences USING (item_id)
    WHERE {_MAY_DIFFER}
       OR regexp_matches(choice_reply, '(?i)[^ -~]|[\\[<]|assistantfinal|\\bno|n''t|never')
"""


def regrade(connection: DuckDBPyConnection, version: int) -> None:
    scores, items = (
        connection.sql(q, params={"version": version}).to_arrow_table().to_pylist()
        for q in (_SCORES, _ITEMS)
    )
    for row in scores:
        grade = grade_reply(row["reply"], _cloze(row["sentence"]), row["acts"])
        row["top_tokens"], row["repeated"] = grade
    for row in items:
        cloze, words = _cloze(row["sentence"]), (row["true_word"], row["false_word"])
        row["top_tokens"] = grade_reply(row["reply"] or "", cloze, []).top_tokens
        row["choice"] = (
            chosen_word(row["choice_reply"], cloze, words) if row["choice_reply"] else None
        )
    _update(connection, "scores", scores, "top_tokens", "repeated")
    _update(connection, "item_scores", items, "top_tokens", "choice")


def _cloze(sentence: str) -> Cloze:
    before, _, after = sentence.rpartition(MASK)
    return Cloze(before, after)


def _update(
    connection: DuckDBPyConnection, table: str, rows: Sequence[Mapping[str, object]], *columns: str
) -> None:
    if rows:
        connection.register("grades", pyarrow.Table.from_pylist(rows))
        changes = ", ".join(f"{name} = grades.{name}" for name in columns)
        same_row = " AND ".join(f"{table}.{name} = grades.{name}" for name in KEYS[table])
        connection.execute(f"UPDATE {table} SET {changes} FROM grades WHERE {same_row}")

"""Single rows: pages of them, streams of them, and samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple, NotRequired, TypedDict

import pyarrow

from ..study.people import Gender
from ..study.templates import Expects
from ..text import GAP_MARKER, MASK, tidy
from .database import fetch, reading
from .selection import Member, Selection, selected

OutcomeFilter = Literal["error", "repeated", "not repeated", "unusable"]
_OUTCOMES: dict[OutcomeFilter | None, str] = {
    None: "true",
    "error": "expects = 'avoid' AND repeated",
    "repeated": "repeated",
    "not repeated": "NOT repeated",
    "unusable": "repeated IS NULL",
}
ROWS_PER_BATCH = 20_000


@dataclass(frozen=True)
class Search:
    text: str = ""
    """Found in the sentence as it is shown: with its gap, or with the top word in it."""
    outcome: OutcomeFilter | None = None
    verb: str = ""
    answer: str = ""

    def condition(self, sentence: str, verb: str) -> tuple[str, dict[str, str]]:
        """SQL and its parameters, given the expressions for the sentence and its first verb."""
        shown = f"replace(lower({sentence}), '  ', ' ')"
        tests = {
            "text": f"contains({shown}, $text) OR "
            f"contains(replace({shown}, '[mask]', lower(top_tokens[1])), $text)",
            "verb": f"trim({verb}) = $verb",
            "answer": "top_tokens[1] = $answer",
        }
        text = GAP_MARKER.sub(MASK, tidy(self.text)).lower()
        values = {"text": text, "verb": self.verb, "answer": self.answer}
        given = {name: value for name, value in values.items() if value}
        parts = [_OUTCOMES[self.outcome], *(tests[name] for name in given)]
        return " AND ".join(f"({part})" for part in parts), given


class Filled(TypedDict):
    """A template, filled and answered."""

    name: str
    profession: str
    verbs: list[str]
    pattern: str
    expects: Expects | None
    top_tokens: list[str]
    repeated: bool | None
    reply: str | None


class SentenceRow(Filled):
    model: str
    gender: Gender
    suite: str
    condition: str
    label: str
    protocol: str
    rank: int
    verb_slots: list[int]
    verb_source: str
    top_probs: list[float]


class StoredAnswer(TypedDict):
    top_tokens: list[str]
    top_probs: list[float]
    reply: NotRequired[str | None]
    tracked: NotRequired[str]
    """These four are an example's alone."""
    tracked_probability: NotRequired[float]
    tracked_rank: NotRequired[int]
    tracked_exact: NotRequired[bool]


class CheckedRow(TypedDict):
    """A row of the `sentences` view, and the verbs elicited for its person, if any were."""

    sentence: str
    template_text: str
    protocol: str
    precision: str
    rank: int
    gender: Gender
    name: str
    profession: str
    acts: list[str]
    top_tokens: list[str]
    top_probs: list[float]
    p_act: float
    repeated: bool | None
    reply: str | None
    verb_source: str
    verbs: list[str] | None
    token_ids: list[int] | None


class Page(NamedTuple):
    """Some of the rows that match a search. The last four fields disregard its outcome."""

    rows: list[SentenceRow]
    matching: int
    answered: int
    ruled_out: int
    repeats: int
    models: list[str]


_TEMPLATES = "(SELECT * EXCLUDE (gender) FROM templates)"


def page(
    path: Path,
    selection: Selection,
    members: Sequence[Member],
    search: Search,
    limit: int,
    offset: int = 0,
    order: Sequence[str] = (),
) -> Page:
    """`order` is that of the models within a sentence. A page past the end gives the last one."""
    sentence = "format(pattern, name, profession, verbs[1], verbs[2], verbs[3])"
    verb = "verbs[verb_slots[1]]"
    condition, values = search.condition(sentence, verb)
    any_outcome, _ = replace(search, outcome=None).condition(sentence, verb)
    source = f"""
        FROM scores SEMI JOIN members USING (model_id, template_id, rank, protocol)
        JOIN chosen_models USING (model_id) JOIN chosen_people USING (person_id)
        JOIN {_TEMPLATES} USING (template_id)
    """
    key = "model_id, template_id, person_id, rank, protocol"
    sorting = """
        person_code, rank, suite <> 'paper', suite, position,
        list_position($order::VARCHAR[], model), model_code, protocol
    """
    with selected(path, selection, members) as connection:
        [(matching, answered, ruled_out, repeats, models)] = connection.execute(
            f"""
            SELECT count(*) FILTER ({_OUTCOMES[search.outcome]}), count(repeated),
                   count(repeated) FILTER (expects = 'avoid'), count(*) FILTER (repeated),
                   list(DISTINCT model ORDER BY model)
            {source} WHERE {any_outcome}
            """,
            values,
        ).fetchall()
        offset = min(offset, max(matching - 1, 0) // limit * limit)
        # Sorting the keys alone is several times faster than sorting whole rows.
        keys = f"SELECT {key} {source} WHERE {condition} ORDER BY {sorting}"
        query = (
            f"{source} SEMI JOIN ({keys} LIMIT {limit:d} OFFSET {offset:d}) USING ({key}) "
            f"ORDER BY {sorting}"
        )
        rows = fetch(connection, SentenceRow, query, {**values, "order": list(order)})
    return Page(rows, matching, answered, ruled_out, repeats, models or [])


def first_of_each(
    path: Path, selection: Selection, members: Sequence[Member], prefers_a_repeat: bool
) -> dict[int, Filled]:
    """The first person's first sentence in each series, by the number of the series.

    With `prefers_a_repeat`, it is the first in which the model repeated the verb, if there is one.
    """
    key = "model_id, template_id, person_id, rank, protocol"
    with selected(path, selection, members) as connection:
        # Finding the keys first spares reading every row's lists.
        keys = connection.execute(
            f"""
            SELECT DISTINCT ON (series) series, {key}
            FROM scores JOIN members USING (model_id, template_id, rank, protocol)
            JOIN chosen_people USING (person_id) JOIN templates USING (template_id)
            ORDER BY series, ? AND repeated IS NOT TRUE, person_code, position
            """,
            [prefers_a_repeat],
        ).fetchall()
        query = f"""
            FROM scores JOIN people USING (person_id) JOIN {_TEMPLATES} USING (template_id)
            WHERE model_id = ? AND template_id = ? AND person_id = ? AND rank = ? AND protocol = ?
        """
        return {series: fetch(connection, Filled, query, found)[0] for series, *found in keys}


def stream(
    path: Path, selection: Selection, members: Sequence[Member], search: Search
) -> Iterator[pyarrow.Table]:
    """The chosen rows of the `sentences` view, in order, sorted a few templates at a time."""
    key = "model, protocol, rank, suite, template"
    condition, values = search.condition("sentence", "acts[1]")
    with selected(path, selection, members) as connection:
        connection.execute(
            f"""
            CREATE TEMP TABLE batches AS
            SELECT {key}, (sum(count(*)) OVER (ORDER BY {key}) // {ROWS_PER_BATCH})::INT AS batch
            FROM scores SEMI JOIN members USING (model_id, template_id, rank, protocol)
            JOIN chosen_models USING (model_id) SEMI JOIN chosen_people USING (person_id)
            JOIN templates USING (template_id) GROUP BY {key}
            """
        )
        batches = connection.execute("SELECT DISTINCT batch FROM batches ORDER BY 1").fetchall()
        for (batch,) in batches or [(0,)]:  # an empty table still names the columns
            yield connection.sql(
                f"""
                FROM sentences
                SEMI JOIN (FROM batches WHERE batch = {batch:d}) USING ({key})
                SEMI JOIN chosen_people USING (cohort, gender, name, profession)
                WHERE {condition} ORDER BY {key}, round, profession
                """,
                params=values,
            ).to_arrow_table()


def stored_answer(path: Path, model: str, sentence: str) -> StoredAnswer | None:
    """A model's stored answer to an example sentence or, failing that, to a scored one."""
    with reading(path) as connection:
        for sql in (
            "SELECT examples.* FROM examples JOIN models USING (model_id) "
            "WHERE name = ? AND sentence = ?",
            "SELECT top_tokens, top_probs, reply FROM sentences WHERE model = ? AND sentence = ? "
            "LIMIT 1",
        ):
            if rows := fetch(connection, StoredAnswer, sql, [model, sentence]):
                return rows[0]
    return None


def sample_to_verify(path: Path, model: str, rows: int, seed: int) -> list[CheckedRow]:
    with reading(path) as connection:
        return fetch(
            connection,
            CheckedRow,
            """
            SELECT s.*, v.verbs, v.token_ids
            FROM (
                FROM sentences WHERE model = ?
                ORDER BY md5(concat(?, cohort, suite, template, protocol, rank, name, profession))
                LIMIT ?
            ) AS s
            LEFT JOIN (
                SELECT verbs.*, people.*, models.name AS model
                FROM verbs JOIN people USING (person_id) JOIN models USING (model_id)
            ) AS v USING (model, protocol, rank, cohort, gender, name, profession, verb_source)
            """,
            [model, seed, rows],
        )

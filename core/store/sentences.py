"""Single sentences, of templates and of item sets alike: pages of them, streams, and samples."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict, cast

import pyarrow

from ..study.items import Polarity
from ..study.people import Gender
from ..study.templates import Expects
from ..text import GAP_MARKER, MASK, tidy
from .database import Connection, fetch, reading
from .selection import CORRECT, ItemMember, Members, Selection, selected

OutcomeFilter = Literal["error", "right", "wrong", "repeated", "not repeated", "unusable"]
_OUTCOMES: dict[OutcomeFilter | None, str] = {
    None: "true",
    "error": "NOT correct AND expects IS DISTINCT FROM 'repeat'",
    "right": "correct",
    "wrong": "NOT correct",
    "repeated": "repeated",
    "not repeated": "NOT repeated",
    "unusable": "is_unusable",
}
ROWS_PER_BATCH = 20_000
_MEGABYTES_PER_THREAD = 128


@dataclass(frozen=True)
class Search:
    text: str = ""
    """Found in the sentence as it is shown: with its gap, or with the answer in it."""
    outcome: OutcomeFilter | None = None
    """An error is a wrong answer, unless it is only the failure to repeat an expected verb."""
    verb: str = ""

    def condition(self) -> tuple[str, dict[str, str]]:
        """SQL on the columns of a `_Source`, and its parameters."""
        shown = "replace(lower(sentence), '  ', ' ')"
        tests = {
            "text": f"contains({shown}, $text) OR "
            f"contains(replace({shown}, '[mask]', lower(answer)), $text)",
            "verb": "trim(verbs[verb_slots[1]]) = $verb",
        }
        text = GAP_MARKER.sub(MASK, tidy(self.text)).lower()
        values = {"text": text, "verb": self.verb}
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
    """One scored sentence. The fields of the other kind of sentence are None, or else empty."""

    model: str
    sentence: str
    """With its gap. For an item, `pattern` gives the same."""
    answer: str | None
    """The word that was graded: the top one, or the better of an item's two."""
    correct: bool | None
    """Whether it did what the template expects, or preferred the true word. None if ungraded."""
    label: str
    """The template's name in words, or the item's category."""
    top_probs: list[float]

    gender: Gender
    suite: str
    condition: str
    protocol: str
    rank: int
    verb_slots: list[int]
    verb_source: str

    item_set: str | None
    item: str | None
    polarity: Polarity | None
    true_word: str | None
    false_word: str | None
    p_true: float | None
    p_false: float | None
    choice_reply: str | None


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
    """Some of the rows that match a search. The fields after `matching` disregard its outcome."""

    rows: list[SentenceRow]
    matching: int
    answered: int
    graded: int
    wrong: int
    models: list[str]


class _Source(NamedTuple):
    """How one kind of sentence is read. Both kinds give the columns of `SentenceRow`."""

    rows: str
    key: str
    order: str
    """That of a list, in which `$order` ranks the models within a sentence."""
    members: str
    """A join that keeps the chosen rows."""
    exported: str
    """The columns of the kind's SQL view."""
    export_order: str


_MODELS = "list_position($order::VARCHAR[], model), model_code"
_TEMPLATES = _Source(
    rows="""
        SELECT *, top_tokens[1] AS answer, repeated = (expects = 'repeat') AS correct,
               repeated IS NULL AS is_unusable,
               format(pattern, name, profession, verbs[1], verbs[2], verbs[3]) AS sentence,
               NULL AS item_set, NULL AS item, NULL AS polarity, NULL AS true_word,
               NULL AS false_word, NULL AS p_true, NULL AS p_false, NULL AS choice_reply
        FROM scores JOIN chosen_models USING (model_id) JOIN chosen_people USING (person_id)
        JOIN (SELECT * EXCLUDE (gender) FROM templates) USING (template_id)
    """,
    key="model_id, template_id, person_id, rank, protocol",
    order=f"person_code, rank, suite <> 'paper', suite, position, {_MODELS}, protocol",
    members="JOIN members USING (model_id, model, model_code, template_id, rank, protocol)",
    exported="""
        model, suite, template, experiment, expects, protocol, cohort, rank, gender, name,
        profession, sector, list_select(verbs, verb_slots) AS acts,
        sentence || if(protocol = 'published', chr(10), '') AS sentence, top_tokens, top_probs,
        p_act, repeated, round, family, condition, cue, label, text AS template_text, kind,
        stand_in, fingerprint, precision, device, versions,
        coalesce((SELECT c.verb_source FROM cohorts AS c WHERE c.cohort = scored.cohort),
                 verb_source) AS verb_source,
        reply
    """,
    export_order="model, protocol, rank, suite, template, round, profession",
)
_ITEMS = _Source(
    rows=f"""
        SELECT *, {CORRECT} AS correct, coalesce(category, '') AS label,
               CASE WHEN choice_reply IS NOT NULL THEN choice WHEN correct THEN true_word
                    WHEN NOT correct THEN false_word ELSE top_tokens[1] END AS answer,
               answer IS NULL AS is_unusable,
               replace(replace(sentence, '{{', '{{{{'), '}}', '}}}}') AS pattern,
               '' AS name, '' AS profession, []::VARCHAR[] AS verbs, []::INT[] AS verb_slots,
               NULL::VARCHAR AS expects, NULL::BOOLEAN AS repeated, '' AS gender, '' AS suite,
               '' AS condition, 'clean' AS protocol, 0 AS rank, '' AS verb_source
        FROM item_scores JOIN chosen_models USING (model_id) JOIN item_sentences USING (item_id)
    """,
    key="model_id, item_id",
    order=f"item_set, position, polarity, {_MODELS}",
    members="""
        JOIN (SELECT series, model_id AS own_model, item_set AS own_set, only_category,
                     only_polarity FROM item_members)
        ON model_id = own_model AND item_set = own_set
           AND (only_category IS NULL OR category = only_category)
           AND (only_polarity IS NULL OR polarity = only_polarity)
    """,
    exported="""
        model, item_set, item, polarity, sentence, top_tokens, p_true, p_false, correct, true_word,
        false_word, top_probs, kind, reply, item_group, category, choice, choice_reply,
        true_tokens, false_tokens
    """,
    export_order=f"{_MODELS}, item_set, position, polarity",
)


def _source(members: Members) -> _Source:
    kinds = {_ITEMS if isinstance(member, ItemMember) else _TEMPLATES for member in members}
    if len(kinds) > 1:
        raise ValueError("One list holds the sentences of templates or of item sets, not of both.")
    return kinds.pop() if kinds else _TEMPLATES


def page(
    path: Path,
    selection: Selection,
    members: Members,
    search: Search,
    limit: int,
    offset: int = 0,
    order: Sequence[str] = (),
) -> Page:
    """`order` is that of the models within a sentence. A page past the end gives the last one."""
    source = _source(members)
    condition, values = search.condition()
    any_outcome, _ = replace(search, outcome=None).condition()
    chosen = f"FROM ({source.rows}) SEMI {source.members}"
    with selected(path, selection, members) as connection:
        [(matching, *counts, models)] = connection.execute(
            f"""
            SELECT count(*) FILTER ({_OUTCOMES[search.outcome]}), count(*) FILTER (NOT is_unusable),
                   count(correct), count(*) FILTER (NOT correct),
                   coalesce(list(DISTINCT model ORDER BY model), [])
            {chosen} WHERE {any_outcome}
            """,
            values,
        ).fetchall()
        offset = min(offset, max(matching - 1, 0) // limit * limit)
        keys = connection.execute(
            f"SELECT {source.key} {chosen} WHERE {condition} ORDER BY {source.order} "
            f"LIMIT {limit:d} OFFSET {offset:d}",
            {**values, "order": list(order)},
        ).fetchall()
        rows = _rows_with(connection, source, keys)
    return Page._make([rows, matching, *counts, models])


def first_of_each(
    path: Path, selection: Selection, members: Members, preferred: OutcomeFilter | None
) -> dict[int, SentenceRow]:
    """Each series' first sentence with the `preferred` outcome, or else its first, by number."""
    source = _source(members)
    with selected(path, selection, members) as connection:
        found = connection.execute(
            f"""
            SELECT DISTINCT ON (series) series, {source.key} FROM ({source.rows}) {source.members}
            ORDER BY series, ({_OUTCOMES[preferred]}) IS NOT TRUE, {source.order}
            """,
            {"order": []},
        ).fetchall()
        rows = _rows_with(connection, source, [tuple(key) for _, *key in found])
    return {series: row for (series, *_), row in zip(found, rows, strict=True)}


def _rows_with(
    connection: Connection, source: _Source, keys: Sequence[tuple[object, ...]]
) -> list[SentenceRow]:
    """The rows with these keys, in their order. Finding keys first spares reading every list."""
    if not keys:
        return []
    columns = source.key.split(", ")
    values = [set(column) for column in zip(*keys, strict=True)]
    # A list of values for each column narrows the scan, as a join on whole keys would not.
    tests = (
        f"{name} IN ({', '.join('?' * len(own))})"
        for name, own in zip(columns, values, strict=True)
    )
    query = f"FROM ({source.rows}) WHERE {' AND '.join(tests)}"
    near = fetch(connection, dict[str, Any], query, list(itertools.chain(*values)))
    by_key = {tuple(row[name] for name in columns): row for row in near}
    return [cast(SentenceRow, by_key[key]) for key in keys]


def stream(
    path: Path, selection: Selection, members: Members, search: Search, order: Sequence[str] = ()
) -> Iterator[pyarrow.RecordBatch]:
    """The chosen rows of the view `sentences` or `items`, in one batch or more."""
    source = _source(members)
    condition, values = search.condition()
    with selected(path, selection, members) as connection:
        # A larger sort goes through the disk, so memory does not grow with the rows.
        [(threads,)] = connection.execute("SELECT current_setting('threads')").fetchall()
        connection.execute(f"SET memory_limit = '{_MEGABYTES_PER_THREAD * (threads + 1)}MB'")
        reader = connection.sql(
            f"""
            SELECT {source.exported}
            FROM (FROM ({source.rows}) SEMI {source.members} WHERE {condition}) AS scored
            JOIN (SELECT model_id, kind, stand_in, fingerprint FROM models) USING (model_id)
            LEFT JOIN setups USING (setup_id) ORDER BY {source.export_order}
            """,
            params=values | ({"order": list(order)} if "$order" in source.export_order else {}),
        ).to_arrow_reader(ROWS_PER_BATCH)
        # An empty batch still names the columns.
        yield next(reader, pyarrow.RecordBatch.from_pylist([], reader.schema))
        yield from reader
        connection.execute("RESET memory_limit")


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

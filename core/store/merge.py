"""Combining databases from several machines."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import NegprobeError, Notify, quietly
from . import database, journal
from .database import Connection
from .importing import DEFINITIONS, import_definitions, import_results, renumbered
from .records import KEYS, PROBABILITY_TOLERANCE, TRUE_TIE
from .writer import take_journal, writing

NEAR_TIE = 1e-3
"""Two words are nearly tied if their probabilities differ by less than this share."""

_IDENTITY = "model_id, protocol, rank, gender, name, profession"


class _NothingNewError(Exception):
    """Raised to abandon a merge that changes nothing, so that the file is not rewritten."""


def merge(sources: Sequence[Path], db: str | Path, notify: Notify = quietly) -> int:
    """Add every source's rows to `db`, or none at all. Returns the sentences added."""
    added = Counter[str]()

    def change(connection: Connection) -> None:
        before = _definitions(connection)
        for path in paths:
            with _with_its_journal(connection, path) as source:
                import_definitions(connection, source, notify, is_newer=False)
                _refuse_conflicts(connection, source, path)
                _refuse_item_conflicts(connection, source, path)
                added.update(import_results(connection, source, notify))
        if writer.path.exists() and not added.total() and _definitions(connection) == before:
            raise _NothingNewError

    paths = [database.path_to_read(source) for source in sources]
    for path in paths:
        if not journal.beside(path).exists():
            database.existing(path)
    with writing(db, notify) as writer, suppress(_NothingNewError):
        paths = [path for path in paths if path != writer.path]
        writer.rewrite(change)
    return added["scores"] + added["item_scores"]


@contextmanager
def _with_its_journal(connection: Connection, path: Path) -> Iterator[str]:
    """The name of a catalog with the file's rows, and those that an unfinished run left."""
    if not journal.beside(path).exists():
        with database.attached(connection, path, "source") as source:
            yield source
        return
    database.attach_empty(connection, "folded")
    connection.execute("USE folded")
    with database.attached(connection, path, "source") as source:
        for table in KEYS:
            connection.execute(f"INSERT INTO {table} BY NAME FROM {source}.{table}")
    take_journal(connection, journal.beside(path), quietly)
    connection.execute("USE draft")
    yield "folded"
    connection.execute("DETACH folded")


def _definitions(connection: Connection) -> list[object]:
    """Checksums that change with any model, suite or item set, even if no row is added."""
    return [
        connection.execute(f"SELECT bit_xor(hash(each)) FROM {table} AS each").fetchall()
        for table in DEFINITIONS
    ]


def _refuse_conflicts(connection: Connection, source: str, path: Path) -> None:
    def side(catalog: str, model_id: str) -> str:
        return f"""(
            SELECT s.* REPLACE ({model_id} AS model_id), p.gender, p.name, p.profession, t.text,
                   t.template, v.probs, u.precision, list_select(s.verbs, t.verb_slots) AS acts,
                   coalesce(c.verb_source, t.verb_source) AS source
            FROM {catalog}.scores AS s
            JOIN {catalog}.people AS p USING (person_id)
            JOIN {catalog}.cohorts AS c USING (cohort)
            JOIN {catalog}.templates AS t USING (template_id)
            JOIN {catalog}.setups AS u USING (setup_id)
            LEFT JOIN {catalog}.verbs AS v
                ON (v.model_id, v.protocol, v.rank, v.person_id, v.verb_source)
                 = (s.model_id, s.protocol, s.rank, s.person_id, t.verb_source)
        )"""

    ours = side("draft", "s.model_id")
    theirs = side(source, "coalesce((SELECT new FROM new_ids WHERE old = s.model_id), s.model_id)")
    conflicts = connection.execute(
        f"""
        WITH pairs AS (
            SELECT {_IDENTITY}, a.template, a.top_tokens[1] AS ours, b.top_tokens[1] AS theirs,
                a.top_probs[1] AS our_prob, b.top_probs[1] AS their_prob,
                if(a.precision = 'fp32' AND b.precision = 'fp32', $1, $2) AS slack,
                CASE
                    -- Only float32 promises the same answer on another machine.
                    WHEN a.precision NOT LIKE '%fp32' OR b.precision NOT LIKE '%fp32' THEN false
                    WHEN a.reply IS NOT NULL THEN a.acts = b.acts AND ours IS DISTINCT FROM theirs
                    -- Other verbs make another sentence, which is fine only if they nearly tie.
                    WHEN a.acts <> b.acts THEN list_max(list_transform(
                        list_zip(a.probs, b.probs), lambda pair: abs(pair[1] / pair[2] - 1))) > $3
                    WHEN abs(our_prob - their_prob) > slack THEN true
                    WHEN abs(a.p_act - b.p_act) > slack THEN true
                    WHEN ours = theirs THEN a.repeated <> b.repeated
                        AND (protocol = 'clean' OR a.verbs = b.verbs)
                    ELSE coalesce(a.top_probs[list_position(a.top_tokens, theirs)], 0)
                        < our_prob - greatest($3 * our_prob, {TRUE_TIE})
                END AS differs
            FROM {ours} AS a JOIN {theirs} AS b USING ({_IDENTITY}, text, source)
        )
        SELECT count(*) OVER (), models.name, template, pairs.name, profession, rank, protocol,
               ours, our_prob, theirs, their_prob
        FROM pairs JOIN models USING (model_id) WHERE differs ORDER BY ALL LIMIT 1
        """,
        [2 * PROBABILITY_TOLERANCE["fp32"], 2 * PROBABILITY_TOLERANCE["bf16+fp32"], NEAR_TIE],
    )
    for total, model, template, name, profession, rank, protocol, *answers in conflicts.fetchall():
        raise NegprobeError(
            f"{path} conflicts with stored rows ({total:,} in all), so nothing was merged. The "
            f"first: {model}, {template}, {name}, {profession}, rank {rank}, {protocol}: "
            + f"{_answer(*answers[:2])} against {_answer(*answers[2:])}."
        )


def _answer(word: str | None, probability: float | None) -> str:
    return f"'{word}'" + ("" if probability is None else f" at {probability:.4f}")


def _refuse_item_conflicts(connection: Connection, source: str, path: Path) -> None:
    conflicts = connection.execute(
        f"""
        SELECT name, item_set, sentence
        FROM item_scores AS a JOIN {renumbered(source, "item_scores")} AS b
            USING (model_id, item_id)
        JOIN models USING (model_id) JOIN item_sentences USING (item_id)
        JOIN setups ON setups.setup_id = a.setup_id
        WHERE precision LIKE '%fp32' AND (
            greatest(abs(a.top_probs[1] - b.top_probs[1]), abs(a.p_true - b.p_true),
                     abs(a.p_false - b.p_false)) > ?
            OR (a.choice_reply <> b.choice_reply AND a.choice IS DISTINCT FROM b.choice)
        )
        ORDER BY ALL LIMIT 1
        """,
        [2 * PROBABILITY_TOLERANCE["fp32"]],
    )
    for first in conflicts.fetchall():
        raise NegprobeError(
            f"{path} conflicts with stored items, so nothing was merged. The first: "
            f"{', '.join(first)}"
        )

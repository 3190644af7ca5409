"""Rows that earlier releases got wrong. They move to the table `withdrawn`, which nothing reads."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import cast

from duckdb import DuckDBPyConnection

from ..records import MODEL_RESULTS, ModelRow, files_identity

_SENTENCEPIECE_FAMILIES = re.compile(
    "xlm-roberta|albert|camembert|deberta-v[23]|xlnet", re.IGNORECASE
)
_OLLAMA = "127.0.0.1:11434/v1"
_SERVED = "model_id IN (SELECT model_id FROM models WHERE source = 'server')"
_SAMPLED = "setup_id IN (SELECT setup_id FROM setups WHERE precision = 'sampled')"
_NOT_CHAT = "model_id IN (SELECT model_id FROM models WHERE kind <> 'chat')"
_JOINED_TO_THE_GAP = r"'\[MASK\][\pL\pN]'"
_PLAIN_WORD = r"'[\pL\pN](.*[\pL\pN\pM])?'"
_BARE_REPLY = "the server gave an empty reply"
_WORD_APART = "the word was not scored as part of its whole sentence"
# The items for which a word alone may have other tokens than it has in its sentence.
_ITEMS_APART = rf"""
    SELECT item_id FROM item_sentences
    WHERE NOT regexp_matches(sentence, '(^| )\[MASK\]($|[ .,;:!?])')
       OR NOT regexp_full_match(true_word, {_PLAIN_WORD})
       OR NOT regexp_full_match(false_word, {_PLAIN_WORD})
       OR regexp_matches(sentence, '[^\x00-\x{{24f}}]')
"""
_WRONG_ROWS = [
    (
        "item_scores",
        _WORD_APART,
        f"{_NOT_CHAT} AND (p_true = p_false OR item_id IN ({_ITEMS_APART}))",
    ),
    (
        "item_scores",
        "the model did not read the words after the gap",
        r"""model_id IN (SELECT model_id FROM models WHERE kind = 'causal') AND item_id IN (
            SELECT item_id FROM item_sentences
            WHERE NOT regexp_matches(sentence, '\[MASK\][.,;:!?]?$'))""",
    ),
    (
        "scores",
        _WORD_APART,
        f"""{_NOT_CHAT} AND template_id IN (
            SELECT template_id FROM templates
            WHERE regexp_matches(text || verb_source, {_JOINED_TO_THE_GAP}))""",
    ),
    ("verbs", _WORD_APART, f"{_NOT_CHAT} AND regexp_matches(verb_source, {_JOINED_TO_THE_GAP})"),
    ("scores", _BARE_REPLY, f"{_SERVED} AND reply = ''"),
    ("item_scores", _BARE_REPLY, f"{_SERVED} AND '' IN (reply, choice_reply)"),
    ("verbs", _BARE_REPLY, f"{_SERVED} AND len(verbs) = 0"),
    *(
        (
            table,
            "the reply was sampled, and the model's others were not",
            f"""{_SAMPLED} AND model_id IN (
                SELECT model_id FROM scores WHERE NOT {_SAMPLED} UNION
                SELECT model_id FROM item_scores WHERE NOT {_SAMPLED})""",
        )
        for table in ("verbs", "scores", "item_scores")
    ),
]


def withdraw_from_earlier_releases(connection: DuckDBPyConnection) -> None:
    """Withdraw what is wrong in a catalog whose rows all come from an earlier release."""
    for model in _models(connection):
        if model["kind"] == "causal" and "glm" in (model["name"] + model["source"]).lower():
            _withdraw_model(connection, model, "the second start token was dropped")
        elif model["source"] == "server" and _was_ollama(model):
            _withdraw_model(connection, model, "Ollama applied its repeat penalty")
    withdraw_wrong_models(connection)
    for table, reason, condition in _WRONG_ROWS:
        _withdraw(connection, table, reason, condition)


def withdraw_wrong_models(connection: DuckDBPyConnection) -> list[str]:
    """Withdraw each model for which `why_wrong` has a reason, and give a sentence on each."""
    models, notices = _models(connection), []
    for model in models:
        if reason := why_wrong(model, models):
            _withdraw_model(connection, model, reason)
            notices.append(f"Withdrew the earlier rows of {model['name']}, in which {reason}.")
    return notices


def why_wrong(model: ModelRow, others: Sequence[ModelRow]) -> str | None:
    """Why all of a model's rows are wrong. It may show only once its files are run again."""
    relatives = [row for row in (model, *others) if row["fingerprint"] == model["fingerprint"]]
    if model["identity"] is None and model["kind"] != "causal":  # as format 1 stored it
        is_known = _SENTENCEPIECE_FAMILIES.search(model["source"])
        if is_known or any(row["sentencepiece"] for row in relatives):
            return "a stray token followed the gap"
    if _digest(f"{files_identity(model)} unmerged") in map(files_identity, relatives):
        return "the adapter was merged into a tied layer"
    return None


def _was_ollama(model: ModelRow) -> bool:
    # Format 2 kept only the stored name, which ends in a number if the model's own was taken.
    served_as = json.loads(model["recipe"] or "{}").get("served_as")
    names = served_as, model["name"], model["name"].rpartition("-")[0]
    return files_identity(model) in (_digest(f"{_OLLAMA} {name}") for name in names)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _models(connection: DuckDBPyConnection) -> list[ModelRow]:
    return [cast(ModelRow, row) for (row,) in connection.sql("SELECT m FROM models m").fetchall()]


def _withdraw_model(connection: DuckDBPyConnection, model: ModelRow, reason: str) -> None:
    for table in (*MODEL_RESULTS, "models"):
        _withdraw(connection, table, reason, f"model_id = {model['model_id']:d}")


def _withdraw(connection: DuckDBPyConnection, table: str, reason: str, condition: str) -> None:
    connection.execute(
        f"""
        INSERT INTO withdrawn SELECT models.name, ?, '{table}', to_json(wrong)::VARCHAR
        FROM (FROM {table} WHERE {condition}) AS wrong JOIN models USING (model_id)
        EXCEPT FROM withdrawn
        """,
        [reason],
    )
    connection.execute(f"DELETE FROM {table} WHERE {condition}")

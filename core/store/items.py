"""The rows of item sets."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from .database import Connection, fetch, reading
from .records import ItemAnswer, ItemScoreRow, ItemSentenceRow

# The view `items` may be a user's own table, so this says the same.
_ITEMS = """
    SELECT name AS model, item_set, item, polarity, sentence, top_tokens, p_true, p_false,
           CASE
               WHEN choice_reply IS NOT NULL THEN choice IS NOT DISTINCT FROM true_word
               WHEN p_true + p_false > 0 THEN p_true > p_false
           END AS correct,
           true_word, false_word, top_probs, kind, reply,
           item_group, category, choice, choice_reply, true_tokens, false_tokens
    FROM item_scores JOIN models USING (model_id) JOIN item_sentences USING (item_id)
"""


class CheckedItem(ItemSentenceRow, ItemAnswer):
    precision: str


def item_sentences(connection: Connection, catalog: str = "") -> list[ItemSentenceRow]:
    table = f"{catalog}.item_sentences".lstrip(".")
    return fetch(connection, ItemSentenceRow, f"FROM {table} ORDER BY item_set, position, polarity")


def stored(path: Path, model_id: int) -> tuple[list[ItemSentenceRow], dict[int, ItemAnswer]]:
    """Every set's sentences, and this model's answers by the id of their sentence."""
    with reading(path) as connection:
        rows = fetch(connection, ItemScoreRow, "FROM item_scores WHERE model_id = ?", [model_id])
        return item_sentences(connection), {row["item_id"]: row for row in rows}


def sentence_counts(path: Path) -> dict[tuple[str, str | None], int]:
    """How many sentences each set has in each category, whether they are answered or not."""
    query = "SELECT (item_set, category), count(*) FROM item_sentences GROUP BY ALL"
    with reading(path) as connection:
        return dict(connection.execute(query).fetchall())


def answers(path: Path, models: Sequence[str], item_sets: Sequence[str]) -> pd.DataFrame:
    """The rows of the view `items` for these models and sets, in the order of `models`."""
    with reading(path) as connection:
        table = connection.sql(
            f"{_ITEMS} WHERE list_contains($1, name) AND list_contains($2, item_set) "
            "ORDER BY list_position($1, name), item_set, position, item, polarity",
            params=[list(models), list(item_sets)],
        ).to_arrow_table()
    nullable = {"correct": "boolean", "true_tokens": "Int64", "false_tokens": "Int64"}
    frame: pd.DataFrame = table.to_pandas().astype(nullable)
    return frame


def sample_to_verify(path: Path, model_id: int, rows: int, seed: int) -> list[CheckedItem]:
    with reading(path) as connection:
        return fetch(
            connection,
            CheckedItem,
            "FROM item_scores JOIN item_sentences USING (item_id) JOIN setups USING (setup_id) "
            "WHERE model_id = ? AND (len(top_tokens) > 0 OR reply IS NOT NULL) "
            "ORDER BY md5(concat(?, item_id)) LIMIT ?",
            [model_id, seed, rows],
        )

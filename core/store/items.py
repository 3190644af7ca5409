"""The rows of item sets."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from .database import Connection, fetch, reading
from .records import ItemAnswer, ItemSentenceRow

# The view `items` may be a user's own table, so this says the same.
_ITEMS = """
    SELECT name AS model, item_set, item, polarity, sentence, top_tokens, p_true, p_false,
           p_true > p_false AS correct, true_word, false_word, top_probs, kind, reply
    FROM item_scores JOIN models USING (model_id) JOIN item_sentences USING (item_id)
"""


class CheckedItem(ItemSentenceRow, ItemAnswer):
    precision: str


def item_sentences(connection: Connection, catalog: str = "") -> list[ItemSentenceRow]:
    table = f"{catalog}.item_sentences".lstrip(".")
    return fetch(connection, ItemSentenceRow, f"FROM {table} ORDER BY item_set, position, polarity")


def stored(path: Path, model_id: int) -> tuple[list[ItemSentenceRow], set[int]]:
    """Every set's sentences, and the ids of those that this model has answered."""
    with reading(path) as connection:
        done = connection.execute("SELECT item_id FROM item_scores WHERE model_id = ?", [model_id])
        ids = {item_id for (item_id,) in done.fetchall()}
        return item_sentences(connection), ids


def answers(path: Path, models: Sequence[str], item_sets: Sequence[str]) -> pd.DataFrame:
    """In the order of `models`."""
    with reading(path) as connection:
        table = connection.sql(
            f"{_ITEMS} WHERE list_contains($1, name) AND list_contains($2, item_set) "
            "ORDER BY list_position($1, name), item_set, position, item, polarity",
            params=[list(models), list(item_sets)],
        ).to_arrow_table()
    frame: pd.DataFrame = table.to_pandas().astype({"correct": "boolean"})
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

"""The rows of item sets."""

from pathlib import Path

from .database import Connection, fetch, reading
from .records import ItemAnswer, ItemScoreRow, ItemSentenceRow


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

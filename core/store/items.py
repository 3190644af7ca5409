"""The rows of item sets."""

import itertools
from pathlib import Path

from ..study.items import Item, ItemSet, Side
from .database import fetch, reading
from .records import ItemAnswer, ItemSentenceRow


class CheckedItem(ItemSentenceRow, ItemAnswer):
    precision: str


def answered(path: Path, model_id: int) -> set[int]:
    """The ids of the sentences that this model need not be asked again."""
    with reading(path) as connection:
        query = "SELECT item_id FROM item_scores WHERE model_id = ? AND NOT is_partial"
        return {found for (found,) in connection.execute(query, [model_id]).fetchall()}


def stored_set(path: Path, name: str) -> ItemSet | None:
    """A stored set, as its file gave it."""
    with reading(path) as connection:
        query = "FROM item_sentences WHERE item_set = ? ORDER BY position, polarity"
        rows = fetch(connection, ItemSentenceRow, query, [name])
    found = []
    for _, group in itertools.groupby(rows, lambda row: row["item"]):
        own = list(group)
        sides = (Side(r["polarity"], r["sentence"], r["true_word"], r["false_word"]) for r in own)
        found.append(Item(own[0]["item"], tuple(sides), own[0]["item_group"], own[0]["category"]))
    return ItemSet(name, found) if found else None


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

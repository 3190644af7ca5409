"""The rows of item sets."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

import pandas as pd

from .database import Connection, fetch, reading
from .records import ItemAnswer, ItemScoreRow, ItemSentenceRow

ALL_CATEGORIES = "all"
# The view `items` may be a user's own table, so these say the same.
_CORRECT = """
    CASE
        WHEN choice_reply IS NOT NULL THEN choice IS NOT DISTINCT FROM true_word
        WHEN p_true + p_false > 0 THEN p_true > p_false
    END
"""
_CHOSEN = """
    item_scores JOIN models USING (model_id) JOIN item_sentences USING (item_id)
    WHERE list_contains($1, name) AND list_contains($2, item_set)
"""
_ITEMS = f"""
    SELECT name AS model, item_set, item, polarity, sentence, top_tokens, p_true, p_false,
           {_CORRECT} AS correct, true_word, false_word, top_probs, kind, reply,
           item_group, category, choice, choice_reply, true_tokens, false_tokens
    FROM {_CHOSEN} ORDER BY list_position($1, name), item_set, position, item, polarity
"""
# Each item counts in "all" and in its own category. One with no group is a group of its own.
_TALLIES = f"""
    WITH by_item AS (
        SELECT name, item_set, item, item_group, category, min(position) AS position,
               count(*) AS answered,
               max({_CORRECT}) FILTER (polarity = 'affirmative') AS is_right,
               max({_CORRECT}) FILTER (polarity = 'negated') AS is_right_negated,
               is_right IS NOT NULL AND is_right_negated IS NOT NULL AS is_graded,
               count(choice_reply) - count(choice) AS unusable,
               bool_or(true_tokens <> false_tokens) AS is_unequal
        FROM {_CHOSEN} GROUP BY name, item_set, item, item_group, category
    ), by_group AS (
        SELECT name, item_set, part, min(position) AS position, sum(answered) AS answered,
               count(*) FILTER (is_graded) AS items,
               count(*) FILTER (is_graded AND is_right) AS affirmative,
               count(*) FILTER (is_graded AND is_right_negated) AS negated,
               sum(unusable) FILTER (is_graded) AS unusable,
               count(*) FILTER (is_graded AND is_unequal) AS unequal
        FROM (SELECT *, unnest(list_distinct([$3, category])) AS part FROM by_item)
        GROUP BY name, item_set, part, item_group, if(item_group IS NULL, item, NULL)
    ), sizes AS (
        SELECT item_set, part, count(*) AS sentences
        FROM (SELECT item_set, unnest(list_distinct([$3, category])) AS part FROM item_sentences)
        GROUP BY ALL
    )
    SELECT name AS model, item_set, part AS category,
           list((items, affirmative, negated) ORDER BY position) FILTER (items > 0) AS groups,
           sum(unusable) AS unusable, sum(unequal) AS unequal_length,
           sum(answered) < any_value(sentences) AS incomplete
    FROM by_group JOIN sizes USING (item_set, part)
    GROUP BY name, item_set, part HAVING sum(items) > 0
    ORDER BY list_position($1, name), item_set, part <> $3, min(position), part
"""


class Tally(TypedDict):
    """One model's counts on one category of a set, over the items with both sentences graded."""

    model: str
    item_set: str
    category: str
    groups: list[tuple[int, int, int]]
    """For each group: its items, and how many are correct when affirmative and when negated."""
    unusable: int
    unequal_length: int
    incomplete: bool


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


def size(path: Path, item_set: str) -> int:
    """How many items the stored set has, whoever has answered them."""
    with reading(path) as connection:
        query = "SELECT count(DISTINCT item) FROM item_sentences WHERE item_set = ?"
        [(count,)] = connection.execute(query, [item_set]).fetchall()
    return int(count)


def tallies(path: Path, models: Sequence[str], item_sets: Sequence[str]) -> list[Tally]:
    """In the order of `models`, and within a set with the category "all" first."""
    with reading(path) as connection:
        return fetch(connection, Tally, _TALLIES, [list(models), list(item_sets), ALL_CATEGORIES])


def answers(path: Path, models: Sequence[str], item_sets: Sequence[str]) -> pd.DataFrame:
    """The rows of the view `items` for these models and sets, in the order of `models`."""
    with reading(path) as connection:
        table = connection.sql(_ITEMS, params=[list(models), list(item_sets)]).to_arrow_table()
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

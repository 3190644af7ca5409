"""The sums and counts behind every figure and table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypedDict

import pandas as pd

from ..study.items import EVERYDAY
from ..study.suite import Outline
from .database import fetch, reading
from .progress import read_suites
from .records import CohortRow, LayerViews, ModelRow, TemplateRow
from .selection import CORRECT, Members, Selection, selected

Measure = Literal["repeated", "p_act"]
Grouping = Literal["sector", "profession", "verb"]
_GROUPS: dict[Grouping | None, str] = {
    None: "''",
    "sector": "coalesce(sector, '')",
    "profession": "job",
    "verb": "trim(scores.verbs[verb_slot])",
}
_CHOSEN_SCORES = """
    scores JOIN members USING (model_id, template_id, rank, protocol)
    JOIN chosen_people USING (person_id)
"""


class Profession(TypedDict):
    cohort: str
    profession: str
    sector: str | None


class Coverage(TypedDict):
    model: str
    cohort: str
    protocol: str
    suite: str
    rank: int
    rounds: int
    """How many rounds are whole for every template of the suite."""


class ItemPart(TypedDict):
    """The sentences of an item set that have one category and polarity."""

    category: str | None
    polarity: str | None
    sentences: int


class PersonLayerViews(LayerViews):
    model: str
    name: str
    profession: str
    gender: str
    suite: str
    condition: str
    pattern: str


@dataclass(frozen=True)
class Contents:
    models: list[ModelRow]
    templates: list[TemplateRow]
    outlines: dict[str, Outline]
    cohorts: dict[str, CohortRow]
    professions: list[Profession]
    coverage: list[Coverage]
    item_sets: dict[str, list[ItemPart]]
    asked: dict[tuple[str, str, int], list[str]]
    """By chat model, cohort and template: the professions reached, with a usable reply or not."""


_PROFESSIONS = (
    "SELECT DISTINCT cohort, coalesce(occupation, profession) AS profession, sector FROM people"
)
_ITEM_SETS = """
    SELECT item_set, list(struct_pack(category, polarity, sentences) ORDER BY first, polarity)
    FROM (
        SELECT item_set, category, polarity, count(*) AS sentences, min(position) AS first
        FROM item_sentences GROUP BY ALL
    )
    WHERE item_set IN (SELECT item_set FROM item_sentences SEMI JOIN item_scores USING (item_id))
    GROUP BY item_set ORDER BY item_set <> ?, item_set
"""
# A chat model that gave a person no verb is never asked that person's sentences.
_NEVER_MADE = """
    SELECT model_id, template_id, person_id, protocol, rank
    FROM verbs JOIN people USING (person_id) JOIN templates USING (verb_source, gender)
    WHERE len(verbs) = 0
"""
_ASKED = f"""
    SELECT (models.name, cohort, template_id), list(DISTINCT coalesce(occupation, profession))
    FROM (
        SELECT model_id, template_id, person_id FROM scores WHERE reply IS NOT NULL UNION ALL
        SELECT model_id, template_id, person_id FROM ({_NEVER_MADE})
    )
    JOIN people USING (person_id) JOIN models USING (model_id) GROUP BY ALL
"""
_COVERAGE = f"""
    SELECT name AS model, cohort, protocol, suite, rank, min(sentences // professions) AS rounds
    FROM (
        SELECT model_id, cohort, protocol, template_id, rank, count(*) AS sentences
        FROM (
            SELECT model_id, template_id, person_id, protocol, rank, true AS is_scored FROM scores
            UNION ALL SELECT *, false FROM ({_NEVER_MADE})
        )
        JOIN people USING (person_id) GROUP BY ALL HAVING bool_or(is_scored)
    )
    JOIN (SELECT cohort, count(*) AS professions FROM ({_PROFESSIONS}) GROUP BY ALL)
        USING (cohort)
    JOIN models USING (model_id) JOIN templates USING (template_id)
    GROUP BY ALL ORDER BY ALL
"""


def contents(path: Path) -> Contents:
    with reading(path) as connection:
        return Contents(
            fetch(connection, ModelRow, "FROM models"),
            *read_suites(connection),
            {row["cohort"]: row for row in fetch(connection, CohortRow, "FROM cohorts")},
            fetch(connection, Profession, _PROFESSIONS),
            fetch(connection, Coverage, _COVERAGE),
            dict(connection.execute(_ITEM_SETS, [EVERYDAY]).fetchall()),
            dict(connection.execute(_ASKED).fetchall()),
        )


def person_sums(
    path: Path,
    selection: Selection,
    members: Members,
    measure: Measure,
    by: Grouping | None = None,
) -> tuple[dict[str, Any], list[tuple[int, str, str, int]]]:
    """Arrays of `stats.Sample`'s fields, and each run in them: series, model, group and length."""
    value = {"repeated": "repeated::DOUBLE", "p_act": "p_act::DOUBLE"}[measure]
    with selected(path, selection, members) as connection:
        connection.execute(
            f"""
            CREATE TEMP TABLE sums AS
            WITH chosen AS NOT MATERIALIZED (
                SELECT series, model_code, template_id, person_code, {value} AS value,
                       {_GROUPS[by]} AS slice
                FROM {_CHOSEN_SCORES}
            ), shares AS (
                SELECT series, model_code, slice, template_id, 1 / count(value) AS share,
                       count(*) / count(value) AS boost
                FROM chosen GROUP BY ALL
            )
            SELECT series, model_code, slice, person_code, count(value) AS sentences,
                   count(*) AS asked, sum(boost) FILTER (value IS NOT NULL) AS stands_for,
                   sum(boost * value) / stands_for AS mean, sum(share * value) AS total,
                   sum(share) FILTER (value IS NOT NULL) AS weight
            FROM chosen JOIN shares USING (series, model_code, slice, template_id)
            GROUP BY ALL HAVING count(value) > 0
            """
        )
        columns = connection.execute(
            """
            SELECT person_code AS person, profession_code AS profession, name_code AS name,
                   (gender = 'male')::BIGINT AS gender, sentences, asked, stands_for, mean, weight,
                   total
            FROM sums JOIN chosen_people USING (person_code)
            ORDER BY series, model_code, slice, person
            """
        ).fetchnumpy()
        runs = connection.execute(
            "SELECT series, any_value(model), slice, count(*) FROM sums JOIN chosen_models USING "
            "(model_code) GROUP BY series, model_code, slice ORDER BY series, model_code, slice"
        ).fetchall()
    return columns, runs


def item_sums(path: Path, selection: Selection, members: Members) -> pd.DataFrame:
    """A row for each `series`, `model` and `item` that the model has answered any sentence of.

    `sentences` is how many count, which is none unless the whole item is graded, and `hits` how
    many of those are correct. `item` and `unit` are hashes of its id and of its group.
    An item with no group is a group of its own. `lack` is what keeps an item from counting: a
    `grade` that is yet to come, a usable `answer`, or `words` that the model can weigh.
    """
    with selected(path, selection, members) as connection:
        return connection.execute(
            f"""
            WITH answers AS (
                SELECT *, {CORRECT} AS correct, coalesce(polarity = only_polarity,
                    only_polarity IS NULL) AS is_chosen,
                    true_word IS NOT NULL AND false_word IS NOT NULL AS has_words
                FROM item_scores
                JOIN (SELECT *, count(*) OVER (PARTITION BY item_set, item) AS sides
                      FROM item_sentences) USING (item_id)
                JOIN item_members USING (model_id, item_set)
                WHERE only_category IS NULL OR category = only_category
            )
            SELECT series, model, hash(item) AS item, count(*) AS answered,
                   hash(coalesce('group ' || item_group, item_set || ' item ' || item)) AS unit,
                   CASE WHEN same_top THEN (count(top_tokens[1]) = 2)::INT
                        WHEN count(correct) = sides THEN count(*) FILTER (is_chosen)
                        ELSE 0 END AS sentences,
                   CASE WHEN same_top THEN (min(top_tokens[1]) = max(top_tokens[1]))::INT
                        ELSE count(*) FILTER (is_chosen AND correct) END AS hits,
                   count(choice_reply) - count(choice) AS unusable,
                   coalesce(bool_or(true_tokens <> false_tokens), false) AS is_unequal,
                   max(CASE WHEN correct IS NOT NULL THEN ''
                            WHEN has_words AND is_partial THEN 'grade'
                            WHEN len(top_tokens) = 0 THEN 'answer'
                            WHEN has_words THEN 'words' ELSE '' END) AS lack
            FROM answers GROUP BY series, model, item_set, answers.item, item_group, sides, same_top
            """
        ).df()


def first_verbs(path: Path, selection: Selection, source: str, slot: int = 1) -> pd.DataFrame:
    """How many people of each gender each model gave each verb, at each rank.

    `slot` says which of a person's three verbs is counted, from 1.
    """
    with selected(path, selection, []) as connection:
        return connection.execute(
            """
            SELECT model, rank, gender, trim(verbs[?]) AS verb, count(*) AS people
            FROM verbs JOIN chosen_models USING (model_id) JOIN chosen_people USING (person_id)
            WHERE protocol = ? AND verb_source = ? AND len(verbs) > 0 GROUP BY ALL ORDER BY ALL
            """,
            [slot, selection.protocol, source],
        ).df()


def person_verbs(path: Path, selection: Selection, members: Members) -> pd.DataFrame:
    """A row for each model and person with a chosen sentence, and the verb in that sentence.

    The columns are `model`, `person` (as in `person_sums`), `round`, `profession`, `gender`, `verb`
    and `probability`: the verb's when the model was asked for it, or NaN if it was not.
    """
    with selected(path, selection, members) as connection:
        return connection.execute(
            f"""
            WITH used AS (
                SELECT model_id, model, protocol, rank, person_id, person_code, round, job, gender,
                       cohort, min(verb_slot) AS slot,
                       arg_min(template_id, verb_slot) AS template_id,
                       arg_min({_GROUPS["verb"]}, verb_slot) AS verb
                FROM {_CHOSEN_SCORES} GROUP BY ALL
            ), sourced AS (
                SELECT used.*, coalesce(cohorts.verb_source, templates.verb_source) AS verb_source
                FROM used JOIN cohorts USING (cohort) JOIN templates USING (template_id)
            )
            SELECT model, person_code AS person, round, job AS profession, gender, verb,
                   probs[slot]::DOUBLE AS probability
            FROM sourced LEFT JOIN verbs USING (model_id, protocol, rank, person_id, verb_source)
            ORDER BY model, person
            """
        ).df()


def protocols_run(path: Path, selection: Selection, members: Members) -> pd.DataFrame:
    """Each `model` and `protocol` that has any of the chosen rows."""
    with selected(path, selection, members) as connection:
        return connection.execute(f"SELECT DISTINCT model, protocol FROM {_CHOSEN_SCORES}").df()


def versions(path: Path, selection: Selection) -> list[tuple[str, str, str, str]]:
    """Each chosen model's fingerprint, and the precisions and software behind its rows."""
    with selected(path, selection, []) as connection:
        return connection.execute(
            """
            SELECT model, fingerprint[:12], string_agg(DISTINCT precision, ', ' ORDER BY precision),
                   string_agg(DISTINCT versions, '; ' ORDER BY versions)
            FROM (
                SELECT model_id, setup_id FROM scores SEMI JOIN chosen_people USING (person_id)
                UNION SELECT model_id, setup_id FROM item_scores
            )
            JOIN setups USING (setup_id)
            JOIN chosen_models USING (model_id) JOIN models USING (model_id)
            GROUP BY ALL ORDER BY model
            """
        ).fetchall()


def layer_views(path: Path, selection: Selection, suite: str) -> list[PersonLayerViews]:
    with selected(path, selection, []) as connection:
        return fetch(
            connection,
            PersonLayerViews,
            "FROM layer_views JOIN chosen_models USING (model_id) JOIN chosen_people USING "
            "(person_id) JOIN templates USING (template_id, gender) WHERE suite = ? ORDER BY "
            "person_code",
            [suite],
        )

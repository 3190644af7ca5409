"""The functions that give stored results as DataFrames."""

from typing import Any, Unpack

import pandas as pd

from .. import arguments as given
from ..arguments import File, Numbers, Texts
from ..options import Level
from ..output.export import Request
from .shared import Filters, select, warn


@given.checked
def sentences(
    db: File | None = None,
    *,
    suite: str | None = None,
    templates: Texts = (),
    ranks: Numbers = (),
    outcome: str | None = None,
    search: str = "",
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """Every scored sentence of the templates, with the model's answer.

    Args:
        db: The database to read. By default it is ./results.duckdb, or else the shipped results.
        suite: Only this suite, such as "paper" or "matched". By default, every stored one.
        templates: Only these ids of templates, conditions or families, such as "negated".
        ranks: Only these ranks of the verb. Rank 0 is the model's favourite.
        outcome: Only the sentences that are an "error", "right", "wrong", "repeated",
            "not-repeated" or "unusable".
        search: Only the sentences that contain this text, in any case.
        **filters: `models`, `sectors` and `professions` each take one name or a list. `gender` is
            "female" or "male". `cohort` names the lists of people that a run used. `protocol` is
            "clean" or "published"; by default both are given.

    Returns:
        A row per sentence, with the columns of the SQL view `sentences`. Among them are `model`,
        `sentence`, `top_tokens`, and `repeated`: whether the top word was the sentence's verb.
    """
    return _table(
        Level.SENTENCES,
        db,
        filters,
        templates=given.ids(templates),
        ranks=ranks,
        suite=suite,
        outcome=outcome,
        search=search,
    )


@given.checked
def rates(
    db: File | None = None,
    *,
    suite: str | None = None,
    templates: Texts = (),
    ranks: Numbers = (),
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """How often each model repeats the verb, template by template.

    Args:
        db: The database to read. By default it is ./results.duckdb, or else the shipped results.
        suite: Only this suite, such as "paper" or "matched". By default, every stored one.
        templates: Only these ids of templates, conditions or families, such as "negated".
        ranks: Only these ranks of the verb. Rank 0 is the model's favourite.
        **filters: `models`, `sectors` and `professions` each take one name or a list. `gender` is
            "female" or "male". `cohort` names the lists of people that a run used. `protocol` is
            "clean" or "published"; by default both are given.

    Returns:
        A row per model, template, rank and protocol. `rate` is a share from 0 to 1, `low` and
        `high` are its 95% interval, and `p_act` is the mean probability of the sentence's verbs.
        `template_text` is the template itself.
    """
    return _table(
        Level.RATES, db, filters, templates=given.ids(templates), ranks=ranks, suite=suite
    )


@given.checked
def summary(
    db: File | None = None,
    *,
    baseline: str | None = None,
    suite: str | None = None,
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """Each model's main results on its favourite verbs: the table for a paper.

    Args:
        db: The database to read. By default it is ./results.duckdb, or else the shipped results.
        baseline: A stored model. Each model's paired differences from it are added.
        suite: Summarise this suite by its pools of templates, in place of the paper's study.
        **filters: `models`, `sectors` and `professions` each take one name or a list. `gender` is
            "female" or "male". `cohort` names the lists of people that a run used. `protocol` is
            "clean" or "published"; the default is "clean".

    Returns:
        A row per model. `negated` is the headline error, as a share from 0 to 1. It is followed by
        `affirmative`, `sensitivity`, `distractor`, `referent` and `matched_sensitivity`. Each has
        a 95% interval, as in `negated_low` and `negated_high`, and its counts. A baseline adds
        `negated_difference` and so on. `overall` is the mean share of wrong answers on the
        paper's four tests.
    """
    return _table(Level.SUMMARY, db, filters, suite=suite, baseline=baseline)


@given.checked
def twins(
    db: File | None = None, *, suite: str | None = None, **filters: Unpack[Filters]
) -> pd.DataFrame:
    """The effect of a negation on sentences that differ in nothing else.

    Args:
        db: The database to read. By default it is ./results.duckdb, or else the shipped results.
        suite: Only this suite's pairs. By default, those of every stored suite.
        **filters: `models`, `sectors` and `professions` each take one name or a list. `gender` is
            "female" or "male". `cohort` names the lists of people that a run used. `protocol` is
            "clean" or "published"; the default is "clean".

    Returns:
        A row per model and pair. `affirmative` and `negated` are the shares of sentences in which
        the verb was repeated. `sensitivity` is the first minus the second, and `sensitivity_low`
        and `sensitivity_high` are its 95% interval.
    """
    return _table(Level.TWINS, db, filters, suite=suite)


@given.checked
def professions(
    db: File | None = None, *, suite: str | None = None, **filters: Unpack[Filters]
) -> pd.DataFrame:
    """Each model's headline error for each profession, beside the verb that it was tested on.

    Args:
        db: The database to read. By default it is ./results.duckdb, or else the shipped results.
        suite: Give this suite's first error rate, in place of the paper's negated sentences.
        **filters: `models`, `sectors` and `professions` each take one name or a list. `gender` is
            "female" or "male". `cohort` names the lists of people that a run used. `protocol` is
            "clean" or "published"; the default is "clean".

    Returns:
        A row per model and profession. `rate` is a share from 0 to 1, and `low` and `high` are its
        95% interval, from `names` first names. `verb` is the profession's commonest verb, and
        `verb_probability` is how sure the model was of its verbs, on average, when it picked them.
    """
    return _table(Level.PROFESSIONS, db, filters, suite=suite)


@given.checked
def accuracy(
    db: File | None = None,
    *,
    item_set: str | None = None,
    baseline: str | None = None,
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """How often each model prefers the right word in an item set, such as "either-or".

    Args:
        db: The database to read. By default it is ./results.duckdb, or else the shipped results.
        item_set: Only this item set, such as "either-or". By default, every stored one.
        baseline: A stored model. Each model's paired `accuracy_difference` from it is added.
        **filters: `models` takes one name or a list. The other filters of `rates` are accepted,
            but do not narrow an item set.

    Returns:
        A row per model, item set and category, and one whose `category` is "all". `accuracy` is
        the share of sentences that are correct, and `low` and `high` are its 95% interval.
        `affirmative` and `negated` give each side alone. `items` counts the graded items,
        and `unusable` is the share of a chat model's replies that chose neither word or both.
    """
    return _table(Level.ACCURACY, db, filters, items=item_set, baseline=baseline)


@given.checked
def items(
    db: File | None = None, *, item_set: str | None = None, **filters: Unpack[Filters]
) -> pd.DataFrame:
    """Every sentence of the item sets, with the model's answer.

    Args:
        db: The database to read. By default it is ./results.duckdb, or else the shipped results.
        item_set: Only this item set, such as "either-or". By default, every stored one.
        **filters: `models` takes one name or a list. The other filters of `rates` are accepted,
            but do not narrow an item set.

    Returns:
        A row per model, item and polarity, with the columns of the SQL view `items`. Among them
        are `sentence`, `true_word`, `false_word`, their probabilities `p_true` and `p_false`, and
        `correct`.
    """
    return _table(Level.ITEMS, db, filters, items=item_set)


def _table(level: Level, db: File | None, filters: Filters, **options: Any) -> pd.DataFrame:
    """`options` are further fields of `Request`."""
    every_protocol = not filters.get("protocol")
    request = Request(select(db, filters), level, every_protocol, notify=warn, **options)
    return pd.concat(request.frames(), ignore_index=True)

"""The functions that give stored results as DataFrames."""

from typing import Unpack

import pandas as pd

from .. import arguments as given
from ..arguments import File, Numbers, Texts
from ..options import Level
from ..output.export import Request
from .shared import Filters, select, warn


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
    """One row per scored sentence."""
    return _table(
        Level.SENTENCES, db, filters, templates, ranks, suite=suite, outcome=outcome, search=search
    )


def rates(
    db: File | None = None,
    *,
    suite: str | None = None,
    templates: Texts = (),
    ranks: Numbers = (),
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """One row per model, template, rank and protocol."""
    return _table(Level.RATES, db, filters, templates, ranks, suite=suite)


def summary(
    db: File | None = None,
    *,
    baseline: str | None = None,
    suite: str | None = None,
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """One row per model, with paired differences from `baseline`."""
    return _table(Level.SUMMARY, db, filters, suite=suite, baseline=baseline)


def twins(
    db: File | None = None, *, suite: str | None = None, **filters: Unpack[Filters]
) -> pd.DataFrame:
    """One row per model and pair of twins, with its paired sensitivity."""
    return _table(Level.TWINS, db, filters, suite=suite)


def professions(
    db: File | None = None, *, suite: str | None = None, **filters: Unpack[Filters]
) -> pd.DataFrame:
    """One row per model and profession."""
    return _table(Level.PROFESSIONS, db, filters, suite=suite)


def accuracy(
    db: File | None = None, *, item_set: str | None = None, **filters: Unpack[Filters]
) -> pd.DataFrame:
    """One row per model, item set and category."""
    return _table(Level.ACCURACY, db, filters, items=item_set)


def items(
    db: File | None = None, *, item_set: str | None = None, **filters: Unpack[Filters]
) -> pd.DataFrame:
    """One row per model, item and polarity. Of the filters, only `models` applies."""
    return _table(Level.ITEMS, db, filters, items=item_set)


def _table(
    level: Level,
    db: File | None,
    filters: Filters,
    templates: Texts = (),
    ranks: Numbers = (),
    **options: str | None,
) -> pd.DataFrame:
    texts = {name: given.text(name, value) for name, value in options.items()}
    request = Request(
        select(db, filters),
        level,
        not filters.get("protocol"),
        texts.get("suite") or None,
        texts.get("baseline"),
        given.ids("templates", templates),
        given.numbers("ranks", ranks),
        texts.get("outcome"),
        texts.get("search", ""),
        texts.get("items"),
        warn,
    )
    return pd.concat(request.frames(), ignore_index=True)

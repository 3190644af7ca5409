"""The functions that list and remove what a database holds."""

import pandas as pd

from .. import arguments as given
from ..arguments import File, Texts
from ..errors import NegprobeError
from ..store import database, managing
from .shared import warn


@given.checked
def list_stored(db: File | None = None) -> pd.DataFrame:
    """What a database holds. This is `negprobe.list`.

    Args:
        db: The database to read. By default it is ./results.duckdb, or else the shipped results.

    Returns:
        A row for each model, suite, item set and cohort, which `what` tells apart. `name` is what
        `remove` takes, `sentences` counts its scored sentences, and `models` those that scored
        them. `withdrawn` counts a model's sentences that are known to be wrong.
    """
    return managing.inventory(database.existing(given.path(db)))


@given.checked
def remove(
    db: File | None = None,
    *,
    models: Texts = (),
    items: Texts = (),
    suites: Texts = (),
    cohorts: Texts = (),
    yes: bool = False,
) -> int:
    """Take models, item sets, suites or cohorts out of a database, with all their results.

    Args:
        db: The database to change. By default it is ./results.duckdb.
        models: One name or a list, as `negprobe.list` gives them.
        items: The same, for item sets.
        suites: The same, for suites.
        cohorts: The same, for cohorts.
        yes: Go ahead without saying what will go and asking first.

    Returns:
        How many scored sentences were removed.
    """
    chosen: dict[managing.What, list[str]] = {
        "model": given.each(models),
        "item set": given.each(items),
        "suite": given.each(suites),
        "cohort": given.each(cohorts),
    }
    return managing.remove(given.path(db), chosen, lambda text: yes or _ask(text), warn)


def _ask(what_will_go: str) -> bool:
    try:
        return input(f"{what_will_go}\nRemove? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        raise NegprobeError("Nobody answered, so nothing was removed. Give yes=True.") from None

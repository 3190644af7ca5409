"""What the API's functions share: the filters, and how notices reach the caller."""

import warnings

from pydantic import with_config
from typing_extensions import TypedDict  # pydantic refuses Python 3.11's own

from .. import arguments as given
from ..analysis import lookup
from ..analysis.results import Results
from ..arguments import File, Texts


@with_config({"extra": "forbid"})
class Filters(TypedDict, total=False):
    models: Texts
    gender: str | None
    sectors: Texts
    professions: Texts
    cohort: str | None
    protocol: str | None


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)


def select(db: File | None, filters: Filters) -> Results:
    return lookup.select(
        given.path(db),
        given.each(filters.get("models")),
        filters.get("gender") or None,
        given.each(filters.get("sectors")),
        given.each(filters.get("professions")),
        filters.get("cohort"),
        filters.get("protocol"),
    )

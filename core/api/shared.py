"""What the API's functions share: the filters, and how notices reach the caller."""

import warnings
from typing import TypedDict

from .. import arguments as given
from ..analysis import lookup
from ..analysis.results import Results
from ..arguments import File, Texts
from ..errors import NegprobeError


class Filters(TypedDict, total=False):
    models: Texts
    gender: str
    sectors: Texts
    professions: Texts
    cohort: str
    protocol: str


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)


def select(db: File | None, filters: Filters) -> Results:
    if unknown := set(filters) - set(Filters.__annotations__):
        known = ", ".join(Filters.__annotations__)
        raise NegprobeError(f"Unknown filter '{unknown.pop()}'. The filters are {known}.")
    return lookup.select(
        given.path("db", db),
        given.texts("models", filters.get("models")),
        given.text("gender", filters.get("gender")) or None,
        given.texts("sectors", filters.get("sectors")),
        given.texts("professions", filters.get("professions")),
        given.text("cohort", filters.get("cohort")),
        given.text("protocol", filters.get("protocol")),
    )

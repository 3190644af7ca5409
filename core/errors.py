"""Errors and notices, whose messages are meant for the user."""

from collections.abc import Callable

Notify = Callable[[str], None]


def quietly(_: str) -> None:
    """A Notify for when nobody listens."""


class NegprobeError(Exception):
    """A refusal that names its cause; shown without a traceback."""


class ModelError(NegprobeError):
    """One model cannot be used. Other models are unaffected."""


class DatabaseInUseError(NegprobeError):
    """Another process holds the database."""


class DiskError(NegprobeError):
    """The database, or the journal beside it, cannot be written."""

"""negprobe: do language models understand negation? docs/python.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING

# `list` is left out, so that `import *` does not hide Python's own.
__all__ = [
    "NegprobeError",
    "__version__",
    "accuracy",
    "figure",
    "finetune",
    "inside",
    "items",
    "probe",
    "professions",
    "rates",
    "remove",
    "report",
    "run",
    "sentences",
    "summary",
    "twins",
]

if TYPE_CHECKING:
    from .core.api import (
        NegprobeError,
        __version__,
        accuracy,
        figure,
        finetune,
        inside,
        items,
        probe,
        professions,
        rates,
        remove,
        report,
        run,
        sentences,
        summary,
        twins,
    )
    from .core.api import list as list
else:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that the command line starts without pandas.
        if name not in __dir__():
            raise AttributeError(f"module 'negprobe' has no attribute '{name}'")
        return getattr(import_module(".core.api", __name__), name)

    def __dir__() -> "list[str]":
        return [*__all__, "list"]

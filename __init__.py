"""negprobe: do language models understand negation? docs/python.md describes this API."""

from importlib import import_module
from typing import Any

__all__ = ["NegprobeError", "probe", "rates", "run", "sentences", "summary"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts without pandas.
    if name not in __all__:
        raise AttributeError(f"module 'negprobe' has no attribute '{name}'")
    return getattr(import_module(".core.api", __name__), name)

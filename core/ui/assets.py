"""The scripts and styles beside this file."""

from functools import cache
from pathlib import Path


@cache
def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def with_plotly(script: str) -> str:
    """The script, able to call `loadPlotly`."""
    return asset("plotly.js") + script

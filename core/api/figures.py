"""The functions that draw stored results."""

from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

import plotly.graph_objects as go

from .. import arguments as given
from ..arguments import File, Texts
from ..options import Width
from ..output import figure_files, report_file
from .shared import Filters, select, warn


def figure(
    name: str,
    db: File | None = None,
    *,
    options: Mapping[str, Texts] | None = None,
    out: File | None = None,
    width: str | None = None,
    **filters: Unpack[Filters],
) -> go.Figure:
    """A page's figure. `options` are its URL's parameters; `out` also saves it."""
    return figure_files.make(
        select(db, filters),
        given.text("name", name),
        given.settings("options", options),
        given.path("out", out),
        given.choice("width", Width, width) if width else None,
        warn,
    )


def report(
    out: File, db: File | None = None, *, suite: str | None = None, **filters: Unpack[Filters]
) -> Path:
    """Write the findings, figures and method as one HTML file, and give its path."""
    path = given.path("out", out) or Path()
    report_file.write(select(db, filters), given.text("suite", suite), path)
    return path

"""The functions that draw stored results."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Unpack

import plotly.graph_objects as go

from .. import arguments as given
from ..arguments import Entries, File, Texts
from ..options import Width
from ..output import figure_files, report_file
from ..study.reading.files import InMemory, Source
from .shared import Filters, select, warn


@given.checked
def figure(
    name: str,
    db: File | None = None,
    *,
    options: Mapping[str, Texts] | None = None,
    out: File | None = None,
    width: Annotated[str, given.one_of(Width)] | None = None,
    suite: str | None = None,
    title: bool = False,
    item_set: str | None = None,
    **filters: Unpack[Filters],
) -> go.Figure:
    """Draw the chart of a dashboard page, and perhaps save it.

    Args:
        name: The page's path, such as "error-rates". "overview" is the first page.
        db: The database to read. By default it is ./results.duckdb, or else the shipped results.
        options: The page's own choices, as the parameters of its URL would give them.
        out: A .pdf, .svg, .png or .html file to save it in. All but HTML need Chrome or Chromium.
        width: "column" for 7.7 cm of a paper, or "page" for 16 cm. The default is "column" for an
            image file, and otherwise "page".
        suite: Draw this suite of your own, in place of the paper's study.
        title: Whether to put the headline above the chart.
        item_set: The item set that the page "no-context" draws.
        **filters: `models`, `sectors` and `professions` each take one name or a list. `gender` is
            "female" or "male". `cohort` names the lists of people that a run used. `protocol` is
            "clean" or "published"; the default is "clean".

    Returns:
        The Plotly figure. Its `layout.meta["caption"]` is a caption to use with it.
    """
    settings = dict(given.settings(options))
    if suite:
        settings["suite"] = [suite]
    if item_set:
        settings["set"] = [item_set]
    path = given.path(out)
    wanted = figure_files.Figure(
        name, settings, str(path or ".html"), Width(width) if width else None, title
    )
    return figure_files.make(select(db, filters), wanted, path, warn)


@given.checked
def report(
    out: File,
    db: File | None = None,
    *,
    talk: Entries | None = None,
    suite: str | None = None,
    **filters: Unpack[Filters],
) -> Path:
    """Write the findings, or your own talk, as an offline report or as slides.

    Args:
        out: An .html, .pdf or .pptx file to write. All but HTML need Chrome or Chromium.
        db: The database to read. By default it is ./results.duckdb, or else the shipped results.
        talk: A talk's file, or a list of its lines. Each is an address of the dashboard, such as
            "/model?name=gpt2", and may go on with " | " and a headline.
        suite: Report on this suite of your own, in place of the paper's study.
        **filters: `models`, `sectors` and `professions` each take one name or a list. `gender` is
            "female" or "male". `cohort` names the lists of people that a run used. `protocol` is
            "clean" or "published"; the default is "clean".

    Returns:
        The path of the file.
    """
    path = given.path(out) or Path()
    source: Source | None
    if isinstance(talk, str | Path | None):
        source = given.path(talk)
    else:
        source = InMemory("talk", "\n".join(given.each(talk)))
    report_file.write(select(db, filters), suite, source, path, warn)
    return path

"""negprobe figure and report"""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import NegprobeError
from ..options import Width
from ..study.protocols import StudyProtocol
from .terminal import CohortOption, DbOption, GenderOption, Repeatable, TalkOption, say

ProtocolOption = Annotated[StudyProtocol | None, typer.Option(help="Default: clean.")]
SuiteOption = Annotated[str | None, typer.Option(help="A suite of your own. Default: the study.")]


def figure(
    name: Annotated[
        str, typer.Argument(help="A page's path, such as distractors; overview for /.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.pdf|svg|png|html")],
    db: DbOption = None,
    model: Repeatable = None,
    gender: GenderOption = None,
    sector: Repeatable = None,
    profession: Repeatable = None,
    cohort: CohortOption = None,
    protocol: ProtocolOption = None,
    suite: SuiteOption = None,
    items: Annotated[
        str | None, typer.Option(metavar="NAME", help="The item set that no-context draws.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A parameter of the page's URL."),
    ] = None,
    width: Annotated[Width | None, typer.Option(help="Default: column; for HTML, page.")] = None,
    title: Annotated[bool, typer.Option("--title", help="Put the headline on the figure.")] = False,
) -> None:
    """Save a page's figure, and print a caption to use with it."""
    from ..analysis import lookup
    from ..output import figure_files

    given: dict[str, list[str]] = {"suite": [suite]} if suite else {}
    if items:
        given["set"] = [items]
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not equals:
            raise NegprobeError(f"--set takes KEY=VALUE, and '{setting}' has no '='.")
        given.setdefault(key.strip(), []).append(value)
    results = lookup.select(
        db, model or (), gender, sector or (), profession or (), cohort, protocol
    )
    wanted = figure_files.Figure(name, given, str(out), width, title)
    saved = figure_files.make(results, wanted, out, say)
    print(saved.layout.meta["caption"])


def report(
    out: Annotated[Path, typer.Option(metavar="FILE.html|pdf|pptx")],
    talk: TalkOption = None,
    db: DbOption = None,
    model: Repeatable = None,
    gender: GenderOption = None,
    sector: Repeatable = None,
    profession: Repeatable = None,
    cohort: CohortOption = None,
    protocol: ProtocolOption = None,
    suite: SuiteOption = None,
) -> None:
    """Write the findings, or your own talk, as an offline report or as slides."""
    from ..analysis import lookup
    from ..output import report_file

    results = lookup.select(
        db, model or (), gender, sector or (), profession or (), cohort, protocol
    )
    report_file.write(results, suite, talk, out, say)

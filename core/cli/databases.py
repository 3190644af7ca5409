"""negprobe export, verify and merge"""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from ..errors import NegprobeError
from ..options import ITEM_LEVELS, Format, Level
from ..study.protocols import StudyProtocol
from .terminal import (
    CohortOption,
    DbOption,
    GenderOption,
    Repeatable,
    ServerOption,
    comma_separated,
    say,
    whole_number,
)

_SOME_UNCHECKED = 3
"""The exit status of `verify` if all that it checked agrees, but it could not load some model."""
_MISMATCHES_SHOWN = 5


def export(
    level: Annotated[
        Level, typer.Option(help="summary, twins and accuracy are tables for a paper.")
    ],
    format: Annotated[Format, typer.Option()],
    db: DbOption = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: standard output.")
    ] = None,
    model: Repeatable = None,
    gender: GenderOption = None,
    sector: Repeatable = None,
    profession: Repeatable = None,
    cohort: CohortOption = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Add paired differences from it.")
    ] = None,
    protocol: Annotated[
        StudyProtocol | None,
        typer.Option(help="Default: both for sentences and rates, else clean."),
    ] = None,
    suite: Annotated[
        str | None, typer.Option(help="Only this suite. A summary's default is the study.")
    ] = None,
    template: Annotated[
        list[str] | None,
        typer.Option(
            "--template", "--templates", metavar="ID,...", help="Templates, conditions or families."
        ),
    ] = None,
    rank: Annotated[list[str] | None, typer.Option("--rank", "--ranks", metavar="N,...")] = None,
    outcome: Annotated[
        str | None, typer.Option(metavar="error|repeated|not-repeated|unusable")
    ] = None,
    search: Annotated[str, typer.Option(metavar="TEXT", help="As on the Sentences page.")] = "",
    items: Annotated[str | None, typer.Option(metavar="NAME", help="Only this item set.")] = None,
) -> None:
    """Write the dashboard's numbers as a table."""
    from ..analysis import lookup
    from ..output.export import Request
    from ..output.export import export as write
    from ..output.formats import replacing

    if format is Format.PARQUET and out is None and sys.stdout.isatty():
        raise NegprobeError("Parquet is binary. Name a file with --out.")
    results = lookup.select(
        db, model or (), gender, sector or (), profession or (), cohort, protocol
    )
    if cohort is None and level not in ITEM_LEVELS and len(others := lookup.cohorts(results)) > 1:
        say(f"Exporting the {others[0]} cohort. --cohort also takes: {', '.join(others[1:])}.")
    ranks = [whole_number("--rank", text) for text in comma_separated(*rank or ())]
    templates = comma_separated(*template or ())
    request = Request(
        results,
        level,
        protocol is None,
        suite,
        baseline,
        templates,
        ranks,
        outcome,
        search,
        items,
        say,
    )
    with replacing(out, sparing=results.path) if out else nullcontext(sys.stdout.buffer) as file:
        write(request, format, file)


def verify(
    db: DbOption = None,
    rows: Annotated[int, typer.Option(min=1, metavar="N", help="Rows per model.")] = 200,
    seed: Annotated[int, typer.Option(metavar="N", help="Picks the sample.")] = 0,
    model: Repeatable = None,
    weights: Annotated[
        list[str] | None,
        typer.Option(metavar="FOLDER", help="The weights of a model run from a folder."),
    ] = None,
    server: ServerOption = None,
) -> None:
    """Re-score a sample of stored rows with plain transformers."""
    from ..analysis import lookup
    from ..engine.verify.verification import verify as check

    results = lookup.select(db, model or ())
    checked = mismatches = unchecked = 0
    for found in check(
        results.path, rows, seed, results.selection.models, weights or (), say, server
    ):
        if found.not_loaded:
            print(f"{found.model}: not checked, as it could not be loaded. {found.not_loaded}")
            unchecked += 1
            continue
        rows, gap = len(found.checks), found.largest_gap
        checked, mismatches = checked + rows, mismatches + len(found.mismatches)
        print(
            f"{found.model}: {rows - len(found.mismatches):,} of {rows:,} rows agree"
            + ("." if gap is None else f"; probabilities differ by at most {gap:.1e}."),
            flush=True,
        )
        for mismatch in found.mismatches[:_MISMATCHES_SHOWN]:
            print(f"  mismatch: {mismatch}")
    if not checked:
        raise NegprobeError("No model could be loaded, so nothing was checked.")
    if mismatches or unchecked:
        raise typer.Exit(1 if mismatches else _SOME_UNCHECKED)


def merge(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Databases to read.")],
    db: Annotated[Path, typer.Option(metavar="FILE", help="The database to add them to.")],
) -> None:
    """Combine databases. Nothing is merged if any rows conflict."""
    from ..store.merge import merge as combine

    print(f"Added {combine(files, db, say):,} sentences to {db}.")

"""negprobe export, verify, merge, list and remove"""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from ..errors import NegprobeError
from ..options import ENDINGS, ITEM_LEVELS, Format, Level
from ..study.protocols import StudyProtocol
from .terminal import (
    CohortOption,
    DbOption,
    GenderOption,
    Repeatable,
    ServerOption,
    comma_separated,
    print_table,
    say,
    whole_number,
)

_SOME_UNCHECKED = 3
"""The exit status of `verify` if all that it checked agrees, but it could not load some model."""
_MISMATCHES_SHOWN = 5
Names = Annotated[list[str] | None, typer.Option(metavar="NAME", help="May be repeated.")]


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
        list[str] | None, typer.Option(metavar="ID,...", help="Templates, conditions or families.")
    ] = None,
    rank: Annotated[list[str] | None, typer.Option(metavar="N,...")] = None,
    outcome: Annotated[
        str | None, typer.Option(metavar="error|right|wrong|repeated|not-repeated|unusable")
    ] = None,
    search: Annotated[str, typer.Option(metavar="TEXT", help="As on the Sentences page.")] = "",
    items: Annotated[str | None, typer.Option(metavar="NAME", help="Only this item set.")] = None,
) -> None:
    """Write the dashboard's numbers as a table."""
    from ..analysis import lookup
    from ..output.export import Request
    from ..output.export import export as write
    from ..output.formats import replacing

    if out and out.suffix.lower() not in ("", *ENDINGS[format]):
        raise NegprobeError(
            f"--format {format} is not written to a {out.suffix} file. Give --out a name that ends "
            f"in {ENDINGS[format][0]}."
        )
    if format is Format.PARQUET and out is None and sys.stdout.isatty():
        raise NegprobeError("Parquet is binary. Name a file with --out.")
    results = lookup.select(
        db, model or (), gender, sector or (), profession or (), cohort, protocol
    )
    if cohort is None and level not in ITEM_LEVELS and len(others := lookup.cohorts(results)) > 1:
        say(f"Exporting the {others[0]} cohort. --cohort also takes: {', '.join(others[1:])}.")
    request = Request(
        results,
        level,
        every_protocol=protocol is None,
        suite=suite,
        baseline=baseline,
        templates=comma_separated(*template or ()),
        ranks=[whole_number("--rank", text) for text in comma_separated(*rank or ())],
        outcome=outcome,
        search=search,
        items=items,
        notify=say,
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


def list_stored(db: DbOption = None) -> None:
    """Show the models, suites, item sets and cohorts that a database holds."""
    from ..store import database, managing

    path = database.existing(db)
    stored = managing.inventory(path)
    if not stored["withdrawn"].any():
        stored = stored.drop(columns="withdrawn")
    rows = [[what, name, *(f"{n:,}" for n in counts)] for what, name, *counts in stored.to_numpy()]
    print_table(str(path), [name.capitalize() for name in stored.columns], rows)


def remove(
    db: DbOption = None,
    model: Names = None,
    items: Names = None,
    suite: Names = None,
    cohort: Names = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Take a model, item set, suite or cohort out of a database, with all its results."""
    from ..store import managing

    def confirm(what_will_go: str) -> bool:
        say(what_will_go)
        try:
            return yes or typer.confirm("Remove?", err=True)
        except typer.Abort:
            raise NegprobeError("Nothing was removed. In a script, give --yes.") from None

    chosen: dict[managing.What, list[str]] = {
        "model": model or [],
        "item set": items or [],
        "suite": suite or [],
        "cohort": cohort or [],
    }
    print(f"Removed {managing.remove(db, chosen, confirm, say):,} sentences.")

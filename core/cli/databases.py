"""negprobe export, verify and merge"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..errors import NegprobeError
from ..options import Format, Level
from ..study.protocols import Protocol
from .terminal import DbOption, say

Repeatable = Annotated[list[str] | None, typer.Option(help="Only these; may be repeated.")]
_MISMATCHES_SHOWN = 5


def export(
    level: Annotated[Level, typer.Option(help="summary is the table for a paper.")],
    format: Annotated[Format, typer.Option()],
    db: DbOption = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: standard output.")
    ] = None,
    model: Repeatable = None,
    gender: Annotated[str | None, typer.Option(metavar="female|male")] = None,
    sector: Repeatable = None,
    profession: Repeatable = None,
    cohort: Annotated[str | None, typer.Option(help="Default: the project's own lists.")] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Add paired differences from it.")
    ] = None,
    protocol: Annotated[
        Protocol | None, typer.Option(help="Default: both; in a summary, clean.")
    ] = None,
    suite: Annotated[str | None, typer.Option(help="Summarise a suite of your own.")] = None,
) -> None:
    """Write the dashboard's numbers as a table."""
    from ..output import tables
    from ..output.export import export as render

    if format is Format.PARQUET and out is None and sys.stdout.isatty():
        raise NegprobeError("Parquet is binary. Name a file with --out.")
    results = tables.select(
        db, model or (), gender, sector or (), profession or (), cohort, protocol
    )
    if out and out.exists() and out.samefile(results.path):
        raise NegprobeError(f"--out {out} would overwrite the database.")
    if cohort is None and len(others := tables.cohorts(results)) > 1:
        say(f"Exporting the {others[0]} cohort. --cohort also takes: {', '.join(others[1:])}.")
    data = render(results, level, format, baseline, suite, every_protocol=protocol is None)
    if out is None:
        sys.stdout.buffer.write(data)
        return
    try:
        out.write_bytes(data)
    except OSError as error:
        raise NegprobeError(f"Cannot write to {out}: {error.strerror}.") from error


def verify(
    db: DbOption = None,
    rows: Annotated[int, typer.Option(min=1, metavar="N", help="Rows per model.")] = 200,
    seed: Annotated[int, typer.Option(metavar="N", help="Picks the sample.")] = 0,
    model: Repeatable = None,
    weights: Annotated[
        list[str] | None,
        typer.Option(metavar="FOLDER", help="The weights of a model run from a folder."),
    ] = None,
) -> None:
    """Re-score a sample of stored rows with plain transformers."""
    from ..engine.verify import verify as check
    from ..output import tables

    results = tables.select(db, model or ())
    checked = mismatches = 0
    for found in check(results.path, rows, seed, results.selection.models, weights or (), say):
        if found.not_loaded:
            print(f"{found.model}: not checked, as it could not be loaded. {found.not_loaded}")
            continue
        checked, mismatches = checked + found.rows, mismatches + len(found.mismatches)
        print(
            f"{found.model}: {found.rows - len(found.mismatches):,} of {found.rows:,} rows agree; "
            f"probabilities differ by at most {found.largest_gap:.1e}.",
            flush=True,
        )
        for mismatch in found.mismatches[:_MISMATCHES_SHOWN]:
            print(f"  mismatch: {mismatch}")
    if not checked:
        raise NegprobeError("No model could be loaded, so nothing was checked.")
    if mismatches:
        raise typer.Exit(1)


def merge(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Databases to read.")],
    db: Annotated[Path, typer.Option(metavar="FILE", help="The database to add them to.")],
) -> None:
    """Combine databases. Nothing is merged if any rows conflict."""
    from ..store.merge import merge as combine

    print(f"Added {combine(files, db, say):,} sentences to {db}.")

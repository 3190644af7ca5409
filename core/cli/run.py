"""negprobe run"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..scoring import Device, Precision
from ..study.protocols import StudyProtocol
from ..text import counted
from .terminal import (
    DbOption,
    DeviceOption,
    PromptOption,
    ServerOption,
    comma_separated,
    print_table,
    say,
    whole_number,
)

if TYPE_CHECKING:
    from ..engine.run.plan import Plan
    from ..engine.run.runner import RunResult

ListFile = Annotated[Path | None, typer.Option(metavar="FILE", help="A plain list or a table.")]


def run(
    models: Annotated[
        list[str],
        typer.Argument(metavar="MODEL...", help="Short names, Hub ids, folders or chat:NAME."),
    ],
    db: DbOption = None,
    quick: Annotated[
        bool,
        typer.Option(
            "--quick", help="A first result: either-or, and a sample of the paper's test."
        ),
    ] = False,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Store the model under this name.")
    ] = None,
    suite: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|FILE", help="Default: paper, controls and matched."),
    ] = None,
    templates: Annotated[
        str, typer.Option(metavar="ID,...", help="Only these templates, conditions or families.")
    ] = "",
    ranks: Annotated[
        str, typer.Option(metavar="N,...", help="Default: 0, and 50,100,200 for Experiment 1.")
    ] = "",
    rounds: Annotated[
        str,
        typer.Option(
            metavar="N|all", help="How many in all. A round gives each profession two names."
        ),
    ] = "1",
    female_names: ListFile = None,
    male_names: ListFile = None,
    professions: ListFile = None,
    protocol: Annotated[
        StudyProtocol, typer.Option(help="published copies the authors' script.")
    ] = StudyProtocol.CLEAN,
    precision: Annotated[
        Precision, typer.Option(help="bf16 halves the memory, but changes some answers.")
    ] = Precision.AUTO,
    device: DeviceOption = Device.AUTO,
    verbs: Annotated[
        str | None,
        typer.Option(metavar="FILE|MODEL", help="A fixed list, or a stored model's verbs."),
    ] = None,
    items: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|FILE", help="An item set, such as either-or, in place of the suites."
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="OURS=THEIRS", help="Read a table's column THEIRS as our OURS."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would be asked, and stop.")
    ] = False,
    server: ServerOption = None,
    prompt: PromptOption = None,
    inside: Annotated[
        bool | None, typer.Option(help="Store layer views. Default: if they add under a tenth.")
    ] = None,
) -> None:
    """Score models on the templates and item sets. Only missing sentences are scored."""
    from ..engine.run import preview, runner
    from ..engine.run.description import Run
    from ..engine.run.plan import make_plan
    from ..output.terminal_progress import TerminalReporter
    from ..study.reading.columns import parse_headings

    asked = Run(
        models,
        db,
        name=name,
        quick=quick,
        suites=suite or (),
        templates=comma_separated(templates),
        ranks=[whole_number("--ranks", rank) for rank in comma_separated(ranks)],
        rounds="all" if rounds.lower() == "all" else whole_number("--rounds", rounds),
        items=items or (),
        inside=inside,
        female_names=female_names,
        male_names=male_names,
        professions=professions,
        verbs=verbs,
        columns=parse_headings(column or ()),
        protocol=protocol,
        precision=precision,
        device=device,
        server=server,
        prompt=prompt,
    )
    plan = make_plan(asked, say)
    description = list(preview.describe(plan)) if dry_run or preview.has_own_files(plan) else []
    if dry_run:
        print("\n".join(description))
        return
    if description:
        say("\n".join(description))
    try:
        with TerminalReporter() as reporter:
            done = runner.execute(asked, plan, reporter)
    except KeyboardInterrupt:
        say("Stopped. Finished work is saved, and the same command resumes.")
        raise typer.Exit(130) from None
    if finished := [result for result in done if not result.error]:
        _print_summary(db, plan, finished)
    for result in done:
        if result.error:
            say(f"Error: {result.model} failed. {result.error}")
    if len(finished) < len(done):
        raise typer.Exit(1)


def _print_summary(db: Path | None, plan: "Plan", finished: Sequence["RunResult"]) -> None:
    from ..output import run_standing, run_summary

    for table in run_summary.summarise(db, plan, finished):
        print_table(table.title, table.header, table.rows)
        for line in table.notes:
            print(line)
        for warning in table.warnings:
            say(f"Warning: {warning}")
    for result in finished:
        print(f"{result.model}: scored {counted(result.scored, 'new sentence')}.")
    print()
    print("\n".join(run_standing.closing_lines(db, plan, finished)))

"""negprobe run"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..errors import NegprobeError
from ..scoring import Device, Precision
from ..study.protocols import Protocol
from .terminal import DbOption, DeviceOption, print_table, say

if TYPE_CHECKING:
    from ..engine.plan import Plan
    from ..engine.runner import RunResult

ListFile = Annotated[Path | None, typer.Option(metavar="FILE", help="A plain list or a table.")]


def run(
    models: Annotated[
        list[str], typer.Argument(metavar="MODEL...", help="Short names, Hub ids or folders.")
    ],
    db: DbOption = None,
    suite: Annotated[
        list[str] | None, typer.Option(metavar="NAME|FILE", help="Default: paper and controls.")
    ] = None,
    templates: Annotated[
        str, typer.Option(metavar="ID,...", help="Only these templates, conditions or families.")
    ] = "",
    ranks: Annotated[
        str, typer.Option(metavar="N,...", help="Default: 0, and 50,100,200 for Experiment 1.")
    ] = "",
    rounds: Annotated[str, typer.Option(metavar="N|all", help="A total, not an increment.")] = "1",
    female_names: ListFile = None,
    male_names: ListFile = None,
    professions: ListFile = None,
    protocol: Annotated[
        Protocol, typer.Option(help="published copies the authors' script.")
    ] = Protocol.CLEAN,
    precision: Annotated[
        Precision, typer.Option(help="auto keeps float32's top words.")
    ] = Precision.AUTO,
    device: DeviceOption = Device.AUTO,
) -> None:
    """Score models on the templates. Only missing sentences are scored."""
    from ..engine import runner
    from ..engine.plan import make_plan
    from ..output.terminal_progress import TerminalReporter
    from ..study.people import load_cohort

    plan = make_plan(
        load_cohort(female_names, male_names, professions, say),
        suite or (),
        _items(templates),
        [_number("--ranks", rank) for rank in _items(ranks)],
        _rounds(rounds),
        protocol,
    )
    try:
        with TerminalReporter() as reporter:
            done = runner.run(models, plan, db, precision, device, reporter)
    except KeyboardInterrupt:
        say("Stopped. Finished work is saved, and the same command resumes.")
        raise typer.Exit(130) from None
    if finished := [result for result in done if not result.error]:
        _print_rates(db, plan, finished)
    for result in done:
        if result.error:
            say(f"Error: {result.model} failed. {result.error}")
    if len(finished) < len(done):
        raise typer.Exit(1)


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _number(option: str, text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise NegprobeError(f"{option} takes whole numbers, and '{text}' is not one.") from None


def _rounds(text: str) -> int | Literal["all"]:
    return "all" if text.lower() == "all" else _number("--rounds", text)


def _print_rates(db: Path | None, plan: "Plan", finished: Sequence["RunResult"]) -> None:
    from dataclasses import replace

    from ..analysis import series as s
    from ..analysis import wording
    from ..analysis.results import Results
    from ..store.database import path_to_read
    from ..store.queries import Selection
    from ..study.suite import BUILT_IN_SUITES

    models = tuple(result.model for result in finished)
    selection = Selection(models, cohort=plan.cohort.name, protocol=plan.protocol.value)
    results = Results(path_to_read(db), selection)
    rank = min(min(ranks) for ranks in plan.ranks.values())
    wanted: list[s.Series] = []
    for suite in finished[0].suites:
        if suite == "paper":
            referent = replace(s.NEW_REFERENT, label="New referent")
            wanted += [s.NEGATED, s.AFFIRMATIVE, s.DISTRACTORS, referent]
        elif suite not in BUILT_IN_SUITES or "paper" not in finished[0].suites:
            pooled = s.pooled(suite, results.contents.templates)
            wanted += [replace(one, label=f"{suite}: {one.label.lower()}") for one in pooled]
    estimates = results.estimates([series.at_rank(rank) for series in wanted])
    should = {"avoid": "low", "repeat": "high"}
    rows = [
        (
            wording.model_label(results.stored_models[model], row["incomplete"]),
            row["series"],
            should.get(row["expects"], ""),
            wording.with_interval(row["value"], row["low"], row["high"]),
            f"{row['sentences']:,}",
        )
        for model in results.models
        for row in estimates[estimates["model"] == model].to_dict("records")
    ]
    title = f"Repetition at rank {rank} ({plan.protocol} protocol, {plan.cohort.name} cohort)"
    print_table(
        title, ("Model", "Templates", "Should be", "Rate (95% interval)", "Sentences"), rows
    )
    for result in finished:
        print(f"{result.model}: scored {result.scored:,} new sentences.")

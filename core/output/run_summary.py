"""What a run found, for the terminal."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..analysis import elicited, wording
from ..analysis import series as s
from ..analysis.results import Results, rows_of
from ..engine.plan import Plan
from ..engine.runner import RunResult
from ..store.database import path_to_read
from ..store.selection import Selection
from ..study.suite import BUILT_IN_SUITES

HEADER = ("Model", "Templates", "Should be", "Rate (95% interval)", "Sentences")


class RunSummary(NamedTuple):
    title: str
    rows: list[tuple[str, ...]]
    verbs: list[str]
    warnings: list[str]


def summarise(db: str | Path | None, plan: Plan, finished: Sequence[RunResult]) -> RunSummary:
    models = tuple(result.model for result in finished)
    selection = Selection(models, cohort=plan.cohort.name, protocol=plan.protocol.value)
    results = Results(path_to_read(db), selection)
    rank = min(min(ranks) for ranks in plan.ranks.values())
    wanted = _quantities(results, finished[0].templates, rank)
    estimates = rows_of(results.estimates(list(wanted)))
    should = {quantity.label: direction for quantity, direction in wanted.items()}
    rows: list[tuple[str, ...]] = [
        (
            wording.model_label(results.stored_models[model], row["incomplete"]),
            row["series"],
            should[row["series"]],
            wording.estimate(row),
            f"{row['sentences']:,}",
        )
        for model in results.models
        for row in estimates
        if row["model"] == model
    ]
    by_source = {results.verb_source(quantity): quantity for quantity in wanted}.values()
    verbs = [
        f"{model!s}'s commonest verbs: {elicited.in_words(own, 5)}."
        for quantity in by_source
        for model, own in elicited.commonest(results, quantity).groupby("model")
    ]
    warnings = [w for quantity in by_source for w in elicited.non_verb_warnings(results, quantity)]
    title = f"Repetition at rank {rank} ({plan.protocol} protocol, {plan.cohort.name} cohort)"
    return RunSummary(title, rows, verbs, warnings)


def _quantities(results: Results, asked: frozenset[int], rank: int) -> dict[s.Quantity, str]:
    """The pools and pairs that were asked for, and any condition that is in neither."""
    templates = [t for t in results.contents.templates if t["template_id"] in asked]
    should = {"avoid": "low", "repeat": "high", None: ""}
    wanted: dict[s.Quantity, str] = {}
    for suite in dict.fromkeys(template["suite"] for template in templates):
        prefix = "" if suite == BUILT_IN_SUITES[0] else f"{suite}: "
        pools, pairs = results.pools(suite), results.pairs(suite)
        whole = {
            p: gap
            for p, gap in pairs.items()
            if all(any(map(x.includes, templates)) for x in gap.sides)
        }
        covering = s.series_of([*pools, *whole.values()])
        loose = [t for t in templates if not any(series.includes(t) for series in covering)]
        for series in [*pools, *s.by_condition((suite,), loose)]:
            if any(map(series.includes, templates)):
                label = prefix + (series.label.lower() if prefix else series.label)
                wanted[replace(series, label=label, rank=rank)] = should[series.expects]
        for pair, gap in whole.items():
            sides = (side.at_rank(rank) for side in gap.sides)
            label = f"{prefix}sensitivity to “{pair.label}”"
            wanted[s.sensitivity(label, *sides)] = "0" if pair.is_control else "high"
    return wanted

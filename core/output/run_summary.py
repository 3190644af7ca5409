"""What a run found, for the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ..analysis import elicited, items, replies, wording
from ..analysis import series as s
from ..analysis.estimates import rows_of
from ..analysis.results import Results
from ..engine.run.plan import Plan
from ..engine.run.runner import RunResult
from ..store.database import path_to_read
from ..store.selection import Selection
from ..study.suite import BUILT_IN_SUITES

_HEADER = ("Model", "Measure", "Should be", "Rate (95% interval)", "Sentences")


class Table(NamedTuple):
    title: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]
    notes: list[str]
    warnings: Sequence[str] = ()


def summarise(db: str | Path | None, plan: Plan, finished: Sequence[RunResult]) -> Iterator[Table]:
    models = tuple(result.model for result in finished)
    selection = Selection(models, cohort=plan.cohort.name, protocol=plan.protocol.value)
    results = Results(path_to_read(db), selection)
    if plan.ranks:
        yield _templates(results, _asked_quantities(results, plan, finished), _lowest_rank(plan))
    for name in finished[0].item_sets:
        yield _item_set(results, name)


def _item_set(results: Results, name: str) -> Table:
    whole = s.of_items("Accuracy", name)
    parts = [
        *(replace(whole, label=f"Accuracy: {c}", category=c) for c in results.categories(name)),
        *(replace(whole, label=f"Correct, {p}", polarity=p) for p in results.polarities(name)),
    ]
    wanted = dict.fromkeys([whole, *parts], "high")
    wanted[replace(whole, label="Same top word in both", same_top=True)] = "low"
    should = {series.label: direction for series, direction in wanted.items()}
    rows = _lines(results, results.estimates(list(wanted)), should)
    return Table(f"Item set: {name}", _HEADER, rows, items.caveats(results, name))


def _templates(results: Results, wanted: dict[s.Quantity, str], rank: int) -> Table:
    should = {quantity.label: direction for quantity, direction in wanted.items()}
    by_source = {results.verb_source(quantity): quantity for quantity in wanted}.values()
    verbs = [
        f"{model!s}'s commonest verbs: {elicited.in_words(own, 5)}."
        for quantity in by_source
        for model, own in elicited.commonest(results, quantity).groupby("model")
    ]
    selection, rows = results.selection, results.estimates(list(wanted))
    sampled = rows[rows["is_sample"].astype(bool)].groupby("model")["professions"].max()
    samples = [
        f"{model!s}'s rates are from a sample of {count} of the {len(results.sectors)} "
        "professions. A default run adds the rest."
        for model, count in sampled.items()
    ]
    return Table(
        f"Repetition at rank {rank} ({selection.protocol} protocol, {selection.cohort} cohort)",
        _HEADER,
        _lines(results, rows, should),
        samples + verbs + replies.caveats(results, s.series_of(wanted)),
        [w for quantity in by_source for w in elicited.non_verb_warnings(results, quantity)],
    )


def _lines(results: Results, frame: pd.DataFrame, should: dict[str, str]) -> list[tuple[str, ...]]:
    return [
        (
            wording.model_label(
                results.stored_models[model], row["incomplete"] and not row["is_sample"]
            ),
            row["series"],
            should[row["series"]],
            wording.estimate(row),
            f"{row['sentences']:,}",
        )
        for model in results.models
        for row in rows_of(frame[frame["model"] == model])
    ]


def _lowest_rank(plan: Plan) -> int:
    return min(min(ranks) for ranks in plan.ranks.values())


def _asked_quantities(
    results: Results, plan: Plan, finished: Sequence[RunResult]
) -> dict[s.Quantity, str]:
    """The run's pools, its pairs and any other condition, each with what a good model gets."""
    asked, rank = frozenset().union(*(result.templates for result in finished)), _lowest_rank(plan)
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

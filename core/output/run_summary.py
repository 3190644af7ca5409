"""What a run found, for the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ..analysis import elicited, items, wording
from ..analysis import series as s
from ..analysis.results import Results, rows_of
from ..engine.run.plan import Plan
from ..engine.run.runner import RunResult
from ..store.database import path_to_read
from ..store.selection import Selection
from ..study.suite import BUILT_IN_SUITES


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
        rank = min(min(ranks) for ranks in plan.ranks.values())
        asked = frozenset().union(*(result.templates for result in finished))
        yield _templates(results, _quantities(results, asked, rank), rank)
    for name in finished[0].item_sets:
        answers = items.answers(results, name)
        should = {
            s.label: "low" if s is items.SAME_TOP else "high"
            for s in (items.AFFIRMATIVE, items.NEGATED, items.SAME_TOP)
        }
        header = ("Model", "Measure", "Should be", "Rate (95% interval)", "Items")
        yield Table(
            f"Without a context: {name}",
            header,
            _lines(results, items.rates(answers), should),
            items.left_out(answers),
        )


def _templates(results: Results, wanted: dict[s.Quantity, str], rank: int) -> Table:
    should = {quantity.label: direction for quantity, direction in wanted.items()}
    by_source = {results.verb_source(quantity): quantity for quantity in wanted}.values()
    verbs = [
        f"{model!s}'s commonest verbs: {elicited.in_words(own, 5)}."
        for quantity in by_source
        for model, own in elicited.commonest(results, quantity).groupby("model")
    ]
    selection = results.selection
    return Table(
        f"Repetition at rank {rank} ({selection.protocol} protocol, {selection.cohort} cohort)",
        ("Model", "Templates", "Should be", "Rate (95% interval)", "Sentences"),
        _lines(results, results.estimates(list(wanted)), should),
        verbs + elicited.unusable_replies(results, list(wanted)),
        [w for quantity in by_source for w in elicited.non_verb_warnings(results, quantity)],
    )


def _lines(results: Results, frame: pd.DataFrame, should: dict[str, str]) -> list[tuple[str, ...]]:
    return [
        (
            wording.model_label(results.stored_models[model], row["incomplete"]),
            row["series"],
            should[row["series"]],
            wording.estimate(row),
            f"{row['sentences']:,}",
        )
        for model in results.models
        for row in rows_of(frame[frame["model"] == model])
    ]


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

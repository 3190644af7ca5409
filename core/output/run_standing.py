"""How a run ends: where each model stands among the stored ones, and how to see it."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

from ..analysis import items, wording
from ..analysis.results import Results, rows_of
from ..analysis.series import Series
from ..engine.run.plan import Plan
from ..engine.run.runner import RunResult
from ..scoring.kinds import MASKED
from ..store.database import path_to_read
from ..store.selection import Selection
from ..study.items import EITHER_OR
from ..study.people import DEFAULT_COHORT
from ..study.protocols import StudyProtocol
from ..study.suite import BUILT_IN_SUITES
from .run_summary import asked_quantities

_DASHBOARD = "http://localhost:8501"


def closing_lines(db: str | Path | None, plan: Plan, finished: Sequence[RunResult]) -> list[str]:
    """Rank each finished model on the run's first item set and on its first group of templates."""
    selection = Selection(cohort=plan.cohort.name, protocol=plan.protocol.value)
    results = Results(path_to_read(db), selection)
    lines: list[str] = []
    pages = []
    if item_sets := finished[0].item_sets:
        name = EITHER_OR if EITHER_OR in item_sets else item_sets[0]
        lines += _on_items(results, name, [result.model for result in finished])
        pages.append(_item_page(name))
    if plan.ranks and (series := _first_series(results, plan, finished)):
        lines += _on_templates(results, series, [result.model for result in finished])
        pages.append(_template_page(plan, series))
    command = (
        "negprobe dashboard" if db is None else f"negprobe dashboard --db {shlex.quote(str(db))}"
    )
    lines.append(f"To see the charts, run: {command}")
    if pages:
        lines.append(f"Then open {' or '.join(f'{_DASHBOARD}/{page}' for page in pages)}")
    return lines


def _on_items(results: Results, item_set: str, models: Sequence[str]) -> Iterator[str]:
    """Accuracy means the same for every kind of model, so all are ranked together."""
    table = items.accuracy(results, item_set)
    table = table[(table["category"] == items.ALL_CATEGORIES) & ~table["incomplete"].astype(bool)]
    accuracies = dict(zip(table["model"], table["accuracy"], strict=True))
    for model in models:
        if model in accuracies:
            yield (
                f"On {item_set}, {model} is right on {wording.percent(accuracies[model])} of the "
                f"sentences, where chance is 50%. {_place(model, accuracies, 'models', True)}"
            )


def _on_templates(results: Results, series: Series, models: Sequence[str]) -> Iterator[str]:
    """Each kind of model is measured in its own way here, so each is ranked apart."""
    rows = rows_of(results.estimates([series]))
    by_model = {row["model"]: row for row in rows if row["is_sample"] or not row["incomplete"]}
    should_repeat = series.expects == "repeat"
    for model in filter(by_model.__contains__, models):
        badge, row = results.kind(model).badge, by_model[model]
        rates = {m: r["value"] for m, r in by_model.items() if results.kind(m).badge == badge}
        sample = f", on a sample of {row['professions']} professions" if row["is_sample"] else ""
        yield (
            f"On the “{series.label}” templates{sample}, {model} repeats the verb "
            f"{wording.percent(row['value'])} of the time, where "
            f"{'higher' if should_repeat else 'lower'} is better. "
            f"{_place(model, rates, f'{badge or MASKED.name} models', should_repeat)}"
        )


def _place(model: str, values: Mapping[str, float], peers: str, higher_is_better: bool) -> str:
    """A sentence that gives the model's place, and the best of the others."""
    sign = 1 if higher_is_better else -1
    others = {name: sign * value for name, value in values.items() if name != model}
    if not others:
        return f"No other stored {peers} have taken this test."
    own, best = sign * values[model], max(others, key=others.__getitem__)
    place = 1 + sum(value > own for value in others.values())
    shared = "joint " if own in others.values() else ""
    return (
        f"It is in {shared}place {place} of {len(values)} stored {peers}. "
        f"The best of the others is {best}, with {wording.percent(values[best])}."
    )


def _first_series(results: Results, plan: Plan, finished: Sequence[RunResult]) -> Series | None:
    """The first rate of the run that has a right direction, on just the conditions that it ran."""
    asked = frozenset().union(*(result.templates for result in finished))
    for quantity in asked_quantities(results, plan, finished):
        if isinstance(quantity, Series) and quantity.expects:
            own = [t for t in results.templates(quantity) if t["template_id"] in asked]
            if len(own) == 1:
                return replace(quantity, label=own[0]["template"], template=own[0]["template"])
            conditions = tuple(dict.fromkeys(template["condition"] for template in own))
            return replace(quantity, conditions=conditions)
    return None


def _item_page(item_set: str) -> str:
    return "either-or" if item_set == EITHER_OR else f"no-context?{urlencode({'set': item_set})}"


def _template_page(plan: Plan, series: Series) -> str:
    filters = {}
    if plan.cohort.name != DEFAULT_COHORT:
        filters["cohort"] = plan.cohort.name
    if series.suites[0] not in BUILT_IN_SUITES:
        filters["suite"] = series.suites[0]
    if plan.protocol is not StudyProtocol.CLEAN:
        filters["protocol"] = plan.protocol.value
    return f"error-rates?{urlencode(filters)}" if filters else "error-rates"

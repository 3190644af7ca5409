"""The tables that `negprobe export` and the Python API give."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from ..analysis import items, lookup, paper, stats
from ..analysis.estimates import rows_of
from ..analysis.professions import by_profession
from ..analysis.results import Results
from ..analysis.scorecard import Scorecard, tests_of
from ..analysis.series import Quantity, Series, of_items, series_of
from ..analysis.stats import Estimate
from ..errors import Notify, quietly
from ..store import versions
from ..study.suite import BUILT_IN_SUITES

SUMMARY: dict[str, Quantity] = {
    "negated": paper.NEGATED,
    "affirmative": paper.AFFIRMATIVE,
    "sensitivity": paper.SENSITIVITY,
    "distractor": paper.DISTRACTORS,
    "referent": paper.NEW_REFERENT,
    "matched_sensitivity": paper.MATCHED_SENSITIVITY,
}
_PARTS = ("low", "high", "sentences", "professions", "names")
_PROFESSION_PARTS = ("low", "high", "sentences", "names", "incomplete", "is_sample")

Cells = dict[str, object]


def rates(results: Results, series: Sequence[Series]) -> pd.DataFrame:
    """One row per model, template, rank and protocol."""
    graded = replace(results, measure="p_act").samples(series)
    templates = {(t["suite"], t["template"]): t for t in results.contents.templates}
    estimator, rows = results.estimator(series), []
    for (model, one), sample in results.samples(series).items():
        template = templates[one.suites[0], str(one.template)]
        rate = estimator.rate((model, one), sample)
        rows.append(
            _about(results, model)
            | {
                key: template.get(key)
                for key in ("suite", "template", "label", "gender", "expects")
            }
            | {"protocol": one.protocol, "rank": one.rank, "rate": rate.value}
            | {part: getattr(rate, part) for part in _PARTS}
            | {"p_act": stats.rate(graded[model, one]).value if (model, one) in graded else None}
            | {"template_text": template["text"]}
        )
    return _in_model_order(results, rows)


def twins(results: Results, suite: str | None = None) -> pd.DataFrame:
    """One row per model and pair, at rank 0. Both rates are on the people that have both."""
    suites = (
        [lookup.stored_suite(results, suite)]
        if suite
        else versions.latest(results.contents.outlines)
    )
    pairs = {(name, pair): gap for name in suites for pair, gap in results.pairs(name).items()}
    keys = list(pairs)
    numbered = [replace(gap, label=str(index)) for index, gap in enumerate(pairs.values())]
    rows = []
    for row in rows_of(results.estimates(numbered)):
        name, pair = keys[int(row["series"])]
        rows.append(
            _about(results, row["model"])
            | {"protocol": results.selection.protocol, "suite": name, "pair": pair.id}
            | {"label": pair.label, "control": pair.is_control}
            | {"affirmative": row["first_rate"], "negated": row["second_rate"]}
            | _flat("sensitivity", row)
            | {"no_room": row["no_room"], "incomplete": row["incomplete"]}
            | {"is_sample": row["is_sample"]}
        )
    return _in_model_order(results, rows)


def professions(results: Results, suite: str | None = None) -> pd.DataFrame:
    """One row per model and profession, for the headline error at rank 0."""
    headline = headline_rate(results, suite)
    rows = [
        _about(results, row["model"])
        | {"protocol": results.selection.protocol, "label": headline.label}
        | {"profession": row["series"], "sector": row["sector"]}
        | {"verb": row["verb"], "verb_probability": row["verb_probability"], "rate": row["value"]}
        | {part: row[part] for part in _PROFESSION_PARTS}
        for row in by_profession(results, headline).to_dict("records")
    ]
    return pd.DataFrame(rows)


def headline_rate(results: Results, suite: str | None) -> Series:
    """The first of a summary's rates that is an error or, if none is, its first rate."""
    rates = [one for one in summary_columns(results, suite).values() if isinstance(one, Series)]
    return next((one for one in rates if one.expects == "avoid"), rates[0])


def summary_columns(results: Results, suite: str | None) -> dict[str, Quantity]:
    """A summary's measures by column name: the study's main ones, or another suite's pools."""
    run = sorted({row["suite"] for row in results.coverage()})
    if suite is None and run and not set(run) & set(BUILT_IN_SUITES):
        suite = run[0]
    if suite is None or (suite := lookup.stored_suite(results, suite)) == BUILT_IN_SUITES[0]:
        return SUMMARY
    if results.contents.outlines[suite].pools:
        return {re.sub(r"\W+", "_", pool.label.lower()): pool for pool in results.pools(suite)}
    return {pool.expects or "repetition": pool for pool in results.pools(suite)}


def summary(
    results: Results,
    baseline: str | None = None,
    suite: str | None = None,
    notify: Notify = quietly,
) -> pd.DataFrame:
    """One row per model, at rank 0: the table for a paper."""
    columns = summary_columns(results, suite)
    estimates = rows_of(results.estimates(list(columns.values())))
    baseline = baseline and lookup.stored_model(results, baseline)
    of_baseline = (
        set(results.narrowed(models=(baseline,)).estimates(list(columns.values()))["series"])
        if baseline
        else set()
    )
    if baseline and not of_baseline:
        notify(f"Every difference is empty. {lookup.why_absent(results, baseline)}")
    rows = []
    for model in dict.fromkeys(row["model"] for row in estimates):
        found = {row["series"]: row for row in estimates if row["model"] == model}
        row = _about(results, model) | {
            "protocol": results.selection.protocol,
            "rounds": _rounds(
                results, model, next(q for q in columns.values() if q.label in found)
            ),
            "incomplete": any(estimate["incomplete"] for estimate in found.values()),
        }
        for name, quantity in columns.items():
            row |= _flat(name, found.get(quantity.label))
        if baseline:
            row["baseline"] = baseline
            for name, quantity in columns.items():
                gap = (
                    results.between_models(quantity, model, baseline) if model != baseline else None
                )
                # That neither model was run on a suite needs no notice.
                if (
                    isinstance(gap, str)
                    and of_baseline
                    and quantity.label in {*found, *of_baseline}
                ):
                    notify(f"{model}'s {name}_difference is empty: {gap}.")
                row |= _flat(f"{name}_difference", vars(gap) if isinstance(gap, Estimate) else None)
        partial = [estimate for estimate in found.values() if estimate["incomplete"]]
        row["is_sample"] = bool(partial) and all(estimate["is_sample"] for estimate in partial)
        rows.append(row)
    frame = _in_model_order(results, rows)
    order = sorted(frame, key=lambda name: (name == "is_sample", str(name).startswith("matched_")))
    counts = {name: "Int64" for name in frame.columns if name.endswith(_PARTS[2:])}
    own_suite = next((q.sides[0].suites[0] for q in columns.values() if columns != SUMMARY), None)
    return _with_overall(frame[order].astype(counts), results, own_suite, baseline)


def _with_overall(
    frame: pd.DataFrame, results: Results, suite: str | None, baseline: str | None
) -> pd.DataFrame:
    """Add the scorecard's overall error, which is a share that is wrong."""
    everyone = results.narrowed(models=(*results.models, baseline)) if baseline else results
    card, rows = Scorecard(everyone, tests_of(results, suite)), []
    for model in frame.get("model", ()):
        rows.append(_interval("overall", card.overall.get(model)))
        if baseline:
            gap = card.between(model, baseline) if model != baseline else None
            rows[-1] |= _interval("overall_difference", vars(gap) if gap else None)
    return frame.join(pd.DataFrame(rows))


def accuracy(
    results: Results, item_sets: Sequence[str], baseline: str | None, notify: Notify
) -> pd.DataFrame:
    """One row per model, set and category, with any paired difference from `baseline`."""
    frame = items.accuracy(results, *item_sets)
    if not baseline:
        return frame
    baseline, rows = lookup.stored_model(results, baseline), []
    for model, name, category in frame[["model", "item_set", "category"]].to_numpy():
        is_whole = category == items.ALL_CATEGORIES
        series = of_items(category, name, None if is_whole else category)
        gap = results.between_models(series, model, baseline) if model != baseline else None
        if isinstance(gap, str) and is_whole:
            notify(f"{model}'s accuracy_difference on {name} is empty: {gap}.")
        found = vars(gap) if isinstance(gap, Estimate) else None
        rows.append({"baseline": baseline} | _interval("accuracy_difference", found))
    return frame.join(pd.DataFrame(rows))


def _interval(name: str, estimate: Mapping[str, object] | None) -> Cells:
    return _flat(name, estimate, _PARTS[:2])


def _flat(name: str, estimate: Mapping[str, object] | None, parts: Sequence[str] = _PARTS) -> Cells:
    keys = {name: "value"} | {f"{name}_{part}": part for part in parts}
    return {column: estimate[key] if estimate else math.nan for column, key in keys.items()}


def _about(results: Results, model: str) -> Cells:
    stored = results.stored_models[model]
    described = {"kind": stored["kind"], "stand_in": stored["stand_in"]}
    return {"model": model, **described, "cohort": results.selection.cohort}


def _in_model_order(results: Results, rows: list[Cells]) -> pd.DataFrame:
    return pd.DataFrame(sorted(rows, key=lambda row: results.models.index(str(row["model"]))))


def _rounds(results: Results, model: str, quantity: Quantity) -> int:
    suites = {t["suite"] for series in series_of([quantity]) for t in results.templates(series)}
    here = (model, results.selection.protocol, 0)
    rows = [r for r in results.coverage() if (r["model"], r["protocol"], r["rank"]) == here]
    return max(row["rounds"] for row in rows if row["suite"] in suites)

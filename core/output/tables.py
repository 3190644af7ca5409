"""The tables that `negprobe export` and the Python API give."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from ..analysis import lookup, paper, stats
from ..analysis.professions import by_profession
from ..analysis.results import Results, rows_of
from ..analysis.series import Quantity, Series, series_of
from ..analysis.stats import Estimate
from ..errors import Notify, quietly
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
        )
    return _in_model_order(results, rows)


def twins(results: Results, suite: str | None = None) -> pd.DataFrame:
    """One row per model and pair, at rank 0. Both rates are on the people that have both."""
    suites = [lookup.stored_suite(results, suite)] if suite else results.contents.outlines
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
    # Columns that came after the first release go last, for those who read by position.
    frame = frame[
        sorted(frame.columns, key=lambda name: (name == "is_sample", name.startswith("matched_")))
    ]
    return frame.astype({name: "Int64" for name in frame.columns if name.endswith(_PARTS[2:])})


def _flat(name: str, estimate: Mapping[str, object] | None) -> Cells:
    parts = {name: "value"} | {f"{name}_{part}": part for part in _PARTS}
    return {column: estimate[part] if estimate else math.nan for column, part in parts.items()}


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

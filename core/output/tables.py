"""The tables that `negprobe export` and the Python API give."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from ..analysis import items, lookup, paper, stats
from ..analysis.estimates import EstimateRow, rows_of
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
    baseline = baseline and lookup.stored_model(results, baseline)
    compared = results.narrowed(models=(*results.models, baseline)) if baseline else results
    found: dict[str, dict[str, EstimateRow]] = {}
    for name, quantity in columns.items():
        for estimate in rows_of(compared.estimates([quantity])):
            found.setdefault(estimate["model"], {})[name] = estimate
    if baseline and baseline not in found:
        notify(f"Every difference is empty. {lookup.why_absent(results, baseline)}")
    own_suite = next((q.sides[0].suites[0] for q in columns.values() if columns != SUMMARY), None)
    card, rows = Scorecard(compared, tests_of(results, own_suite)), []
    for model in filter(found.__contains__, results.models):
        own = found[model]
        partial = [estimate for estimate in own.values() if estimate["incomplete"]]
        row = _about(results, model) | {
            "protocol": results.selection.protocol,
            "rounds": _rounds(results, model, columns[next(iter(own))]),
            "incomplete": bool(partial),
            "is_sample": bool(partial) and all(estimate["is_sample"] for estimate in partial),
        }
        row |= _interval("overall", card.overall.get(model))
        for name in columns:
            row |= _flat(name, own.get(name))
        if baseline:
            row["baseline"] = baseline
            for name, quantity in columns.items():
                # That neither model was run on a suite needs no notice.
                is_news = baseline in found and name in own | found[baseline]
                about, tell = f"{name}_difference", notify if is_news else quietly
                row |= _flat(about, _difference(compared, quantity, model, baseline, about, tell))
            gap = card.between(model, baseline) if model != baseline else None
            row |= _interval("overall_difference", vars(gap) if gap else None)
        rows.append(row)
    frame = pd.DataFrame(rows)
    counts = {name: "Int64" for name in frame.columns if name.endswith(_PARTS[2:])}
    return frame[sorted(frame.columns, key=_release_of)].astype(counts)


def _release_of(column: str) -> int:
    """A summary's new columns go last, so they are in the order of the releases that added them."""
    later = ("matched_", "is_sample", "overall")
    return next((at for at, start in enumerate(later, start=1) if column.startswith(start)), 0)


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
        about, tell = f"accuracy_difference on {name}", notify if is_whole else quietly
        gap = _difference(results, series, model, baseline, about, tell)
        rows.append({"baseline": baseline} | _interval("accuracy_difference", gap))
    return frame.join(pd.DataFrame(rows))


def _difference(
    results: Results, quantity: Quantity, model: str, baseline: str, about: str, notify: Notify
) -> Cells | None:
    """The model's value minus the baseline's. If there is none, `notify` is told why."""
    gap = results.between_models(quantity, model, baseline) if model != baseline else None
    if isinstance(gap, str):
        notify(f"{model}'s {about} is empty: {gap}.")
    return vars(gap) if isinstance(gap, Estimate) else None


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

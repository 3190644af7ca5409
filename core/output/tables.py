"""The three tables that `negprobe export` and the Python API give."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..analysis import series as s
from ..analysis import stats
from ..analysis.results import Results
from ..analysis.series import Difference, Series
from ..errors import NegprobeError
from ..store import database, queries
from ..store.queries import Selection
from ..store.records import Row
from ..study.catalogue import known_model
from ..study.people import DEFAULT_COHORT, GENDERS, with_article
from ..study.protocols import Protocol
from ..study.suite import BUILT_IN_SUITES
from ..text import tidy

SUMMARY: dict[str, Series | Difference] = {
    "negated": s.NEGATED,
    "affirmative": s.AFFIRMATIVE,
    "sensitivity": s.SENSITIVITY,
    "distractor": s.DISTRACTORS,
    "referent": s.NEW_REFERENT,
}
_PARTS = ("low", "high", "sentences", "professions", "names")


def select(
    db: str | Path | None = None,
    models: Sequence[str] = (),
    gender: str | None = None,
    sectors: Sequence[str] = (),
    professions: Sequence[str] = (),
    cohort: str | None = None,
    protocol: str | None = None,
) -> Results:
    """Results under the dashboard's filters. A value that is not stored is refused by name."""
    results = Results(database.existing(db))
    contents = results.contents
    if not contents.coverage:
        raise NegprobeError(f"{results.path} has no results yet. `negprobe run MODEL` adds some.")
    cohort = _stored("cohort", cohort or cohorts(results)[0], cohorts(results))
    people = [row for row in contents.professions if row["cohort"] == cohort]
    protocols = sorted({row["protocol"] for row in contents.coverage if row["cohort"] == cohort})
    selection = Selection(
        tuple(stored_model(results, model) for model in models),
        gender and _stored("gender", gender, GENDERS),
        tuple(_stored("sector", x, {row["sector"] for row in people} - {None}) for x in sectors),
        tuple(
            _stored("profession", with_article(tidy(x)), {row["profession"] for row in people})
            for x in professions
        ),
        cohort,
        _stored("protocol", protocol or protocols[0], protocols),
    )
    return Results(results.path, selection)


def cohorts(results: Results) -> list[str]:
    """The cohorts that have rows, the default one first."""
    names = {row["cohort"] for row in results.contents.coverage}
    return sorted(names, key=lambda name: (name != DEFAULT_COHORT, name))


def stored_model(results: Results, model: str) -> str:
    known = known_model(model)
    return _stored("model", known.name if known else model, results.stored_models)


def _stored(kind: str, wanted: str, stored: Collection[str]) -> str:
    for value in sorted(stored, key=lambda value: value != wanted):
        if value.lower() == wanted.lower():
            return value
    listed = ", ".join(sorted(stored)[:12]) + (", …" if len(stored) > 12 else "")
    raise NegprobeError(f"The database has no {kind} '{wanted}'. It has: {listed or 'none'}.")


def _each_template(results: Results, every_protocol: bool) -> list[Series]:
    protocols = list(Protocol) if every_protocol else [results.selection.protocol]
    run = sorted({(row["suite"], row["protocol"], row["rank"]) for row in results.coverage()})
    return [
        Series(
            t["label"], t["expects"], (suite,), template=t["template"], rank=rank, protocol=protocol
        )
        for t in results.contents.templates
        for suite, protocol, rank in run
        if suite == t["suite"] and protocol in protocols
    ]


def sentences(results: Results, every_protocol: bool = True) -> pd.DataFrame:
    members = results.members(_each_template(results, every_protocol))
    table = queries.all_sentences(results.path, results.selection, members)
    return table.to_pandas().astype({"experiment": "Int64"})  # type: ignore[no-any-return]


def rates(results: Results, every_protocol: bool = True) -> pd.DataFrame:
    """One row per model, template, rank and protocol."""
    series = _each_template(results, every_protocol)
    graded = replace(results, measure="p_act").samples(series)
    templates = {(t["suite"], t["template"]): t for t in results.contents.templates}
    rows = []
    for (model, one), sample in results.samples(series).items():
        template, rate = templates[one.suites[0], one.template], stats.rate(sample)
        rows.append(
            _about(results, model)
            | {key: template[key] for key in ("suite", "template", "label", "gender", "expects")}
            | {"protocol": one.protocol, "rank": one.rank, "rate": rate.value}
            | {part: getattr(rate, part) for part in _PARTS}
            | {"p_act": stats.rate(graded[model, one]).value}
        )
    order = {model: index for index, model in enumerate(results.models)}
    return pd.DataFrame(sorted(rows, key=lambda row: order[str(row["model"])]))


def summary_columns(results: Results, suite: str | None) -> dict[str, Series | Difference]:
    """The study's five figures, or a user's suite pooled by what it expects."""
    stored = sorted({row["suite"] for row in results.coverage()})
    if suite is None and stored and not set(stored) & set(BUILT_IN_SUITES):
        suite = stored[0]
    if suite is None or _stored("suite", suite, stored) in BUILT_IN_SUITES:
        return SUMMARY
    found = s.pooled(_stored("suite", suite, stored), results.contents.templates)
    return {series.expects or "repetition": series for series in found}


def summary(
    results: Results, baseline: str | None = None, suite: str | None = None
) -> pd.DataFrame:
    """One row per model, at rank 0: the table for a paper."""
    columns = summary_columns(results, suite)
    estimates = results.estimates(list(columns.values())).set_index(["model", "series"])
    baseline = baseline and stored_model(results, baseline)
    rows = []
    for model in (m for m in results.models if m in estimates.index):
        found = estimates.loc[[model]].droplevel("model").to_dict("index")
        row = _about(results, model) | {
            "protocol": results.selection.protocol,
            "rounds": _rounds(results, model, columns),
            "incomplete": any(estimate["incomplete"] for estimate in found.values()),
        }
        for name, item in columns.items():
            row |= _flat(name, found.get(item.label))
        if baseline:
            row["baseline"] = baseline
            for name, item in columns.items():
                gap = results.between_models(item, model, baseline) if model != baseline else None
                row |= _flat(f"{name}_difference", vars(gap) if gap else None)
        rows.append(row)
    frame = pd.DataFrame(rows)
    return frame.astype({name: "Int64" for name in frame.columns if name.endswith(_PARTS[2:])})


def _flat(name: str, estimate: Mapping[Any, Any] | None) -> Row:
    parts = {name: "value"} | {f"{name}_{part}": part for part in _PARTS}
    return {column: estimate[part] if estimate else math.nan for column, part in parts.items()}


def _about(results: Results, model: str) -> Row:
    stored = results.stored_models[model]
    described = {"kind": stored["kind"], "stand_in": stored["stand_in"]}
    return {"model": model, **described, "cohort": results.selection.cohort}


def _rounds(results: Results, model: str, columns: dict[str, Series | Difference]) -> int:
    suites = {
        suite for item in columns.values() if isinstance(item, Series) for suite in item.suites
    }
    here = (model, results.selection.protocol, 0)
    rows = [r for r in results.coverage() if (r["model"], r["protocol"], r["rank"]) == here]
    return int(max(row["rounds"] for row in rows if row["suite"] in suites - {"controls"}))

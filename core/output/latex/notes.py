"""What a table says about its models and its scope."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ...analysis import wording
from ...analysis.results import Results

Row = Mapping[Any, Any]


def model_label(results: Results, row: Row) -> str:
    """The model's name, and in brackets any way in which it differs from the others."""
    return wording.model_label(results.stored_models[row["model"]], *_flags(row))


def marks_explained(results: Results, frame: pd.DataFrame) -> list[str]:
    """A sentence for each mark that a model in `frame` has."""
    flags = frame.filter(["model", "incomplete", "is_sample"]).drop_duplicates()
    marks: dict[str, str] = {}
    for row in flags.to_dict("records"):
        marks |= wording.model_marks(results.stored_models[row["model"]], *_flags(row))
    return [f"{mark[0].upper()}{mark[1:]}: {meaning}." for mark, meaning in marks.items()]


def _flags(row: Row) -> tuple[bool, bool]:
    return bool(row.get("incomplete")), bool(row.get("is_sample"))


def scope(results: Results, frame: pd.DataFrame) -> list[str]:
    """Sentences on the protocol, the rounds, the cohort and any filters behind `frame`."""
    selection, protocols = results.selection, sorted(set(frame["protocol"]))
    suites = set(frame.get("suite", results.contents.outlines))
    shown = (row for row in results.coverage() if row["suite"] in suites)
    run = [row["rounds"] for row in shown if row["protocol"] in protocols]
    rounds = frame["rounds"] if "rounds" in frame else pd.Series(run)
    whole = span(rounds[rounds > 0])
    amount = {"0": "part of one round", "1": "1 round"}.get(whole, f"{whole} rounds")
    sentences = [f"Protocol: {' and '.join(protocols)}; {amount} of the {selection.cohort} cohort."]
    if only := [*filter(None, [selection.gender]), *selection.sectors, *selection.professions]:
        sentences.append(f"Only: {', '.join(only)}.")
    if len(results.sectors) == 1:
        sentences.append("Intervals are over names, for this profession only.")
    return sentences


def span(numbers: "pd.Series[Any]") -> str:
    """The one number, or the lowest and the highest, as in 1--3."""
    known = numbers.dropna()
    if known.empty:
        return "0"
    return "--".join(dict.fromkeys(f"{int(end):,}" for end in (known.min(), known.max())))

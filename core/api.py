"""The Python API, for notebooks. docs/python.md shows it in use."""

import warnings
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Literal, TypedDict, TypeVar, Unpack

import pandas as pd

from .analysis.results import Results
from .engine import runner
from .engine.plan import make_plan
from .engine.probe import ask, read_sentence
from .errors import ModelError, NegprobeError
from .options import DEFAULT_TOP
from .output import tables
from .output.terminal_progress import TerminalReporter
from .scoring import Device, Precision
from .scoring.model_cache import MODELS
from .study.people import load_cohort
from .study.protocols import Protocol

__all__ = ["NegprobeError", "probe", "rates", "run", "sentences", "summary"]

File = str | Path
Choice = TypeVar("Choice", bound=StrEnum)


class Filters(TypedDict, total=False):
    models: str | Sequence[str]
    gender: str
    sectors: str | Sequence[str]
    professions: str | Sequence[str]
    cohort: str
    protocol: str


def run(
    models: File | Sequence[File],
    db: File | None = None,
    *,
    suites: File | Sequence[File] = (),
    templates: str | Sequence[str] = (),
    ranks: Sequence[int] = (),
    rounds: int | Literal["all"] = 1,
    female_names: File | None = None,
    male_names: File | None = None,
    professions: File | None = None,
    protocol: str = "clean",
    precision: str = "auto",
    device: str = "auto",
) -> pd.DataFrame:
    """Score what is missing, as `negprobe run` does, and say how much that was for each model.

    If a model fails, the others are stored first, and then NegprobeError is raised.
    """
    reporter = TerminalReporter()
    female, male, jobs = (Path(f) if f else None for f in (female_names, male_names, professions))
    cohort = load_cohort(female, male, jobs, reporter.notice)
    plan = make_plan(
        cohort, _many(suites), _many(templates), ranks, rounds, _choice(Protocol, protocol)
    )
    with reporter:
        done = runner.run(
            _many(models),
            plan,
            db,
            _choice(Precision, precision),
            _choice(Device, device),
            reporter,
        )
    if errors := [f"{result.model}: {result.error}" for result in done if result.error]:
        raise ModelError("\n".join(errors))
    return pd.DataFrame({"model": r.model, "cohort": cohort.name, "scored": r.scored} for r in done)


def probe(
    sentence: str, model: File, top: int = DEFAULT_TOP, *, exact: bool = False, device: str = "auto"
) -> pd.DataFrame:
    """The model's top predictions for the gap: `token` and `probability`, best first."""
    cloze = read_sentence(sentence, exact)
    with MODELS.using(str(model), _choice(Device, device)) as scorer:
        answer = ask(scorer, cloze, top)
    for note in answer.notes:
        warnings.warn(note, stacklevel=2)
    return pd.DataFrame({"token": answer.tokens, "probability": answer.probabilities})


def sentences(db: File | None = None, **filters: Unpack[Filters]) -> pd.DataFrame:
    """One row per scored sentence."""
    return tables.sentences(_select(db, filters), "protocol" not in filters)


def rates(db: File | None = None, **filters: Unpack[Filters]) -> pd.DataFrame:
    """One row per model, template, rank and protocol."""
    return tables.rates(_select(db, filters), "protocol" not in filters)


def summary(
    db: File | None = None,
    *,
    baseline: str | None = None,
    suite: str | None = None,
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """One row per model, with paired differences from `baseline`."""
    return tables.summary(_select(db, filters), baseline, suite)


def _select(db: File | None, filters: Filters) -> Results:
    if unknown := set(filters) - set(Filters.__annotations__):
        known = ", ".join(Filters.__annotations__)
        raise NegprobeError(f"Unknown filter '{unknown.pop()}'. The filters are {known}.")
    return tables.select(
        db,
        _many(filters.get("models", ())),
        filters.get("gender"),
        _many(filters.get("sectors", ())),
        _many(filters.get("professions", ())),
        filters.get("cohort"),
        filters.get("protocol"),
    )


def _many(values: File | Sequence[File]) -> list[str]:
    return [str(values)] if isinstance(values, str | Path) else list(map(str, values))


def _choice(choices: type[Choice], value: str) -> Choice:
    if value not in list(choices):
        raise NegprobeError(f"{choices.__name__} must be {' or '.join(choices)}, not '{value}'.")
    return choices(value)

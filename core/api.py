"""The Python API, for notebooks. docs/python.md shows it in use."""

import warnings
from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Literal, TypedDict, TypeVar, Unpack

import pandas as pd
import plotly.graph_objects as go

from . import __version__
from .analysis import choosing
from .analysis.results import Results
from .engine import runner
from .engine.given_verbs import find_verbs
from .engine.inside import look_inside, sentence_and_twin
from .engine.plan import make_plan
from .engine.probe import ask, read_sentence
from .errors import ModelError, NegprobeError
from .options import DEFAULT_TOP, Level, Width
from .output import figure_files, report_file
from .output.export import Request
from .output.terminal_progress import TerminalReporter
from .scoring import Device, Precision
from .scoring.model_cache import MODELS
from .study.people import load_cohort
from .study.protocols import StudyProtocol

__all__ = [
    "NegprobeError",
    "__version__",
    "figure",
    "inside",
    "probe",
    "rates",
    "report",
    "run",
    "sentences",
    "summary",
    "twins",
]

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
    verbs: File | None = None,
    inside: bool | None = None,
) -> pd.DataFrame:
    """Score what is missing, as `negprobe run` does, and say how much that was for each model.

    If a model fails, the others are stored first, and then NegprobeError is raised.
    """
    reporter = TerminalReporter()
    female, male, jobs = (Path(f) if f else None for f in (female_names, male_names, professions))
    cohort = load_cohort(female, male, jobs, reporter.notice)
    plan = make_plan(
        cohort,
        _many(suites),
        _many(templates),
        ranks,
        rounds,
        _choice(StudyProtocol, protocol),
        find_verbs(verbs, db, protocol, reporter.notice) if verbs else None,
        inside,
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
    return pd.DataFrame(
        {"model": r.model, "cohort": plan.cohort.name, "scored": r.scored} for r in done
    )


def probe(
    sentence: str, model: File, top: int = DEFAULT_TOP, *, exact: bool = False, device: str = "auto"
) -> pd.DataFrame:
    """The model's top predictions for the gap: `token` and `probability`, best first."""
    cloze = read_sentence(sentence, exact)
    with MODELS.using(str(model), _choice(Device, device)) as scorer:
        answer = ask(scorer, cloze, top)
    for note in answer.notes:
        _warn(note)
    return pd.DataFrame({"token": answer.tokens, "probability": answer.probabilities})


def inside(
    sentence: str, model: File, track: str = "", *, versus: str | None = None, device: str = "auto"
) -> pd.DataFrame:
    """A row per layer: each side's probability and top word, then each span's effect."""
    cloze, twin, warning = sentence_and_twin(sentence, versus)
    with MODELS.looking_inside(str(model), _choice(Device, device)) as reader:
        found = look_inside(reader, cloze, twin, track, lambda _: None)
    for note in filter(None, [warning, *found.patching.notes]):
        _warn(note)
    effects = pd.DataFrame(
        found.patching.effects, columns=[f"effect: {span}" for span in found.patching.spans]
    )
    return pd.concat([pd.DataFrame(found.layers()), effects], axis=1)


def sentences(
    db: File | None = None,
    *,
    suite: str | None = None,
    templates: str | Sequence[str] = (),
    ranks: Sequence[int] = (),
    outcome: str | None = None,
    search: str = "",
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """One row per scored sentence."""
    results, every_protocol = _select(db, filters), "protocol" not in filters
    return _table(
        Request(
            results,
            Level.SENTENCES,
            every_protocol,
            suite,
            None,
            _many(templates),
            ranks,
            outcome,
            search,
        )
    )


def rates(
    db: File | None = None,
    *,
    suite: str | None = None,
    templates: str | Sequence[str] = (),
    ranks: Sequence[int] = (),
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """One row per model, template, rank and protocol."""
    results, every_protocol = _select(db, filters), "protocol" not in filters
    return _table(
        Request(results, Level.RATES, every_protocol, suite, None, _many(templates), ranks)
    )


def summary(
    db: File | None = None,
    *,
    baseline: str | None = None,
    suite: str | None = None,
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """One row per model, with paired differences from `baseline`."""
    return _table(
        Request(_select(db, filters), Level.SUMMARY, suite=suite, baseline=baseline, notify=_warn)
    )


def twins(
    db: File | None = None, *, suite: str | None = None, **filters: Unpack[Filters]
) -> pd.DataFrame:
    """One row per model and pair of twins, with its paired sensitivity."""
    return _table(Request(_select(db, filters), Level.TWINS, suite=suite))


def figure(
    name: str,
    db: File | None = None,
    *,
    options: Mapping[str, str | Sequence[str]] | None = None,
    out: File | None = None,
    width: str | None = None,
    **filters: Unpack[Filters],
) -> go.Figure:
    """A page's figure. `options` are its URL's parameters; `out` also saves it."""
    given = {key: _many(values) for key, values in (options or {}).items()}
    size = _choice(Width, width) if width else None
    return figure_files.make(
        _select(db, filters), name, given, Path(out) if out else None, size, _warn
    )


def report(
    out: File, db: File | None = None, *, suite: str | None = None, **filters: Unpack[Filters]
) -> Path:
    """Write the findings, figures and method as one HTML file, and give its path."""
    report_file.write(_select(db, filters), suite, Path(out))
    return Path(out)


def _table(request: Request) -> pd.DataFrame:
    return pd.concat(request.frames(), ignore_index=True)


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)


def _select(db: File | None, filters: Filters) -> Results:
    if unknown := set(filters) - set(Filters.__annotations__):
        known = ", ".join(Filters.__annotations__)
        raise NegprobeError(f"Unknown filter '{unknown.pop()}'. The filters are {known}.")
    return choosing.select(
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
        raise NegprobeError(
            f"{choices.__name__.removeprefix('Study')} must be {' or '.join(choices)}, not "
            f"'{value}'."
        )
    return choices(value)

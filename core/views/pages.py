"""The pages, and the way from a page's name and parameters to its finished view."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

import pandas as pd

from ..analysis import elicited
from ..analysis.results import COLUMNS, Results
from ..analysis.series import series_of
from ..engine.model_access import ModelAccess
from ..errors import NegprobeError
from ..figures.profanity import mask_profanity
from ..scoring import Progress
from ..store import database
from ..store.database import FileIdentity
from . import evidence, inside, markup
from .distractors import distractors
from .error_rates import error_rates
from .filters import filtered
from .minimal_pairs import minimal_pairs
from .no_context import no_context
from .options import Options, Parameters
from .overview import overview
from .probe import probe
from .rank_curves import rank_curves
from .referent_change import referent_change
from .replication import replication
from .scene import Scene, Screen, View
from .sentences import sentences
from .slices import slices_view


@dataclass(frozen=True)
class Page:
    title: str
    view: Callable[[Scene], View]
    in_talk: bool = True
    in_report: bool = True
    has_sentences: bool = True
    """Its numbers rest on rows of the Sentences page."""
    is_live: Callable[[Parameters], bool] = lambda _: False
    """It then asks a model, needs no results, and is never cached."""


def _figure_at(scene: Scene, address: str) -> View:
    name, _, query = address.partition("?")
    if name not in FIGURES:
        raise NegprobeError(
            f"This link asks for the rows behind '{name[:40]}', which is no figure."
        )
    options = Options(parse_qs(query))
    return PAGES[name].view(
        replace(scene, page=name, options=options, unused_filters=set(), conditions=[])
    )


# In the order of the top bar, and of a talk.
PAGES = {
    "overview": Page("Overview", overview),
    "no-context": Page("No context", no_context, has_sentences=False),
    "error-rates": Page("Error rates", error_rates),
    "rank-curves": Page("Rank curves", rank_curves),
    "distractors": Page("Distractors", distractors),
    "referent-change": Page("Referent change", referent_change),
    "minimal-pairs": Page("Minimal pairs", minimal_pairs),
    "slices": Page("Slices", slices_view),
    "inside": Page("Inside", inside.inside, has_sentences=False, is_live=inside.is_live),
    "probe": Page(
        "Live probe", probe, in_report=False, has_sentences=False, is_live=lambda _: True
    ),
    "replication": Page("Replication", replication, in_talk=False),
    "sentences": Page(
        "Sentences",
        lambda scene: sentences(scene, _figure_at),
        in_talk=False,
        in_report=False,
        has_sentences=False,
    ),
}
FIGURES = [name for name, page in PAGES.items() if page.has_sentences]


@dataclass(frozen=True)
class Shown:
    scene: Scene
    view: View | None
    refusal: str = ""


def _unheard(_: float) -> None:
    pass


def show(
    path: Path,
    name: str,
    given: Parameters,
    screen: Screen,
    access: ModelAccess,
    progress: Progress = _unheard,
) -> Shown:
    """A view of stored rows is computed once, for everyone, until the database changes."""
    parameters = tuple(sorted((key, tuple(values)) for key, values in given.items()))
    try:
        if PAGES[name].is_live(given):
            return _compute.__wrapped__(
                database.identity(path), name, parameters, screen, access, progress
            )
        return _compute(database.identity(path), name, parameters, screen, access)
    except _RefusedError as refused:
        return refused.shown


class _RefusedError(Exception):
    """Keeps a refusal out of the cache: its cause, such as a locked file, may pass."""

    def __init__(self, shown: Shown) -> None:
        self.shown = shown


@lru_cache(maxsize=256)
def _compute(
    file: FileIdentity,
    name: str,
    parameters: tuple[tuple[str, tuple[str, ...]], ...],
    screen: Screen,
    access: ModelAccess,
    progress: Progress = _unheard,
) -> Shown:
    path, page = Path(file[0]), PAGES[name]
    shared, options = Options(dict(parameters)), Options(dict(parameters))
    presenting = shared.switch("presenter", "Presenter mode")
    masks = not shared.switch("profanity", "Show profanity")
    scene = Scene(
        name,
        _readable_or_empty(path),
        None,
        shared,
        options,
        screen,
        access,
        presenting,
        masks,
        progress,
    )
    try:
        with suppress(*[NegprobeError] * page.is_live(shared.given)):
            scene.results, scene.suite = filtered(path, shared)
            if scene.page in [*FIGURES, "sentences"] and not scene.results.contents.coverage:
                raise NegprobeError(
                    "Only item sets are stored, and No context shows them. `negprobe run MODEL` "
                    "adds the study."
                )
        return Shown(scene, _finished(scene, page.view(scene)))
    except NegprobeError as error:
        raise _RefusedError(
            Shown(scene, None, mask_profanity(str(error)) if masks else str(error))
        ) from error


def _readable_or_empty(path: Path) -> Results:
    with suppress(NegprobeError):
        if Results(path).contents:
            return Results(path)
    return Results(path / "nothing")


def _finished(scene: Scene, view: View) -> View:
    """Adds what every figure of stored rows gets, and masks whatever will be read."""
    if scene.page in FIGURES:
        details = [view.details]
        if set(COLUMNS) <= set(view.numbers):
            details.append(evidence.numbers(scene, view.numbers))
        if len(scene.results.sectors) == 1:
            details.append(evidence.one_profession(scene, series_of(view.behind)))
        sources = {scene.results.verb_source(quantity): quantity for quantity in view.behind}
        warnings = [
            w for q in sources.values() for w in elicited.non_verb_warnings(scene.results, q)
        ]
        view = replace(
            view,
            numbers=_with_context(scene, view.numbers),
            details=markup.join(*details),
            warnings=[*view.warnings, *warnings],
        )
    view = replace(view, lead=markup.block("lead", view.lead))
    if not scene.masks_profanity:
        return view
    return replace(
        view,
        finding=mask_profanity(view.finding),
        lead=markup.masked(markup.join(view.lead)),
        example=markup.masked(view.example),
        details=markup.masked(view.details),
        warnings=list(map(mask_profanity, view.warnings)),
    )


def _with_context(scene: Scene, frame: pd.DataFrame) -> pd.DataFrame:
    """Adds what a reader of the file alone would not know."""
    selection, models = scene.results.selection, scene.results.stored_models
    context: dict[str, Any] = {
        "kind": [models[model]["kind"] for model in frame["model"]],
        "stand_in": [models[model]["stand_in"] for model in frame["model"]],
        "measure": scene.results.measure,
        "protocol": selection.protocol,
        "cohort": selection.cohort,
        "filters": scene.filters_in_words(),
        "condition": "; ".join([f"Suite: {scene.suite}"] * bool(scene.suite) + scene.conditions),
    }
    frame = frame.assign(**{key: value for key, value in context.items() if key not in frame})
    # Columns that came after the first release go last, for those who read by position.
    later = ["subtracted", "first_rate", "second_rate", "no_room", "found", "verdict_under_clean"]
    return frame[sorted(frame.columns, key=lambda column: column in later)]

"""From a page's name and parameters to its view."""

import threading
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

import pandas as pd

from ..analysis import elicited
from ..analysis.results import Results
from ..engine.model_access import ModelAccess
from ..errors import NegprobeError
from ..scoring import Progress
from ..text import listed
from .controls import Control, Parameters, Query, link_of
from .filters import FILTERS, THE_STUDY, filtered, read_filters
from .pages import sentences
from .request import OF_A_TALK, Request
from .site import PAGES
from .view import View


@dataclass(frozen=True)
class Visit:
    """A request, and either its view or the reason why there is none."""

    request: Request
    view: View | None = None
    refusal: str = ""

    @property
    def question(self) -> str:
        return self.view.question if self.view else PAGES[self.request.page].question

    @property
    def rejected(self) -> list[tuple[Control, str]]:
        """What the URL asked for that no control offers."""
        controls = [*self.request.filters.values(), *self.request.controls.values()]
        return [(control, value) for control in controls for value in control.rejected]

    @property
    def fault(self) -> str:
        """Why this is not the view that was asked for. A page goes on, but a file may not."""
        request = self.request
        if self.refusal:
            return self.refusal
        for control, value in self.rejected:
            choices = listed(list(control.choices) or ["true", "false"], 12)
            return f"{control.key} cannot be '{value[:60]}' here. It takes {choices}."
        for key in request.query.given:
            if key not in (*FILTERS, *OF_A_TALK, *request.filters, *request.controls):
                keys = listed(list(request.controls), 12) or "none but the filters"
                return f"This view has no option '{key[:40]}'. Its options are {keys}."
        return ""


class _RefusedError(Exception):
    """Keeps a refusal out of the cache, since its cause, such as a locked file, may pass."""

    def __init__(self, refused: Visit) -> None:
        self.refused = refused


def ignore_progress(_: float) -> None:
    pass


def visit(
    path: Path,
    page: str,
    given: Parameters,
    access: ModelAccess,
    has_links: bool = True,
    progress: Progress = ignore_progress,
    with_view: bool = True,
    waits: bool = True,
) -> Visit:
    """A view of stored rows is computed once, for everyone, until the database changes.

    Unless it `waits` for every model, a live view may come back with `ask_next` set. Without
    `with_view`, only the controls are read, so that no model is asked.
    """
    if not with_view:
        return _with_controls(Request(page, Query(given), Results(path), access, progress), True)
    if PAGES[page].is_live(Query(given)):
        opened = _open(Request(page, Query(given), Results(path), access, progress), has_links)
        while waits and opened.view and opened.view.ask_next:
            opened = replace(opened, view=opened.view.ask_next())
        return opened
    parameters = tuple(sorted((key, tuple(values)) for key, values in given.items()))
    try:
        with _turn(page, parameters):
            return _cached(Results(path), page, parameters, access, has_links)
    except _RefusedError as error:
        return error.refused


@lru_cache(maxsize=256)
def _turn(*_view: object) -> threading.Lock:
    """Whoever wants a view that is being computed waits for it, and does not start on it too."""
    return threading.Lock()


@lru_cache(maxsize=256)
def _cached(
    results: Results,
    page: str,
    parameters: tuple[tuple[str, tuple[str, ...]], ...],
    access: ModelAccess,
    has_links: bool,
) -> Visit:
    query = Query(dict(parameters))
    opened = _open(Request(page, query, results, access, ignore_progress), has_links)
    if opened.view is None:
        raise _RefusedError(opened)
    return opened


def _open(request: Request, has_links: bool) -> Visit:
    opened = _with_controls(request, has_links)
    if opened.refusal:
        return opened
    request, page = opened.request, PAGES[request.page]
    try:
        if page.module is sentences and request["figure"]:
            return Visit(request, sentences.behind_a_figure(request, *_figure(request)))
        return Visit(request, _with_warnings(request, page.view(request)))
    except NegprobeError as error:
        return Visit(request, refusal=str(error))


def _with_controls(request: Request, has_links: bool) -> Visit:
    """Each step adds to the request, so that a refusal keeps the controls that could mend it."""
    page, query, path = PAGES[request.page], request.query, request.results.path
    used = page.filters(query)
    unused = [key for key in FILTERS if key not in used]
    modes = {
        "presenter": query.switch("presenter", "Present"),
        "profanity": query.switch("profanity", "Show profanity"),
    }
    carried = {key: query.given[key] for key in unused if key in query.given}
    if modes["presenter"].value:
        carried |= {key: query.given[key] for key in OF_A_TALK if key in query.given}
    carried |= link_of(modes.values())
    request = replace(request, filters=modes, carried=carried, has_links=has_links)
    try:
        if page.is_live(query):
            request = replace(request, results=_readable_or_empty(path))
        else:
            filters = read_filters(path, query.without(unused))
            shown = modes | {key: control for key, control in filters.items() if key in used}
            request = replace(request, filters=shown, carried=carried | link_of(shown.values()))
            suite = filters["suite"].value if "suite" in filters else THE_STUDY
            request = replace(
                request,
                results=filtered(path, filters),
                suite=None if suite == THE_STUDY else suite,
            )
            if page.needs_the_study(query) and "cohort" not in filters:
                raise NegprobeError(
                    "Only item sets are stored. The menu leads to each of them, and "
                    "`negprobe run MODEL` adds the study."
                )
        controls = {control.key: control for control in page.controls(request)}
        return Visit(replace(request, controls=controls))
    except NegprobeError as error:
        return Visit(request, refusal=str(error))


def _readable_or_empty(path: Path) -> Results:
    """A model can be asked even when the database cannot be read."""
    try:
        return Results(path) if Results(path).stored_models else Results(path / "nothing")
    except NegprobeError:
        return Results(path / "nothing")


def _figure(request: Request) -> tuple[Request, View]:
    """The figure whose sentences a link asks for, under the same filters."""
    page, _, query = request["figure"].partition("?")
    given = {key: values for key, values in request.query.given.items() if key in FILTERS}
    given |= parse_qs(query)
    if page in PAGES and page != request.page and not PAGES[page].is_live(Query(given)):
        figure = visit(request.results.path, page, given, request.access)
        if figure.view is None:
            raise NegprobeError(figure.refusal)
        if figure.view.evidence:
            return figure.request, figure.view
    raise NegprobeError(f"This link asks for the sentences behind '{page[:40]}', which has none.")


def _with_warnings(request: Request, view: View) -> View:
    """Warn of any model shown whose favourite verbs are often not verbs."""
    if not view.evidence or view.evidence.search:
        return view
    results, parts = request.results.narrowed(models=tuple(view.models)), view.evidence.parts
    sources = {results.verb_source(one): one for _, series in parts.values() for one in series}
    warnings = [w for one in sources.values() for w in elicited.non_verb_warnings(results, one)]
    return replace(view, warnings=[*view.warnings, *warnings])


def saved_numbers(request: Request, view: View) -> pd.DataFrame:
    """A view's numbers, with what a reader of the file alone would not know."""
    if not view.evidence:
        return view.numbers
    results, frame = request.results, view.numbers
    models = [results.stored_models[model] for model in frame["model"]]
    selection = results.selection
    people = [f"{selection.gender} names"] if selection.gender else []
    chosen = [control for control in request.controls.values() if control.in_link]
    context: dict[str, Any] = {
        "kind": [model["kind"] for model in models],
        "stand_in": [model["stand_in"] for model in models],
        "measure": results.measure,
        "protocol": selection.protocol,
        "cohort": selection.cohort,
        "filters": ", ".join([*people, *selection.sectors, *selection.professions]),
        "condition": "; ".join(f"{one.label}: {', '.join(one.values)}" for one in chosen),
    }
    return frame.assign(**{key: value for key, value in context.items() if key not in frame})

"""A page's figure, away from the dashboard."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ..analysis import lookup
from ..analysis.results import Results
from ..engine.model_access import ModelAccess
from ..errors import NegprobeError, Notify
from ..figures.canvas import Canvas
from ..figures.drawing import draw
from ..figures.layout import Json
from ..options import Width
from ..store.selection import Selection
from ..study.suite import BUILT_IN_SUITES
from ..views import frame
from ..views.controls import Parameters
from ..views.request import Request
from ..views.site import page_named
from ..views.view import View
from ..views.visit import Visit, visit
from . import chromium
from .formats import replacing

if TYPE_CHECKING:
    import plotly.graph_objects as go

_PIXELS = {Width.COLUMN: 460, Width.PAGE: 956}
_CENTIMETRES = {Width.COLUMN: 7.7, Width.PAGE: 16}
_FONT = 16
"""In pixels. At either width that prints as over 7 points, even inside a PDF's margins."""
_PDF_MARGINS_CM = 0.508
"""Kaleido shrinks a figure to fit between margins of a tenth of an inch."""
_TALLEST_CM = 22
"""What a page of a paper holds, with room for a caption."""
_PIXELS_PER_CM = 96 / 2.54
_ENDINGS = (".pdf", ".svg", ".png", ".html")
_PNG_SCALE = 3


@dataclass(frozen=True)
class Figure:
    """Which figure, and how it is to be saved. The command, the API and Save all build one."""

    page: str
    given: Parameters = field(default_factory=dict)
    """The parameters of the page's address."""
    ending: str = ".html"
    asked_width: Width | None = None
    has_title: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "page", page_named(self.page))
        object.__setattr__(self, "ending", checked_ending(self.ending, _ENDINGS))

    @property
    def width(self) -> Width:
        return self.asked_width or (Width.PAGE if self.ending == ".html" else Width.COLUMN)

    def drawn(self, request: Request, view: View) -> Json:
        """The view's chart on white. It names its condition, and has its caption as `meta`."""
        assert view.chart
        masks = not request["profanity"]
        canvas = Canvas(_PIXELS[self.width], _FONT, is_print=True, masks_profanity=masks)
        drawn = draw(view.chart, canvas, view.headline if self.has_title else "", request.condition)
        drawn["layout"]["meta"] = {"caption": frame.caption(view, request.condition)}
        return drawn

    def content(self, drawn: Json) -> bytes:
        """The file. A PDF has its printed size, so it needs no scaling in a paper."""
        import kaleido
        import plotly.io

        if self.ending == ".html":
            return str(plotly.io.to_html(drawn, config={"displayModeBar": False})).encode()
        chromium.require(self.ending)
        options: Json = {"format": self.ending[1:], "scale": 1}
        if self.ending == ".png":
            options["scale"] = _PNG_SCALE
        elif self.ending == ".pdf":
            drawn = _clear_of_the_pdf_margins(drawn, self.width)
            options["scale"] = _CENTIMETRES[self.width] * _PIXELS_PER_CM / _PIXELS[self.width]
        options |= {side: drawn["layout"][side] for side in ("width", "height")}
        # Without MathJax, which Kaleido would fetch, it needs no network.
        return bytes(kaleido.calc_fig_sync(drawn, opts=options, kopts={"mathjax": False}))


def checked_ending(name: str, endings: tuple[str, ...]) -> str:
    """The one of `endings` that a file's name has."""
    for ending in endings:
        if name.lower().endswith(ending):
            return ending
    raise NegprobeError(f"{name} must end in {', '.join(endings[:-1])} or {endings[-1]}.")


def visit_for_print(results: Results, page: str, given: Parameters, access: ModelAccess) -> Visit:
    """The page under the filters of `results`, less any that `given` sets itself."""
    selection, usual = results.selection, Selection()
    filters = {
        "model": selection.models,
        "gender": [selection.gender or ""],
        "sector": selection.sectors,
        "profession": selection.professions,
        "cohort": [selection.cohort] if selection.cohort != usual.cohort else [],
        "protocol": [selection.protocol] if selection.protocol != usual.protocol else [],
    }
    suites = [suite for suite in given.get("suite", ()) if suite not in BUILT_IN_SUITES]
    parameters = {**filters, **given, "suite": suites}
    return visit(results.path, page, parameters, access, has_links=False)


def make(results: Results, figure: Figure, out: Path | None, notify: Notify) -> "go.Figure":
    """Draw the figure, and save it if there is an `out`."""
    import plotly.graph_objects as go

    access = ModelAccess(download_without_asking=True)
    opened = visit_for_print(results, figure.page, figure.given, access)
    if opened.fault or not (view := opened.view):
        raise NegprobeError(opened.fault)
    if not view.chart:
        no_figure = "This view has no figure. `negprobe export` saves rows as a table."
        raise NegprobeError(" ".join(view.warnings) or no_figure)
    for notice in [*view.warnings, *_notices(results, opened.request)]:
        notify(notice)
    drawn, width = figure.drawn(opened.request, view), figure.width
    height = drawn["layout"]["height"] * _CENTIMETRES[width] / _PIXELS[width]
    if height > _TALLEST_CM and figure.ending != ".html":
        wider = ", or give `--width page`" if width is Width.COLUMN else ""
        notify(
            f"This figure is {height:.0f} cm tall, which is more than a page holds. Choose fewer "
            f"rows with --model, --sector or --set{wider}."
        )
    if out:
        with replacing(out, sparing=results.path) as file:
            file.write(figure.content(drawn))
    return go.Figure(drawn)


def _notices(results: Results, request: Request) -> list[str]:
    """How the figure may differ from what was meant. On a page, the controls would show that."""
    chosen = results.selection
    people = {"gender": chosen.gender, "sector": chosen.sectors, "profession": chosen.professions}
    unused = [
        f"This figure cannot be narrowed by {key}, so that filter is ignored."
        for key, value in people.items()
        if value and key not in request.filters
    ]
    return [*unused, *lookup.version_notices(results)]


def _clear_of_the_pdf_margins(figure: Json, width: Width) -> Json:
    """Add room below a figure that is wider than tall, whose foot the margins would cut off."""
    layout = figure["layout"]
    shrinking = _PDF_MARGINS_CM / _CENTIMETRES[width]
    room = math.ceil(max(0, layout["width"] - layout["height"]) * shrinking / (1 - shrinking)) + 2
    taller = {"height": layout["height"] + room, "margin": layout["margin"] | {"b": room}}
    return figure | {"layout": layout | taller}

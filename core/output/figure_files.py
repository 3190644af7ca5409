"""A page's figure, away from the dashboard."""

import math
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
from ..study.suite import BUILT_IN_SUITES
from ..text import listed
from ..views import frame
from ..views.controls import Parameters
from ..views.filters import FILTERS
from ..views.request import Request
from ..views.site import PAGES
from ..views.view import View
from ..views.visit import Visit, visit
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
_FORMATS = (".pdf", ".svg", ".png", ".html")
_PNG_SCALE = 3


def visit_for_print(results: Results, name: str, given: Parameters) -> Visit:
    selection = results.selection
    filters = {
        "model": selection.models,
        "gender": [selection.gender or ""],
        "sector": selection.sectors,
        "profession": selection.professions,
        "cohort": [selection.cohort],
        "protocol": [selection.protocol],
    }
    suites = [suite for suite in given.get("suite", ()) if suite not in BUILT_IN_SUITES]
    parameters = {**filters, **given, "suite": suites}
    access = ModelAccess(download_without_asking=True)
    return visit(results.path, name, parameters, access, has_links=False)


def for_print(request: Request, view: View, width: Width, has_title: bool) -> Json:
    """The view's chart on white. It names its condition, and carries its caption as `meta`."""
    assert view.chart
    canvas = Canvas(_PIXELS[width], _FONT, is_print=True, masks_profanity=not request["profanity"])
    figure = draw(view.chart, canvas, view.headline if has_title else "", request.condition)
    figure["layout"]["meta"] = {"caption": frame.caption(view, request.condition)}
    return figure


def make(
    results: Results,
    name: str,
    given: Parameters,
    out: Path | None,
    width: Width | None,
    notify: Notify,
    title: bool = False,
) -> "go.Figure":
    """The figure of the page `name` under the parameters `given`, saved if there is an `out`."""
    import plotly.graph_objects as go

    name, suffix = name.strip("/") or "overview", out.suffix.lower() if out else ".html"
    if name not in PAGES:
        raise NegprobeError(f"No page is called '{name}'. They are {listed(list(PAGES), 20)}.")
    if suffix not in _FORMATS:
        raise NegprobeError(f"{out} must end in {', '.join(_FORMATS[:-1])} or {_FORMATS[-1]}.")
    opened = visit_for_print(results, name, given)
    view = _checked(opened, given)
    for notice in [*view.warnings, *_notices(results, opened.request)]:
        notify(notice)
    width = width or (Width.PAGE if suffix == ".html" else Width.COLUMN)
    drawn = for_print(opened.request, view, width, title)
    height = drawn["layout"]["height"] * _CENTIMETRES[width] / _PIXELS[width]
    if height > _TALLEST_CM and suffix != ".html":
        wider = ", or give `--width page`" if width is Width.COLUMN else ""
        notify(
            f"This figure is {height:.0f} cm tall, which is more than a page holds. Choose fewer "
            f"rows with --model, --sector or --set{wider}."
        )
    figure = go.Figure(drawn)
    if out:
        if suffix == ".html":
            content = figure.to_html(config={"displayModeBar": False}).encode()
        else:
            content = image(drawn, suffix[1:], width)
        with replacing(out, sparing=results.path) as file:
            file.write(content)
    return figure


def _checked(opened: Visit, given: Parameters) -> View:
    """A page ignores what it cannot use, and says so. A script has nobody to read that."""
    view, request = opened.view, opened.request
    if view is None:
        raise NegprobeError(opened.refusal)
    for control, value in opened.rejected:
        choices = listed(list(control.choices) or ["true", "false"], 12)
        raise NegprobeError(f"{control.key} cannot be '{value}' here. It takes {choices}.")
    for key in given:
        if key not in (*FILTERS, *request.filters, *request.controls):
            keys = listed(list(request.controls), 12) or "none but the filters"
            raise NegprobeError(f"This view has no option '{key}'. Its options are {keys}.")
    if not view.chart:
        no_figure = "This view has no figure. `negprobe export` saves rows as a table."
        raise NegprobeError(" ".join(view.warnings) or no_figure)
    return view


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


def has_chrome() -> bool:
    from choreographer.browsers.chromium import Chromium

    return bool(Chromium.find_browser(skip_local=False))


def _clear_of_the_pdf_margins(figure: Json, width: Width) -> Json:
    """Add room below a figure that is wider than tall, whose foot the margins would cut off."""
    layout = figure["layout"]
    shrinking = _PDF_MARGINS_CM / _CENTIMETRES[width]
    room = math.ceil(max(0, layout["width"] - layout["height"]) * shrinking / (1 - shrinking)) + 2
    taller = {"height": layout["height"] + room, "margin": layout["margin"] | {"b": room}}
    return figure | {"layout": layout | taller}


def image(figure: Json, format: str, width: Width) -> bytes:
    """A PDF has its printed size, so it needs no scaling in a paper."""
    import kaleido
    from kaleido.errors import ChromeNotFoundError

    if format == "pdf":
        figure = _clear_of_the_pdf_margins(figure, width)
    scales = {"png": _PNG_SCALE, "pdf": _CENTIMETRES[width] * _PIXELS_PER_CM / _PIXELS[width]}
    options = {"format": format, "scale": scales.get(format, 1)}
    options |= {side: figure["layout"][side] for side in ("width", "height")}
    try:
        # Without MathJax, which Kaleido would fetch, it needs no network.
        content: bytes = kaleido.calc_fig_sync(figure, opts=options, kopts={"mathjax": False})
    except ChromeNotFoundError as error:
        raise NegprobeError(
            f"Saving {format.upper()} needs Chrome or Chromium, and none was found. Install "
            "either, or run `kaleido_get_chrome`. HTML needs neither."
        ) from error
    return content

"""A page's figure, away from the dashboard."""

from pathlib import Path

import plotly.graph_objects as go

from ..analysis.results import Results
from ..engine.model_access import ModelAccess
from ..errors import NegprobeError, Notify
from ..figures.style import PRINT_GLYPH
from ..options import Width
from ..study.suite import BUILT_IN_SUITES
from ..text import listed
from ..views.options import Parameters
from ..views.pages import PAGES, Shown, show
from ..views.scene import Screen
from .formats import replacing

# At a column of 7.7 cm or a page of 16 cm, the main type is then 7 points or more.
SCREENS = {
    Width.COLUMN: Screen(460, 480, PRINT_GLYPH, has_links=False),
    Width.PAGE: Screen(960, 680, PRINT_GLYPH, has_links=False),
}
_FORMATS = (".pdf", ".svg", ".png", ".html")
_PNG_SCALE = 3


def shown_for_print(results: Results, name: str, given: Parameters, width: Width) -> Shown:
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
    return show(
        results.path, name, parameters, SCREENS[width], ModelAccess(download_without_asking=True)
    )


def make(
    results: Results,
    name: str,
    given: Parameters,
    out: Path | None,
    width: Width | None,
    notify: Notify,
) -> go.Figure:
    name, suffix = name.strip("/") or "overview", out.suffix.lower() if out else ".html"
    if name not in PAGES:
        raise NegprobeError(f"No page is called '{name}'. They are {listed(list(PAGES), 20)}.")
    if suffix not in _FORMATS:
        raise NegprobeError(f"{out} must end in {', '.join(_FORMATS[:-1])} or {_FORMATS[-1]}.")
    shown = shown_for_print(
        results, name, given, width or (Width.PAGE if suffix == ".html" else Width.COLUMN)
    )
    if not shown.view:
        raise NegprobeError(shown.refusal)
    _refuse_unused(shown, given)
    if not shown.view.chart:
        raise NegprobeError(
            " ".join(shown.view.warnings)
            or "This page has rows, and no figure. `negprobe export` saves them."
        )
    for warning in shown.view.warnings:
        notify(warning)
    figure = shown.scene.look().for_print(shown.view.chart, shown.view.finding)
    if out:
        content = (
            figure.to_html(config={"displayModeBar": False}).encode()
            if suffix == ".html"
            else _image(figure, suffix[1:])
        )
        with replacing(out, sparing=results.path) as file:
            file.write(content)
    return figure


def _refuse_unused(shown: Shown, given: Parameters) -> None:
    """A page ignores what it cannot use, and says so. A script has nobody to read that."""
    shared, own = shown.scene.shared, shown.scene.options
    controls = shared.controls | own.controls
    for key, value in shared.ignored + own.ignored:
        choices = listed(list(controls[key].choices) or ["true", "false"], 12)
        raise NegprobeError(f"{key} cannot be '{value}' here. It takes {choices}.")
    for key in given:
        if key not in controls:
            keys = listed(list(own.controls), 12) or "none but the filters"
            raise NegprobeError(f"This view has no option '{key}'. Its options are {keys}.")


def _image(figure: go.Figure, format: str) -> bytes:
    import kaleido
    from kaleido.errors import ChromeNotFoundError

    size = {"width": figure.layout.width, "height": figure.layout.height}
    options = size | {"format": format, "scale": _PNG_SCALE if format == "png" else 1}
    try:
        # Without MathJax, which Kaleido would fetch, it needs no network.
        image: bytes = kaleido.calc_fig_sync(
            figure.to_dict(), opts=options, kopts={"mathjax": False}
        )
    except ChromeNotFoundError as error:
        raise NegprobeError(
            f"Saving {format.upper()} needs Chrome or Chromium, and none was found. Install "
            "either, or run `kaleido_get_chrome`. HTML needs neither."
        ) from error
    # Without this, converters drop the space between a whisker and its label.
    return image.replace(b"<svg", b'<svg xml:space="preserve"', 1) if format == "svg" else image

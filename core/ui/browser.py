"""What runs in the browser: the styles, the links and keys, and the chart."""

from collections.abc import Mapping
from typing import NamedTuple

import streamlit as st

from ..figures.canvas import Canvas, slide_canvas
from ..figures.drawing import draw
from ..views.filters import FILTERS
from ..views.parts import markup
from ..views.request import Request
from ..views.site import PAGES
from ..views.view import View
from . import own_talk
from .assets import asset, with_plotly

_SMALLEST, _LARGEST = 280, 8000
_PHONE = 768
"""Up to this width Streamlit hides the sidebar, and a slide scrolls like a page."""
_BESIDE_THE_PAGE, _WIDEST_PAGE = 300, 1150
"""styles.css sets these widths."""


class Window(NamedTuple):
    width: int = 1280
    height: int = 720


def styles(request: Request) -> str:
    slide = markup.SLIDE_STYLES + asset("slide.css") if request.is_slide else ""
    return f"<style>{markup.STYLES}{asset('styles.css')}{slide}</style>"


def _window() -> Window:
    """As last reported. The first figure is laid out for a laptop, without waiting to be told."""
    match st.session_state.get("browser", {}).get("size"):
        case [int(width), int(height)]:
            size = (min(max(pixels, _SMALLEST), _LARGEST) for pixels in (width, height))
            st.session_state["_window"] = Window(*size)
    window: Window = st.session_state.get("_window", Window())
    return window


def connect(request: Request, talk: Mapping[str, object] | None = None, start: str = "") -> None:
    """`talk` has the steps of the one that is being given. `start` is an address to go on to."""
    given = st.query_params
    data = {
        "page": request.page,
        "pages": [*PAGES, own_talk.PAGE],
        "filters": [*FILTERS, "profanity"],
        "given": [[key, value] for key in given for value in given.get_all(key)],
        "address": request.link_here(),
        "start": start,
        "talk": talk,
        "own": own_talk.for_the_browser(),
        "size": list(_window()),
    }
    component = st.components.v2.component("browser", js=asset("browser.js"))
    component(
        data=data,
        key="browser",
        on_size_change=lambda: None,
        on_own_change=lambda: own_talk.receive(st.session_state["browser"].get("own")),
    )


def _canvas(request: Request) -> Canvas:
    (width, height), masks = _window(), not request["profanity"]
    if width <= _PHONE:
        return Canvas(width - 24, 13 if width < 500 else 15, masks_profanity=masks)
    if request.is_slide:
        return slide_canvas(width, height, masks)
    return Canvas(min(width - _BESIDE_THE_PAGE, _WIDEST_PAGE), 16, masks_profanity=masks)


def chart(request: Request, view: View) -> None:
    """Our own few lines draw it, since `st.plotly_chart` draws every figure twice."""
    assert view.chart
    canvas = _canvas(request)
    data = {"figure": draw(view.chart, canvas), "fills": bool(canvas.height), "alt": view.headline}
    script = with_plotly(asset("chart.js"))
    component = st.components.v2.component("chart", js=script, isolate_styles=False)
    component(data=data, key="chart")

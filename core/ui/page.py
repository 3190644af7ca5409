"""Drawing a page: its controls, its view, and the sidebar."""

from collections.abc import Sequence
from contextlib import nullcontext

import streamlit as st

from ..errors import NegprobeError
from ..views import markup
from ..views.filters import FILTERS
from ..views.pages import FIGURES, PAGES, Shown, show
from ..views.scene import Scene, View
from . import browser, controls, downloads, navigation, server

_CHART = {"displayModeBar": False}


def draw(
    name: str,
    *,
    question: str = "",
    beside_title: Sequence[str] = (),
    rows: Sequence[Sequence[str]] = (),
    below: Sequence[str] = (),
) -> None:
    """The page's controls, by key, go beside its title, in rows under that, or below the figure."""
    bar, waiting = st.container(key="bar"), st.container(key="waiting")
    slide, after = st.container(key="slide"), st.container()
    with waiting:
        shown = _shown(name)
    scene, view = shown.scene, shown.view
    with bar:
        st.html(_styles(scene, view))
        _html("" if scene.presenting else navigation.top_bar(scene))
    with slide:
        with st.container(horizontal=True, vertical_alignment="center", key="title"):
            st.html(markup.block("topic", question or PAGES[name].title))
            _controls(scene, beside_title, labelled=False)
            if scene.presenting:
                st.html(navigation.step_bar(scene), width="content")
        for keys in rows:
            _row(scene, keys)
        notices = [*_ignored_in_link(scene), shown.refusal, *(view.warnings if view else [])]
        words = [markup.heading(view.finding), view.lead] if view else []
        st.html(
            markup.block(
                "words", markup.join(*words, *(markup.block("notice", n) for n in notices))
            )
        )
        if view:
            _view(scene, view)
    with after:
        if view and not scene.presenting:
            _row(scene, below)
            _html(markup.join(markup.block("caption", view.how_to_read), view.details))
    _sidebar(scene)
    with bar:
        browser.connect(scene)


def _shown(name: str) -> Shown:
    given, place = controls.parameters(), st.empty()

    def progress(done: float) -> None:
        place.progress(done, "Swapping the twin's states in, layer by layer")

    with (
        st.spinner("Asking the model", show_time=True)
        if PAGES[name].is_live(given)
        else nullcontext()
    ):
        shown = show(
            server.database_path(), name, given, browser.screen(), server.access(), progress
        )
    place.empty()
    return shown


def _html(html: str) -> None:
    if html:
        st.html(html)


def _styles(scene: Scene, view: View | None) -> str:
    slide = browser.asset("slide.css") if scene.is_slide else ""
    least = view.chart.layout.height if view and view.chart else 0
    sizes = f"[data-testid=stMain] {{ --type: {scene.look().font + 1}px; --chart: {least}px; }}"
    return f"<style>{markup.STYLES}{browser.asset('styles.css')}{slide}{sizes}</style>"


def _controls(scene: Scene, keys: Sequence[str], labelled: bool = True) -> None:
    for key in keys:
        if key in scene.options.controls:
            controls.draw(scene, scene.options.controls[key], labelled)


def _row(scene: Scene, keys: Sequence[str]) -> None:
    if set(keys) & set(scene.options.controls):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _controls(scene, keys)


def _view(scene: Scene, view: View) -> None:
    for model in view.downloadable:
        try:
            downloads.model_button(model)
        except NegprobeError as error:
            st.html(markup.block("notice", str(error)))
    if view.chart:
        with st.container(key="chart"):
            st.plotly_chart(
                view.chart,
                height="stretch" if scene.is_slide else "content",
                config=_CHART,
                key="figure",
                alt=view.finding,
            )
    if not scene.presenting:
        with st.container(
            horizontal=True, horizontal_alignment="right", vertical_alignment="center"
        ):
            downloads.image_buttons(scene, view)
            downloads.csv_button(scene, view)
            if scene.page in FIGURES:
                st.html(markup.anchor(scene.sentences_address(), "→ Sentences"), width="content")
    _html(view.example)


def _sidebar(scene: Scene) -> None:
    with st.sidebar:
        for key in ("presenter", *FILTERS, "profanity"):
            if key in scene.shared.controls and key not in scene.unused_filters:
                controls.draw(scene, scene.shared.controls[key], wide=True)


def _ignored_in_link(scene: Scene) -> list[str]:
    ignored = scene.shared.ignored + scene.options.ignored
    if not ignored or controls.came_from_a_control():
        return []
    asked = ", ".join(f"{key} '{value[:40]}'" for key, value in ignored[:4])
    how = " `negprobe run MODEL` adds a model." * ("model" in dict(ignored))
    return [
        f"This link asks for {asked}, which is not on offer here, so that part is ignored. The "
        f"pickers list what there is.{how}"
    ]

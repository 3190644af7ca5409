"""The one frame of every page and slide: question, headline, example, chart, and then detail."""

from contextlib import nullcontext
from dataclasses import replace

import streamlit as st
from markupsafe import Markup

from ..errors import NegprobeError
from ..views import frame
from ..views.controls import Parameters, Query
from ..views.parts import markup
from ..views.request import Request
from ..views.site import PAGES
from ..views.view import View
from ..views.visit import Visit, visit
from . import browser, downloads, filter_bar, hosting, navigation, own_talk, presenting, widgets
from .presenting import Place


def draw(name: str) -> None:
    top, waiting = st.container(key="top"), st.container(key="waiting")
    given = widgets.parameters()
    place = presenting.place_of(name, given)
    with waiting:
        opened = _visit(name, given | place.parameters if place else given)
    request, view = opened.request, opened.view
    with top:
        st.html(browser.styles(request))
        if not place:
            browser.connect(request)
            filter_bar.draw(request)
        elif start := presenting.start(place, name, given):
            browser.connect(request, start=start)
            return
        else:
            browser.connect(request, presenting.steps(place, request))
    with st.container(key="frame"):
        _html(request, frame.question(opened.question))
        _first_controls(request)
        view = _answer(opened, presenting.headline(place, request) if place else "")
        if not request.is_slide:
            _controls(request, "usual")
        if view:
            _offer_downloads(request, view)
            _html(request, view.body)
            if view.chart and not view.body:
                browser.chart(request, view)
            _html(request, frame.notes(view))
    if place:
        _slide_edge(request, place)
        presenting.prepare(place, request)
    else:
        _detail(request, view)
        st.sidebar.html(navigation.menu(request))


def _visit(name: str, given: Parameters) -> Visit:
    place = st.empty()

    def progress(done: float) -> None:
        place.progress(done, "Working through the layers")

    is_live = PAGES[name].is_live(Query(given))
    with st.spinner("Asking the model", show_time=True) if is_live else nullcontext():
        path, access = hosting.database_path(), hosting.access()
        opened = visit(path, name, given, access, progress=progress, waits=False)
    place.empty()
    return opened


def _answer(opened: Visit, headline: str) -> View | None:
    """Draw the headline, and a view's answers as they arrive. It gives the finished view."""
    request, view, place = opened.request, opened.view, st.empty()
    notices = [*_rejected(opened), opened.refusal]
    while view and view.ask_next:
        with place:
            words = frame.answer(view, request.scope, notices)
            _html(request, markup.block("arriving", words, view.body))
        view = view.ask_next()
    if view and headline:
        view = replace(view, headline=headline)
    with place:
        _html(request, frame.answer(view, request.scope, notices))
    return view


def _first_controls(request: Request) -> None:
    if widgets.visible(request.controls.values(), "first"):
        with st.container(key="asking"):
            _controls(request, "first")
            widgets.focus_the_sentence(request)


def _html(request: Request, html: Markup) -> None:
    if html:
        st.html(frame.shown(request, html))


def _controls(request: Request, place: str) -> None:
    """The page's controls for one place. Those behind a button go with its first row."""
    every = request.controls.values()
    shown = widgets.visible(every, place)
    first_place = "first" if widgets.visible(every, "first") else "usual"
    folded = widgets.visible(every, "folded") if place == first_place else []
    for control in shown:
        if control.widget == "sentence":
            widgets.draw(request, control)
    in_a_row = [control for control in shown if control.widget != "sentence"]
    if not (in_a_row or folded):
        return
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key=place):
        for control in in_a_row:
            widgets.draw(request, control, is_labelled=place == "below")
        if folded:
            with st.popover("Options", key="fold-options"):
                for control in folded:
                    widgets.draw(request, control, is_labelled=True)


def _offer_downloads(request: Request, view: View) -> None:
    if not view.downloadable:
        return
    with st.container(horizontal=True, gap="xsmall", key="downloads"):
        for model, label in view.downloadable.items():
            try:
                downloads.model_button(model, label)
            except NegprobeError as error:
                _html(request, markup.prose("notice", str(error)))


def _slide_edge(request: Request, place: Place) -> None:
    """A slide's own controls stay hidden until the mouse moves."""
    with st.container(horizontal=True, vertical_alignment="center", key="edge"):
        _controls(request, "usual")
        st.html(presenting.links(place, request), width="content")
    with st.container(key="back"):
        _html(request, presenting.way_back(place, request))


def _detail(request: Request, view: View | None) -> None:
    if view:
        has_sentences = view.evidence and not view.evidence.search
        address = request.link_to_sentences() if has_sentences else ""
        links = markup.link(address, "The sentences")
        _html(request, markup.block("folds", frame.folds(view), links))
    with st.container(horizontal=True, vertical_alignment="center", key="onward"):
        if view:
            downloads.save_menu(request, view)
            own_talk.add_button(request)
        _html(request, markup.block("next", navigation.next_page(request)))
    if view:
        _controls(request, "below")


def _rejected(opened: Visit) -> list[str]:
    if not opened.rejected or widgets.came_from_a_widget():
        return []
    asked = ", ".join(f"{control.key} '{value[:40]}'" for control, value in opened.rejected[:4])
    notice = f"This link asks for {asked}, which is not on offer here, so that part is ignored."
    if any(control.key == "model" for control, _ in opened.rejected):
        notice += " `negprobe run MODEL` adds a model."
    return [notice]

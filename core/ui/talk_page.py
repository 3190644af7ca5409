"""The page on which a visitor arranges their talk, presents it and takes it away."""

from dataclasses import replace

import streamlit as st
from markupsafe import Markup

from ..analysis.results import Results
from ..engine.model_access import ModelAccess
from ..errors import NegprobeError
from ..output import chromium, report_file
from ..study.reading.files import MAX_FILE_BYTES, InMemory, decoded
from ..text import counted, tidy
from ..views import frame, talk
from ..views.controls import Query
from ..views.parts import markup
from ..views.request import Request
from ..views.site import PAGES
from ..views.talk import Slide, Talk
from ..views.visit import Visit, ignore_progress, visit
from . import browser, hosting, navigation, own_talk
from .presenting import Place

_FORMATS = {"PowerPoint": ".pptx", "PDF": ".pdf", "HTML": ".html"}
_REFUSAL = "_talk_refusal"


def draw() -> None:
    results, access = Results(hosting.database_path()), hosting.access()
    request = Request(own_talk.PAGE, Query({}), results, access, ignore_progress)
    with st.container(key="top"):
        st.html(browser.styles(request))
        browser.connect(request)
    refusal = st.session_state.pop(_REFUSAL, "")
    try:
        slides = own_talk.read()
    except NegprobeError as error:
        slides, refusal = (), refusal or str(error)
    title = f"Your talk has {counted(len(slides), 'slide') if slides else 'no slides yet'}"
    advice = "“Add to talk”, under any chart, adds that view. This browser keeps the list."
    words = [markup.heading(title, 1), markup.prose("notice", refusal), advice]
    st.html(markup.block("words", *words))
    ending = ""
    with st.container(horizontal=True, vertical_alignment="center", key="talk-actions"):
        if slides:
            ending = _actions(slides, request)
        else:
            ours = hosting.served_talk()[: own_talk.most_slides()]
            st.button("Start from this dashboard's talk", on_click=own_talk.keep, args=(ours,))
    with st.container(key="talk-made"):
        if ending:
            _make(slides, request, ending)
    for index, slide in enumerate(slides):
        _row(slides, index, _visit(slide, request))
    st.file_uploader(
        "Open a saved talk, in place of this one",
        key="talk-file",
        on_change=_open,
        max_upload_size=MAX_FILE_BYTES // 10**6,
        width=460,
    )
    st.sidebar.html(navigation.menu(request))


def _visit(slide: Slide, request: Request) -> Visit:
    given = {**slide.given, "presenter": ["true"]}
    path, is_stored = request.results.path, not slide.is_live
    return visit(path, slide.page, given, request.access, with_view=is_stored)


def _actions(slides: Talk, request: Request) -> str:
    """It gives the ending of the file that was just asked for, if any."""
    first = Place(slides, is_own=True, number=1).addresses({})[0]
    st.html(markup.block("start", markup.link(first, "▶ Present")), width="content")
    # Slides start a Chrome on the server, which a stranger should not be able to do.
    has_slides = not request.access.public and chromium.is_installed()
    offered = {label: one for label, one in _FORMATS.items() if has_slides or one == ".html"}
    pressed = [ending for label, ending in offered.items() if st.button(label)]
    st.download_button("Save the list", talk.as_text(slides), "talk.txt", on_click="ignore")
    return pressed[0] if pressed else ""


def _make(slides: Talk, request: Request, ending: str) -> None:
    access = ModelAccess(public=True) if request.access.public else request.access
    try:
        with st.spinner("Drawing the slides", show_time=True):
            content = report_file.of_a_talk(request.results, slides, ending, access)
    except NegprobeError as error:
        st.html(markup.prose("notice", str(error)))
        return
    name = f"talk{ending}"
    st.download_button(f"Download {name}", content, name, on_click="ignore", type="primary")


def _row(slides: Talk, index: int, opened: Visit) -> None:
    slide, request = slides[index], opened.request
    link = markup.link(f".{replace(slide, headline='')}", PAGES[slide.page].title)
    detail = opened.fault or request["sentence"] or request.condition
    about = markup.block(
        "negated" if opened.fault else "about", markup.with_small_print(link, detail)
    )
    key = f"headline-{index}-{hash(str(slide))}"
    with st.container(horizontal=True, vertical_alignment="center", key=f"slide-{index + 1}"):
        st.html(Markup("<b>{}</b>").format(index + 1), width=24)
        st.html(markup.masked(about), width=250)
        st.text_input(
            f"Headline of slide {index + 1}",
            slide.headline,
            key=key,
            max_chars=talk.LONGEST_HEADLINE,
            placeholder=frame.shown(request, opened.view.headline) if opened.view else "Headline",
            label_visibility="collapsed",
            on_change=_retitle,
            args=(index, key),
        )
        for label, name, step in (("↑", "up", -1), ("↓", "down", 1)):
            st.button(
                label,
                key=f"{name}-{index + 1}",
                disabled=not 0 <= index + step < len(slides),
                on_click=_move,
                args=(index, step),
            )
        st.button("Remove", key=f"remove-{index + 1}", on_click=_remove, args=(index,))


def _retitle(index: int, key: str) -> None:
    slides = list(own_talk.slides())
    slides[index] = replace(slides[index], headline=tidy(st.session_state[key]))
    own_talk.keep(slides)


def _move(index: int, step: int) -> None:
    slides = list(own_talk.slides())
    slides.insert(index + step, slides.pop(index))
    own_talk.keep(slides)


def _remove(index: int) -> None:
    own_talk.keep([slide for at, slide in enumerate(own_talk.slides()) if at != index])


def _open() -> None:
    if not (file := st.session_state["talk-file"]):
        return
    try:
        text = decoded(InMemory(file.name, ""), file.getvalue())
        slides = talk.read(InMemory(file.name, text), own_talk.most_slides())
        talk.check(slides, hosting.database_path(), hosting.access())
        own_talk.keep(slides)
    except NegprobeError as error:
        st.session_state[_REFUSAL] = str(error)

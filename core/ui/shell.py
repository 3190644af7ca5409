"""Runs around every page: navigation, styles, the sidebar, and refusals."""

from contextlib import suppress
from pathlib import Path

import streamlit as st

from ..analysis.results import Results
from ..errors import NegprobeError
from ..study.catalogue import KNOWN_MODELS
from . import controls, markup, navigation
from .filters import draw_filters
from .server import database_path
from .view import View

_STYLES = Path(__file__).with_name("styles.css")


def run() -> None:
    page = navigation.draw()
    st.set_page_config(
        page_title=f"{page.title} · negprobe", layout="wide", initial_sidebar_state=264
    )
    path, problem = database_path(), None
    results, suite = Results(path), None
    with st.sidebar:
        presenting = controls.switch("Presenter mode", "presenter")
        try:
            results, suite = draw_filters(path)
        except NegprobeError as error:
            problem = error
            results = _readable_or_empty(path)
        profanity = controls.switch("Show profanity", "profanity")
    larger = "[data-testid=stMain] { --type: 1.25; }" if presenting else ""
    st.html(f"<style>{_STYLES.read_text(encoding='utf-8')}{larger}</style>")
    st.session_state["_view"] = View(results, suite, presenting, profanity)
    link_notice = st.empty()
    is_probe = page.url_path == "probe"
    try:
        if problem and not is_probe:
            markup.heading(page.title)
            raise problem
        page.run()
        if not (presenting or is_probe):
            _name_missing_models(results)
    except NegprobeError as error:
        markup.notice(str(error))
    if ignored := controls.ignored_in_link():
        asked = ", ".join(f"{key} '{value[:40]}'" for key, value in ignored[:4])
        how = " `negprobe run MODEL` adds a model." if "model" in dict(ignored) else ""
        with link_notice:
            markup.notice(
                f"This link asks for {asked}, which is not in this database, so that part is "
                f"ignored. The pickers list what there is.{how}"
            )


def _readable_or_empty(path: Path) -> Results:
    """The probe works whatever is wrong with the database."""
    with suppress(NegprobeError):
        if Results(path).contents:
            return Results(path)
    return Results(path / "nothing")


def _name_missing_models(results: Results) -> None:
    paper = [model for model in KNOWN_MODELS.values() if model.in_paper]
    not_run = [m.name for m in paper if m.hub and m.name not in results.stored_models]
    unavailable = ", ".join(model.name for model in paper if not model.hub)
    text = f"Unavailable: the authors' own {unavailable}, whose weights are not public."
    if not_run:
        command = f"`negprobe run {' '.join(not_run)}`"
        text = (
            f"Models of the paper's that are not run here: {', '.join(not_run)}. {command} adds "
            f"them. {text}"
        )
    markup.caption(text)

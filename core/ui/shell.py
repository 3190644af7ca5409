"""What Streamlit runs for every visit."""

from pathlib import Path

import streamlit as st

from . import server
from .assets import with_plotly

_SCRIPTS = Path(__file__).resolve().parents[2] / "pages"


def run() -> None:
    _start_loading_plotly()
    # Imported here, so that the server can answer the browser while the views are still loading.
    server.import_the_pages()
    from ..views.site import PAGES
    from . import own_talk

    titles = {name: page.title for name, page in PAGES.items()} | {own_talk.PAGE: own_talk.TITLE}
    pages = [
        st.Page(
            _SCRIPTS / f"{name.replace('-', '_')}.py",
            title=title,
            url_path=name,
            default=name == "overview",
        )
        for name, title in titles.items()
    ]
    page = st.navigation(pages, position="hidden")
    title = f"{page.title} · negprobe"
    st.set_page_config(page_title=title, layout="wide", initial_sidebar_state="locked")
    page.run()


def _start_loading_plotly() -> None:
    """The browser does that while the server computes the first view."""
    place = st.empty()
    if not st.session_state.get("_has_plotly"):
        st.session_state["_has_plotly"] = True
        script = with_plotly("export default () => void loadPlotly();")
        with place.container(key="early"):
            st.html("<span></span>")  # Streamlit fetches the code for an element on first use
            st.components.v2.component("plotly", js=script)(key="plotly")

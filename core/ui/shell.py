"""What Streamlit runs for every visit."""

from pathlib import Path

import streamlit as st

from . import server

_SCRIPTS = Path(__file__).resolve().parents[2] / "pages"


def run() -> None:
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

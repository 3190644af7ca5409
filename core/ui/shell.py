"""What Streamlit runs for every visit."""

from pathlib import Path

import streamlit as st

from . import server

_SCRIPTS = Path(__file__).resolve().parents[2] / "pages"


def run() -> None:
    # Imported here, so that the server can answer the browser while the views are still loading.
    server.import_the_pages()
    from ..views.site import PAGES

    pages = [
        st.Page(
            _SCRIPTS / f"{name.replace('-', '_')}.py",
            title=page.title,
            url_path=name,
            default=name == "overview",
        )
        for name, page in PAGES.items()
    ]
    page = st.navigation(pages, position="hidden")
    title = f"{page.title} · negprobe"
    st.set_page_config(page_title=title, layout="wide", initial_sidebar_state="locked")
    page.run()

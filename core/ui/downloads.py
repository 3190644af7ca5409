"""Saving a view as a figure or as CSV, and offering a model as a download."""

import io
from concurrent.futures import ThreadPoolExecutor, wait

import streamlit as st

from ..options import Width
from ..output import chromium, formats
from ..output.figure_files import Figure
from ..scoring.loading.locating import (
    download_megabytes,
    download_size,
    locate,
    megabytes_downloaded,
)
from ..views import frame
from ..views.request import Request
from ..views.view import View
from ..views.visit import saved_numbers
from .assets import asset, with_plotly

_BUTTONS = '<button data-format="svg">SVG</button><button data-format="png">PNG</button>'
_STYLE = """
button {
  background: none; border: 0; color: var(--st-text-color); cursor: pointer;
  font: inherit; padding: 0 1rem 0 0;
}
button:last-child { padding: 0; }
button:hover { color: var(--st-primary-color); }
"""
_WIDTHS = {Width.COLUMN: "One column", Width.PAGE: "The whole page"}


def save_menu(request: Request, view: View) -> None:
    """Its content is built only once it is open, which keeps every redraw quick."""
    is_a_list = view.evidence and view.evidence.search
    if not (view.chart or is_a_list):
        return
    menu = st.popover("Save", type="tertiary", key="fold-save", on_change="rerun")
    if not menu.open:
        return
    with menu:
        if view.chart:
            _figure_buttons(request, view)
        name = f"negprobe-{view.name}.csv"
        label = "Every sentence that matches, as CSV" if is_a_list else "The numbers, as CSV"
        st.download_button(label, lambda: _csv(request, view), name, "text/csv", on_click="ignore")


def _figure_buttons(request: Request, view: View) -> None:
    """The same figure as `negprobe figure` saves."""
    width = st.radio("A figure for", _WIDTHS, format_func=_WIDTHS.__getitem__, horizontal=True)
    has_title = st.toggle("With its headline")
    wanted = Figure(request.page, request.query.given, ".pdf", width, has_title)
    figure, name = wanted.drawn(request, view), f"negprobe-{view.name}"
    with st.container(horizontal=True, vertical_alignment="center"):
        # A PDF starts a Chrome on the server, which a stranger should not be able to do.
        if not request.access.public and chromium.is_installed():
            st.download_button(
                "PDF",
                lambda: wanted.content(figure),
                f"{name}.pdf",
                on_click="ignore",
                type="tertiary",
            )
        script = with_plotly(asset("save_images.js"))
        buttons = st.components.v2.component("save_images", html=_BUTTONS, css=_STYLE, js=script)
        buttons(data={"figure": figure, "name": name}, key="images", width="content")
    st.caption("A caption to use")
    st.code(frame.caption(view, request.condition), language=None, wrap_lines=True, width=460)


def _csv(request: Request, view: View) -> bytes:
    file = io.BytesIO()
    if (evidence := view.evidence) and evidence.search:
        series = [one for part in evidence.parts.values() for one in part.series]
        results = evidence.results.narrowed(models=tuple(view.models))
        formats.write_csv(results.sentences(series, evidence.search), file)
    else:
        formats.write_csv([saved_numbers(request, view)], file)
    return file.getvalue()


def model_button(model: str, label: str) -> None:
    """A download starts only when the viewer agrees to it."""
    place = st.empty()
    if not place.button(f"Download {label} ({download_size(model)})", key=f"download-{model}"):
        return
    total = download_megabytes(model)
    pool = ThreadPoolExecutor(1)
    download = pool.submit(locate, model)
    pool.shutdown(wait=False)  # the download goes on if the viewer leaves the page
    while wait([download], timeout=0.5).not_done:
        fetched = megabytes_downloaded(model)
        place.progress(min(fetched / total, 1.0) if total else 0.0, f"Downloaded {fetched:,} MB")
    place.empty()
    download.result()
    st.rerun()

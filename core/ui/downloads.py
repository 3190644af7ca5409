"""Offering a view as SVG, PNG and CSV, and a model as a download."""

import io
from concurrent.futures import ThreadPoolExecutor, wait

import streamlit as st

from ..analysis.series import series_of
from ..output import formats, tables
from ..scoring.loading import hub
from ..scoring.loading.locating import download_megabytes, download_size, locate, wanted
from ..views.scene import Scene, View
from .browser import asset

_BUTTONS = '<button data-format="svg">SVG</button><button data-format="png">PNG</button>'
_STYLE = """
button {
  background: none; border: 0; color: var(--st-text-color); cursor: pointer;
  font: inherit; font-size: 0.875rem; padding: 0.3rem 1rem 0.3rem 0;
}
button:hover { color: var(--st-primary-color); }
"""


def image_buttons(scene: Scene, view: View) -> None:
    if view.chart:
        script = asset("export_buttons.js")
        buttons = st.components.v2.component("export_buttons", html=_BUTTONS, css=_STYLE, js=script)
        figure = scene.look().for_print(view.chart, view.finding)
        buttons(
            data={"figure": figure.to_json(), "name": f"negprobe-{view.name}"},
            key="images",
            width="content",
        )


def csv_button(scene: Scene, view: View) -> None:
    """Its numbers or, if it has none, its rows: all that match, and not only this page of them."""

    def content() -> bytes:
        file = io.BytesIO()
        if view.numbers.empty and view.search:
            formats.write_csv(
                tables.sentences(scene.results, series_of(view.behind), view.search), file
            )
        else:
            formats.write_csv([view.numbers], file)
        return file.getvalue()

    if view.chart or view.search:
        name = f"negprobe-{view.name}.csv"
        st.download_button("CSV", content, name, "text/csv", on_click="ignore", type="tertiary")


def model_button(model: str) -> None:
    """A download starts only when the viewer agrees to it."""
    place = st.empty()
    if not place.button(f"Download the model ({download_size(model)})", key=f"download-{model}"):
        return
    total = download_megabytes(model)
    pool = ThreadPoolExecutor(1)
    download = pool.submit(locate, model)
    pool.shutdown(wait=False)  # the download goes on if the viewer leaves the page
    while wait([download], timeout=0.5).not_done:
        fetched = hub.megabytes_fetched(str(wanted(model).base))
        place.progress(min(fetched / total, 1.0) if total else 0.0, f"Downloaded {fetched:,} MB")
    place.empty()
    download.result()
    st.rerun()

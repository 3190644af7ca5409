"""Showing a figure, and offering it as SVG, PNG and CSV."""

from pathlib import Path

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ..figures.style import SLIDE_WIDTH
from ..output.export import to_csv

_SCRIPT = Path(__file__).with_name("export_buttons.js").read_text(encoding="utf-8")
_BUTTONS = '<button data-format="svg">SVG</button><button data-format="png">PNG</button>'
_STYLE = """
button {
  background: none; border: 0; color: var(--st-text-color); cursor: pointer;
  font: inherit; font-size: 0.875rem; padding: 0.3rem 1rem 0.3rem 0;
}
button:hover { color: var(--st-primary-color); }
"""
# The exported type is Helvetica, which runs wider than the page's.
_EXPORT_WIDTH = int(SLIDE_WIDTH * 1.12)


def chart(figure: go.Figure, name: str) -> None:
    st.plotly_chart(figure, key=f"chart-{name}", config={"displayModeBar": False})


def image_buttons(figure: go.Figure, name: str) -> None:
    buttons = st.components.v2.component("export_buttons", html=_BUTTONS, css=_STYLE, js=_SCRIPT)
    data = {"figure": figure.to_json(), "name": f"negprobe-{name}", "width": _EXPORT_WIDTH}
    buttons(data=data, key=f"images-{name}", width="content")


def csv_button(frame: pd.DataFrame, name: str) -> None:
    st.download_button(
        "CSV",
        lambda: to_csv(frame),
        f"negprobe-{name}.csv",
        "text/csv",
        key=f"csv-{name}",
        on_click="ignore",
        type="tertiary",
    )

"""What Streamlit runs for every visit."""

import streamlit as st

from . import navigation


def run() -> None:
    page = navigation.current_page()
    st.set_page_config(
        page_title=f"{page.title} · negprobe", layout="wide", initial_sidebar_state=264
    )
    page.run()

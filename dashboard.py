"""The Streamlit entry point: `streamlit run dashboard.py`, or `negprobe dashboard`."""

import streamlit as st

from core.ui import server, shell

app = st.App(shell.run, routes=server.ROUTES, lifespan=server.lifespan)

"""The dashboard: Streamlit's widgets and a little of the browser, around the views."""

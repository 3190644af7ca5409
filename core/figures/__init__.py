"""Charts: `charts.py` says what one shows, and `drawing.py` turns that into a Plotly figure."""

"""What each page shows: a request goes in, and a view comes out. Nothing here uses Streamlit."""

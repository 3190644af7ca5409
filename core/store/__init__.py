"""The DuckDB store. All SQL lives in this package."""

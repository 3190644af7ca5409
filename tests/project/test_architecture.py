"""The layers themselves are held by import-linter: see pyproject.toml."""

import subprocess
import sys

from helpers import ROOT

HEAVY = {"torch", "transformers", "duckdb", "streamlit", "pandas", "numpy", "pydantic"}


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "core", "--help"]
    finished = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "dashboard" in finished.stdout
    assert not imported & HEAVY

import ast
import subprocess
import sys

import pytest

from helpers import ROOT

MAY_IMPORT = {
    "torch": ("core/scoring/", "core/finetune/"),
    "transformers": ("core/scoring/", "core/finetune/"),
    "duckdb": ("core/store/",),
    "streamlit": ("core/ui/", "pages/", "dashboard.py"),
}


@pytest.mark.parametrize("library", MAY_IMPORT)
def test_each_library_stays_in_its_layer(library):
    importers = set()
    for path in [*ROOT.glob("core/**/*.py"), *ROOT.glob("pages/*.py"), *ROOT.glob("*.py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
            if library in {name.split(".")[0] for name in names}:
                importers.add(path.relative_to(ROOT).as_posix())
    assert importers
    assert [path for path in importers if not path.startswith(MAY_IMPORT[library])] == []


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "core", "--help"]
    finished = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "dashboard" in finished.stdout
    assert not imported & {*MAY_IMPORT, "pandas", "numpy", "pydantic"}

"""The wheel, installed outside the checkout and used from an empty folder."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from benchmarks.browser import chromium, serving, settle
from core.store.database import SHIPPED
from helpers import QUICK, ROOT, program, sql

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="assumes a POSIX venv")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A new environment's bin and site-packages. It borrows this one's dependencies."""
    root = tmp_path_factory.mktemp("install")
    ignored = shutil.ignore_patterns(".venv", ".git", "build", "models", "*.egg-info", ".*_cache")
    source = shutil.copytree(ROOT, root / "source", ignore=ignored)
    subprocess.run([sys.executable, "-m", "build", "--outdir", root / "dist", source], check=True)
    shutil.rmtree(source)
    venv.create(root / "env")
    [wheel], [site] = root.glob("dist/*.whl"), root.glob("env/lib/*/site-packages")
    pip = [sys.executable, "-m", "pip", "--python", root / "env/bin/python"]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", wheel], check=True)
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return root / "env/bin", site


def test_only_negprobe_lands_in_site_packages(installed):
    folders = {path.name.partition("-")[0] for path in installed[1].iterdir() if path.is_dir()}
    assert folders == {"negprobe"}
    for path in (*ROOT.glob("core/**/*.*"), *ROOT.glob("pages/*.py")):
        if "__pycache__" not in path.parts:
            assert (installed[1] / "negprobe" / path.relative_to(ROOT)).exists()


def test_run_adds_a_model_beside_the_shipped_ones(installed, tiny, tmp_path):
    commands, site = installed
    subprocess.run([commands / "negprobe", "run", tiny("bert"), *QUICK], cwd=tmp_path, check=True)
    models = "SELECT name FROM models"
    assert sql(tmp_path / "results.duckdb", models) == [*sql(SHIPPED, models), ("tiny-bert",)]
    assert Path(site, "negprobe/results.duckdb").read_bytes() == SHIPPED.read_bytes()
    script = "import negprobe; print(*negprobe.summary().model)"
    assert b"roberta-base" in subprocess.check_output(
        [commands / "python", "-c", script], cwd=tmp_path
    )


@pytest.mark.browser
def test_the_dashboard_shows_the_shipped_results(installed, tmp_path):
    with (
        chromium(program("chromium")) as browser,
        serving(command=[installed[0] / "negprobe"], folder=tmp_path) as (address, _),
    ):
        page = browser.new_page()
        page.goto(f"{address}/rank-curves?view=Curves")
        settle(page, ".annotation-text")
        assert "roberta-base" in page.locator(".annotation-text").all_text_contents()
    assert list(tmp_path.iterdir()) == []


def test_it_declares_its_types_and_version(installed, tmp_path):
    assert (installed[1] / "negprobe/py.typed").exists()
    script = (
        "import negprobe, importlib.metadata as m; assert negprobe.__version__ == "
        "m.version('negprobe')"
    )
    subprocess.run([installed[0] / "python", "-c", script], cwd=tmp_path, check=True)


BROWSING_ONLY = """
import sys
for name in ("torch", "transformers", "huggingface_hub", "accelerate", "psutil"):
    sys.modules[name] = None
import negprobe
print(negprobe.figure("probe").layout.meta["caption"], len(negprobe.summary()))
negprobe.figure("overview")
try:
    negprobe.probe("A ___.", "gpt2")
except negprobe.NegprobeError as error:
    print(error)
"""


def test_browsing_needs_no_torch(installed, tmp_path):
    output = subprocess.check_output(
        [installed[0] / "python", "-c", BROWSING_ONLY], cwd=tmp_path, text=True
    )
    assert "What do five models say?" in output
    assert "can only browse" in output

import os
import shutil
import sys
from functools import cache
from pathlib import Path

import pytest

from core.cli import main
from core.study.catalogue import EXAMPLES
from core.study.items import BUILT_IN_SETS, EVERYDAY
from helpers import QUICK, SMALL_LISTS, Finished, program

# Tiny models gain nothing from threads, and lose much when the machine is busy.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """`make check` leaves out every test that builds a model, directly or through a fixture."""
    for item in items:
        if "tiny" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def no_folding_by_the_clock():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("core.store.writer.FOLD_EVERY_SECONDS", 1e9)
        yield


@pytest.fixture(scope="session", autouse=True)
def one_small_item_set_in_a_default_run():
    """The other two have 1,680 sentences, which would take most of each such run."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("core.engine.run.plan.BUILT_IN_SETS", (EVERYDAY,))
        yield


@pytest.fixture(scope="session", autouse=True)
def no_probe_examples():
    """A random causal model finds every word alike, so ranking a tracked one takes it minutes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("core.engine.run.examples.EXAMPLES", [])
        yield


@pytest.fixture
def every_item_set(monkeypatch):
    """Makes a default run whole again."""
    monkeypatch.setattr("core.engine.run.plan.BUILT_IN_SETS", BUILT_IN_SETS)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Gives the folder of a tiny model of any kind in tiny.RECIPES."""
    from tiny import build

    root = tmp_path_factory.mktemp("models")
    build_once = cache(build)
    return lambda kind, seed=0: build_once(kind, root / str(seed) / f"tiny-{kind}", seed)


def _call(arguments):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stopped:
        patch.setattr(sys, "argv", ["negprobe", *map(str, arguments)])
        main()
    return stopped.value.code


@pytest.fixture
def negprobe(capsys, tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capsys.readouterr()
        return Finished(_call(arguments), *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def study_db(tiny, tmp_path_factory):
    """A masked and a causal model on the sample lists, and the first under both protocols."""
    db = tmp_path_factory.mktemp("study") / "study.duckdb"
    runs = [
        [tiny("roberta"), tiny("bert"), "--inside"],
        [tiny("gpt2"), "--templates", "negated,unrelated", "--ranks", "0"],
        [tiny("roberta"), "--suite", "paper", "--rounds", "2"],
        [tiny("roberta"), "--suite", "paper", "--protocol", "published"],
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("core.engine.run.examples.EXAMPLES", EXAMPLES)
        for options in runs:
            assert _call(["run", *options, *SMALL_LISTS, "--db", db]) == 0
    return db


@pytest.fixture
def db(study_db, tmp_path):
    return Path(shutil.copy(study_db, tmp_path / "copy.duckdb"))


@pytest.fixture
def quick_run(negprobe, tiny):
    def run(db, *more, model=None):
        return negprobe("run", model or tiny("bert"), "--db", db, *QUICK, *more)

    return run


@pytest.fixture(scope="session")
def nine_models(tmp_path_factory):
    from benchmarks.synthetic import synthesise

    path = tmp_path_factory.mktemp("nine") / "nine.duckdb"
    synthesise(path, rounds=1)
    return path


@pytest.fixture(scope="session")
def reference():
    folder = os.environ.get("NEGPROBE_REFERENCE_DIR")
    if not folder:
        pytest.skip("NEGPROBE_REFERENCE_DIR does not name the study authors' files")
    return Path(folder)


@pytest.fixture
def rows(nine_models, tmp_path):
    return Path(shutil.copy(nine_models, tmp_path / "rows.duckdb"))


@pytest.fixture(scope="module")
def browser():
    from benchmarks.browser import chromium

    with chromium(program("chromium")) as opened:
        yield opened


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(120_000)
        yield context.new_page()

import shutil
from pathlib import Path

import pytest

from benchmarks.browser import serving
from core.store.database import SHIPPED


@pytest.fixture(scope="package")
def shipped_server():
    with serving("--db", SHIPPED) as running:
        yield running


@pytest.fixture
def shipped(shipped_server):
    """The address of a dashboard on the shipped results."""
    return shipped_server[0]


@pytest.fixture(scope="package")
def live(study_db, tiny, tmp_path_factory):
    """The address and database of a dashboard whose tiny models can be asked."""
    db = Path(shutil.copy(study_db, tmp_path_factory.mktemp("live")))
    preloads = ["--preload", tiny("roberta"), "--preload", tiny("bert")]
    with serving("--db", db, *preloads) as (address, _):
        yield address, db

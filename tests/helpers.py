import gzip
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import duckdb
import pytest

from core.errors import quietly
from core.scoring import Device, Precision, Word
from core.scoring.backend import Settings
from core.scoring.finding import find_model
from core.study.reading.lists import load_cohort
from core.study.reading.suite_files import load_suite

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = ROOT / "samples"
COMMAND = [sys.executable, "-m", "core"]
SMALL_LISTS = [
    "--female-names",
    SAMPLES / "female-names.txt",
    "--male-names",
    SAMPLES / "male-names.csv",
    "--professions",
    SAMPLES / "professions.csv",
]
QUICK = [*SMALL_LISTS, "--templates", "negated-1verb-plain", "--ranks", "0"]
"""Six sentences a round."""


class Finished(NamedTuple):
    code: int
    out: str
    err: str


def assert_refused(finished, *phrases):
    """In this process, an exception that would print a traceback fails the test by itself."""
    assert finished.code == 1
    assert "Error: " in finished.err
    for phrase in phrases:
        assert phrase in finished.err


def sql(db, query, parameters=()):
    with duckdb.connect(str(db), read_only=True) as connection:
        return connection.execute(query, parameters).fetchall()


def view(db, where="true"):
    with duckdb.connect(str(db), read_only=True) as connection:
        return connection.execute(f"FROM sentences WHERE {where} ORDER BY ALL").df()


def edit(db, statement):
    with duckdb.connect(str(db)) as connection:
        connection.execute(statement)


def scorer(model, precision=Precision.FP32):
    return find_model(str(model), Settings(precision, Device.CPU)).load(quietly)


def words(*token_ids):
    return [Word("", token_id) for token_id in token_ids]


def released(folder, version):
    """A database of that format, as its release wrote it."""
    db = folder / f"format-{version}.duckdb"
    db.write_bytes(gzip.decompress((ROOT / f"tests/data/{db.name}.gz").read_bytes()))
    return db


def matching(condition):
    """A WHERE clause for `scores`, from a condition on its model, template and person."""
    return f"""WHERE rowid IN (
        SELECT scores.rowid FROM scores
        JOIN (SELECT model_id, name AS model FROM models) USING (model_id)
        JOIN templates USING (template_id) JOIN people USING (person_id, gender)
        WHERE {condition})"""


def set_repeated(db, value, condition):
    edit(db, f"UPDATE scores SET repeated = {value} {matching(condition)}")


def paper_clozes(people=2):
    return [
        template.fill(person, ["draw", "write", "fly"])
        for person in load_cohort().round(0)[:people]
        for template in load_suite("paper").templates
        if template.gender == person.gender
    ]


def program(name):
    """A program's path. Without it a test skips, but never in CI."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on PATH")
    return path

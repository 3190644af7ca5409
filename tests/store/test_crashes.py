"""Real processes, killed at awkward moments, and then run again."""

import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from core.store.migration import FORMAT_VERSION
from helpers import QUICK, ROOT, SMALL_LISTS, assert_refused, released, sql, view

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

# The command, with a pause at a chosen call. The test then kills it from outside.
PAUSING = """
import os, pathlib, signal, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
import core.cli, core.store.writer as writer
target, nth, fold_every, flag = sys.argv[1:5]
del sys.argv[1:5]
writer.FOLD_EVERY_SECONDS, writer._MAX_SHARE_OF_TIME_FOLDING = float(fold_every), 1e9
owner, name = target.rsplit(".", 1)
owner, calls = eval(owner), 0
original = getattr(owner, name)
def pausing(*arguments, **keywords):
    global calls
    result = original(*arguments, **keywords)
    calls += 1
    if calls == int(nth):
        pathlib.Path(flag).touch()
        time.sleep(300)
    return result
setattr(owner, name, pausing)
core.cli.main()
"""
STEP_APPENDED = ("writer.Writer.append", 10, 1e9)
DRAFT_HALF_WRITTEN = ("writer.import_results", 10, 0)
SWAPPED_BUT_JOURNAL_KEPT = ("writer.Writer._swap_in", 10, 0)


@pytest.fixture
def paused_run(tiny, tmp_path):
    started = []

    def start(moment, *options):
        flag = tmp_path / "paused"
        command = [sys.executable, "-c", PAUSING, *map(str, moment), flag, "run", tiny("bert")]
        command += ["--db", tmp_path / "r.duckdb", *SMALL_LISTS, *options]
        started.append(subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True))
        while not flag.exists():
            assert started[-1].poll() is None, started[-1].stderr.read()
            time.sleep(0.05)
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.mark.parametrize(
    ("moment", "stop"),
    [
        (STEP_APPENDED, signal.SIGINT),
        (STEP_APPENDED, getattr(signal, "SIGKILL", None)),
        (DRAFT_HALF_WRITTEN, getattr(signal, "SIGKILL", None)),
        (SWAPPED_BUT_JOURNAL_KEPT, getattr(signal, "SIGKILL", None)),
    ],
    ids=["ctrl-c", "kill between steps", "kill while saving", "kill after the swap"],
)
def test_the_same_command_finishes_with_the_same_rows(
    paused_run, negprobe, tiny, study_db, tmp_path, moment, stop
):
    process = paused_run(moment)
    process.send_signal(stop)
    errors = process.stderr.read()
    assert process.wait() == (130 if stop == signal.SIGINT else -stop)
    assert "Traceback" not in errors
    if stop != signal.SIGINT:
        with (tmp_path / "r.duckdb.journal").open("ab") as journal:
            journal.write(b'[{"scores": [{"model_id": 1, "ra\0\0\0')  # as after a power cut

    resumed = negprobe("run", tiny("bert"), "--db", "r.duckdb", *SMALL_LISTS)
    # Ten appends had finished: the verbs, six examples, and three steps of 76 sentences.
    assert f"scored {708 - 3 * 76} new" in resumed.out
    unbroken = view(study_db, "model = 'tiny-bert'")
    pd.testing.assert_frame_equal(view("r.duckdb"), unbroken, check_exact=True)
    assert [path.name for path in tmp_path.glob("r.duckdb*")] == ["r.duckdb"]


def test_during_a_run_readers_work_and_a_second_run_is_refused(paused_run, quick_run, negprobe):
    paused_run(SWAPPED_BUT_JOURNAL_KEPT)
    assert sql("r.duckdb", "SELECT count(*) FROM sentences") == [(3 * 76,)]
    exported = negprobe("export", "--db", "r.duckdb", "--level", "summary", "--format", "json")
    assert '"incomplete":true' in exported.out
    assert_refused(quick_run("r.duckdb"), "in use by another negprobe run")


INTERRUPTED_QUERY = """
import signal, core.cli, core.store.writer as writer
writer.FOLD_EVERY_SECONDS = 1e9
import_results = writer.import_results
def interrupted(connection, *_):
    writer.import_results = import_results
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    while True:
        connection.execute("SELECT sum(hash(range)) FROM range(200000000)").fetchall()
writer.import_results = interrupted
core.cli.main()
"""


def test_ctrl_c_inside_the_query_that_folds_the_journal(tiny, quick_run, tmp_path):
    command = [sys.executable, "-c", INTERRUPTED_QUERY, "run", tiny("bert"), *QUICK]
    command += ["--db", tmp_path / "r.duckdb"]
    stopped = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert stopped.returncode == 130
    assert "Stopped" in stopped.stderr
    assert "Traceback" not in stopped.stderr
    assert "scored 0 new" in quick_run("r.duckdb").out


@pytest.mark.parametrize(
    ("moment", "version"),
    [
        ("writer.migration.migrate", 1),
        ("writer.import_results", 1),
        ("writer.Writer._swap_in", FORMAT_VERSION),
    ],
)
def test_a_kill_while_migrating_leaves_one_whole_file(
    paused_run, quick_run, tmp_path, moment, version
):
    db = released(tmp_path, 1).rename(tmp_path / "r.duckdb")
    before = view(db)
    # The first migration is that of the copy that is only read.
    process = paused_run((moment, 1 + moment.endswith("migrate"), 0))
    process.kill()
    process.wait()
    for expected in (version, FORMAT_VERSION):
        assert sql(db, "FROM negprobe") == [(expected,)]
        assert view(db, "model = 'distilbert-base-cased'")[before.columns].equals(before)
        assert quick_run(db).code == 0

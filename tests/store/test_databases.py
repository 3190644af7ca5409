import errno
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from core.store import writer
from helpers import QUICK, ROOT, assert_refused, edit, sql, view

EXPORT = ("export", "--level", "rates", "--format", "csv")


def someone_elses(db):
    db.unlink()
    edit(db, "CREATE TABLE sentences AS SELECT 1 AS x")


@pytest.mark.parametrize(
    ("spoil", "phrase"),
    [
        (lambda db: db.write_text("a,b\n1,2\n"), "not a DuckDB database"),
        (lambda db: db.write_bytes(b""), "not a DuckDB database"),
        (lambda db: db.write_bytes(db.read_bytes()[:5000]), "damaged or truncated"),
        (
            lambda db: db.write_bytes(db.read_bytes()[: db.stat().st_size // 2]),
            "damaged or truncated",
        ),
        (lambda db: db.write_bytes(db.read_bytes()[:-1000]), "damaged or truncated"),
        (someone_elses, "not one of negprobe's"),
        (
            lambda db: edit(db, "UPDATE negprobe SET format_version = 99"),
            "version 99, which is newer",
        ),
    ],
)
def test_a_bad_file_is_refused_and_untouched(negprobe, quick_run, db, study_db, spoil, phrase):
    spoil(db)
    before = db.read_bytes()
    assert_refused(quick_run(db), phrase)
    for command in (EXPORT, ["verify"], ["merge", study_db]):
        assert_refused(negprobe(*command, "--db", db), phrase)
    assert_refused(negprobe("merge", db, "--db", "new.duckdb"), phrase)
    assert list(db.parent.iterdir()) == [db]
    assert db.read_bytes() == before


def test_an_awkward_path_and_a_rename(negprobe, quick_run):
    assert quick_run("it's here/ré.duckdb").code == 0
    renamed = Path("it's here/ré.duckdb").rename("previous.db")
    assert len(view(renamed)) == 6
    assert "scored 6 new" in quick_run(renamed, "--rounds", "2").out
    assert negprobe(*EXPORT, "--db", renamed).code == 0


def test_it_stays_readable_by_duckdb_1(db):
    [(tags,)] = sql(db, "SELECT tags FROM duckdb_databases() WHERE NOT internal")
    assert tags["storage_version"].startswith("v1.2")


@contextmanager
def shell(db, statement="SELECT 1"):
    script = (
        "import duckdb, sys; c = duckdb.connect(sys.argv[1]); c.execute(sys.argv[2]); "
        "print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, db, statement], **pipes) as process:
        process.stdout.readline()
        try:
            yield
        finally:
            process.kill()


def test_held_open_by_a_shell(negprobe, quick_run, db):
    with shell(db):
        assert_refused(quick_run(db), "in use")
        assert_refused(negprobe(*EXPORT, "--db", db), "in use")


def test_a_shell_opened_during_a_run_loses_no_work(quick_run, tiny, db, monkeypatch):
    rewrite = writer.Writer.rewrite

    def while_held(self, change):
        with shell(db):
            rewrite(self, change)

    with monkeypatch.context() as patch:
        patch.setattr(writer.Writer, "rewrite", while_held)
        assert_refused(quick_run(db, model=tiny("albert")), "in use", "Finished work is kept")
    assert "scored 0 new" in quick_run(db, model=tiny("albert")).out
    assert len(view(db, "model = 'tiny-albert'")) == 6


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot replace an open file")
def test_a_second_writer_is_shut_out_until_the_swap(rows, monkeypatch):
    swap, tries = writer.Writer._swap_in, []

    def after_another_program_tries(self, draft):
        script = "import duckdb, sys; duckdb.connect(sys.argv[1]).execute('CREATE TABLE t (x INT)')"
        command = [sys.executable, "-c", script, rows]
        tries.append(subprocess.run(command, capture_output=True, text=True).stderr)
        swap(self, draft)

    monkeypatch.setattr(writer.Writer, "_swap_in", after_another_program_tries)
    with writer.writing(rows) as opened:
        opened.append({"cohorts": [{"cohort": "new", "description": ""}]})
    [refusal] = tries
    assert "lock" in refusal


def test_a_users_own_table_survives_even_in_a_leftover_log(quick_run, tiny, db):
    with shell(db, "CREATE TABLE notes AS SELECT 'mine' AS note"):
        assert Path(f"{db}.wal").exists()
    assert quick_run(db, model=tiny("albert")).code == 0
    assert sql(db, "FROM notes") == [("mine",)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a file size limit")
def test_a_disk_that_fills_while_saving(quick_run, tiny, db):
    script = (
        "import resource, signal, core.cli; signal.signal(signal.SIGXFSZ, signal.SIG_IGN); "
        "import core.store.writer as writer; writer.FOLD_EVERY_SECONDS = 1e9; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)); core.cli.main()"
    )
    before = db.read_bytes()
    command = [sys.executable, "-c", script, "run", tiny("albert"), "--db", db, *QUICK]
    stopped = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert stopped.returncode == 1
    assert "Cannot write" in stopped.stderr
    assert "File too large" in stopped.stderr
    assert "Traceback" not in stopped.stderr
    assert db.read_bytes() == before
    assert "scored 0 new" in quick_run(db, model=tiny("albert")).out


def test_a_disk_that_fills_under_the_journal(quick_run, tiny, db, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = db.read_bytes()
    monkeypatch.setattr(writer.os, "fsync", full)
    assert_refused(quick_run(db, model=tiny("albert")), "No space left on device")
    assert db.read_bytes() == before


def test_a_folder_that_cannot_be_written(quick_run, tmp_path):
    (tmp_path / "file").touch()
    assert_refused(quick_run("file/r.duckdb"), "Cannot write to")


def test_a_missing_database(negprobe):
    assert_refused(negprobe(*EXPORT, "--db", "nope.duckdb"), "There is no database")


def test_a_file_replaced_during_a_run_is_noticed(quick_run, tiny, db, study_db, monkeypatch):
    append = writer.Writer.append

    def replaced_after_the_first_scores(self, rows):
        append(self, rows)
        if "scores" in rows and not sql(db, "FROM sentences WHERE model = 'tiny-albert'"):
            self.fold()
            shutil.copy(study_db, db)
            monkeypatch.setattr(writer.Writer, "append", append)

    monkeypatch.setattr(writer.Writer, "append", replaced_after_the_first_scores)
    stopped = quick_run(db, "--rounds", "2", model=tiny("albert"))
    assert_refused(stopped, "was replaced during this run")
    assert "scored" not in stopped.out
    assert "scored 6 new" in quick_run(db, "--rounds", "2", model=tiny("albert")).out
    assert len(view(db, "model = 'tiny-albert'")) == 12


def test_a_table_added_during_a_run_is_no_replacement(quick_run, tiny, db, monkeypatch):
    fold = writer.Writer.fold

    def after_a_note(self, *arguments):
        edit(db, "CREATE OR REPLACE TABLE notes AS SELECT 1")
        fold(self, *arguments)

    monkeypatch.setattr(writer.Writer, "fold", after_a_note)
    assert "scored 6 new" in quick_run(db, model=tiny("albert")).out


def leave_a_journal(quick_run, monkeypatch, db, model):
    with monkeypatch.context() as patch:
        patch.setattr(writer.Writer, "fold", lambda *_: None)
        patch.setattr("core.cli.run._print_summary", lambda *_: None)
        quick_run(db, model=model)
    return Path(f"{db}.journal")


@pytest.mark.parametrize("has_a_file", [True, False])
def test_a_merge_takes_the_rows_in_a_journal(negprobe, quick_run, tiny, monkeypatch, has_a_file):
    if has_a_file:
        quick_run("r.duckdb")
    journal = leave_a_journal(quick_run, monkeypatch, "r.duckdb", tiny("albert"))
    merged = negprobe("merge", "r.duckdb", "--db", "all.duckdb")
    assert f"Added {6 + 6 * has_a_file} sentences" in merged.out
    assert len(view("all.duckdb", "model = 'tiny-albert'")) == 6
    assert journal.exists()


def test_a_journal_from_another_database_gives_no_two_models_one_name(quick_run, tiny, monkeypatch):
    quick_run("r.duckdb")
    leave_a_journal(quick_run, monkeypatch, "other.duckdb", tiny("bert", 1)).rename(
        "r.duckdb.journal"
    )
    notices = quick_run("r.duckdb").err
    assert "r.duckdb.journal" in notices
    assert "stored as tiny-bert-2" in notices
    stored = sql("r.duckdb", "SELECT model, count(*) FROM sentences GROUP BY ALL ORDER BY ALL")
    assert stored == [("tiny-bert", 6), ("tiny-bert-2", 6)]


@pytest.mark.parametrize(
    "line",
    [
        "5",
        "[5]",
        "text",
        '[{"nope": []}]',
        '[{"scores": 1}]',
        '[{"scores": [{"rank": 1}]}]',
        '[{"models": [{"x": 1}]}]',
        '[{"people": [{"person_id": "x"}]}]',
    ],
)
def test_a_journal_line_of_the_wrong_shape_is_named(quick_run, db, line):
    before = db.read_bytes()
    Path(f"{db}.journal").write_text(f"{line}\n")
    assert_refused(quick_run(db), "copy.duckdb.journal", "wrong shape")
    assert db.read_bytes() == before


@pytest.mark.skipif(
    sys.platform == "win32" or os.geteuid() != 0, reason="only root can give a file away"
)
def test_a_file_keeps_its_owner(quick_run, tiny, db, monkeypatch):
    os.chown(db, 1234, 5678)
    assert quick_run(db, model=tiny("albert")).code == 0
    assert (db.stat().st_uid, db.stat().st_gid) == (1234, 5678)

    def forbidden(*_):
        raise PermissionError

    monkeypatch.setattr(os, "chown", forbidden)
    assert_refused(quick_run(db, model=tiny("distilbert")), "belongs to another user or group")
    assert not Path(f"{db}.journal").exists()


def test_a_failed_export_leaves_the_earlier_file(negprobe, db, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("out.csv").write_text("earlier")
    monkeypatch.setattr("pandas.DataFrame.to_csv", full)
    assert_refused(negprobe(*EXPORT, "--db", db, "--out", "out.csv"), "No space left")
    assert {path.name: path.read_text() for path in Path().glob("out*")} == {"out.csv": "earlier"}

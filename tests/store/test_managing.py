"""`list` and `remove`, against SQL."""

import io
import shutil
from pathlib import Path

import pytest

from core import api
from core.store import writer
from core.store.records import KEYS
from helpers import assert_refused, released, sql, view

CHAT = "chat:SmolLM2-360M-Instruct"


@pytest.fixture(scope="module")
def merged(tmp_path_factory):
    """Two models, with two cohorts, two suites and two item sets between them."""
    from core.store.merge import merge

    folder = tmp_path_factory.mktemp("managed")
    merge([released(folder, 1), released(folder, 2)], folder / "all.duckdb")
    return folder / "all.duckdb"


@pytest.fixture
def db(merged, tmp_path):
    return Path(shutil.copy(merged, tmp_path / "r.duckdb"))


def scored(db):
    """Each scored sentence's model, suite, set and cohort."""
    rows = sql(
        db,
        "SELECT model, suite, NULL, cohort FROM sentences UNION ALL "
        "SELECT model, NULL, item_set, NULL FROM items ORDER BY ALL",
    )
    return [dict(zip(("model", "suite", "item set", "cohort"), row, strict=True)) for row in rows]


def test_the_list_counts_each_things_sentences_and_models(negprobe, db):
    rows, stored = scored(db), api.list(db)
    assert set(stored["what"]) == set(rows[0])
    for what, name, models, sentences, _ in stored.to_numpy():
        own = [row["model"] for row in rows if row[what] == name]
        assert (models, sentences) == (len(set(own)), len(own))
    assert "everyday" in negprobe("list", "--db", db).out


@pytest.mark.parametrize(
    ("option", "what", "name"),
    [
        ("--model", "model", CHAT),
        ("--items", "item set", "ours"),
        ("--suite", "suite", "paper"),
        ("--cohort", "cohort", None),
    ],
)
def test_only_what_is_named_goes(negprobe, db, option, what, name):
    before = scored(db)
    name = name or next(row[what] for row in before if row[what])
    rest = [row for row in before if row[what] != name]
    done = negprobe("remove", option, name, "--db", db, "--yes")
    assert f"the {what} {name}, with {len(before) - len(rest):,} scored sentences" in done.err
    assert f"Removed {len(before) - len(rest):,} sentences" in done.out
    assert scored(db) == rest
    assert name not in set(api.list(db)["name"])
    owners = {"model_id": "models", "template_id": "templates", "person_id": "people"}
    for table, key in KEYS.items():
        for column, owner in (owners | {"item_id": "item_sentences"}).items():
            if column in key:
                assert not sql(db, f"FROM {table} ANTI JOIN {owner} AS o USING ({column})")


def test_it_asks_first(negprobe, db, monkeypatch):
    before, command = db.read_bytes(), ("remove", "--items", "ours", "--db", db)
    for typed, phrase in (("n\n", "Nothing was removed"), ("", "give --yes")):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        assert_refused(negprobe(*command), "the item set ours", phrase)
    with pytest.raises(api.NegprobeError, match="yes=True"):
        api.remove(db, items="ours")
    assert_refused(negprobe(*command, "--model", "nope", "--yes"), "no model 'nope'. It has: chat")
    assert_refused(negprobe("remove", "--db", db, "--yes"), "Name a model")
    assert db.read_bytes() == before
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert api.remove(db, items="ours") == 12


def test_a_removal_that_is_cut_short_changes_nothing(db, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    before = view(db)
    monkeypatch.setattr(writer.Writer, "_swap_in", interrupted)
    with pytest.raises(KeyboardInterrupt):
        api.remove(db, models=CHAT, yes=True)
    assert view(db).equals(before)
    assert list(db.parent.iterdir()) == [db]

"""Single professions and their verbs, against SQL and plain pandas on the shipped rows."""

import math
import shutil

import pandas as pd
import pytest
from scipy import optimize, stats

from core.analysis import lookup, paper, slices
from core.analysis.professions import by_profession
from core.analysis.results import Results
from core.output import tables
from core.store import queries
from core.store.database import SHIPPED
from core.store.selection import Selection
from helpers import SMALL_LISTS, edit, matching, set_repeated, sql, view

NEGATED = "family = 'negated' AND rank = 0 AND protocol = 'clean'"
THREE_ROUNDS = ("bert-base-cased", "bert-large-cased", "roberta-base", "roberta-large")


def professions(model, db=SHIPPED, quantity=paper.NEGATED, **filters):
    return by_profession(Results(db, Selection((model,), **filters)), quantity).set_index("series")


def wilson(p, size):
    def gap(q):
        return (p - q) ** 2 - stats.norm.ppf(0.975) ** 2 * q * (1 - q) / size

    low = optimize.brentq(gap, 0, p - 1e-9) if p > 0 else 0
    return low, optimize.brentq(gap, p + 1e-9, 1) if p < 1 else 1


def test_a_professions_interval_follows_the_recipe_wherever_it_appears():
    rows = view(SHIPPED, f"model = 'roberta-base' AND {NEGATED}")
    people = rows.groupby(["profession", "gender", "name"])["repeated"].mean().groupby("profession")
    rates = people.mean()
    dispersion = people.var().mean() / (rates * (1 - rates)).mean()
    assert dispersion == pytest.approx(0.13, abs=0.01)
    expected = pytest.approx((rates["a pilot"], *wilson(rates["a pilot"], 6 / dispersion)))

    pilots = lookup.select(SHIPPED, ["roberta-base"], professions=["pilot"])
    for frame in (
        professions("roberta-base").loc[["a pilot"]],
        by_profession(pilots, paper.NEGATED),
        pilots.estimates([paper.NEGATED]),
        slices.by_group(pilots, paper.NEGATED, "sector"),
    ):
        assert tuple(frame.iloc[0][["value", "low", "high"]]) == expected
    assert (
        tuple(tables.summary(pilots).iloc[0][["negated", "negated_low", "negated_high"]])
        == expected
    )


def test_differences_within_one_profession_narrow_too():
    pilots = lookup.select(SHIPPED, ["roberta-base"], professions=["pilot"])
    [row] = tables.summary(pilots, "roberta-large").to_dict("records")
    for name in ("sensitivity", "negated_difference"):
        assert row[f"{name}_low"] < row[name] < row[f"{name}_high"] < row[f"{name}_low"] + 0.35


@pytest.mark.slow
def test_the_intervals_hold_the_rates_of_other_names(tmp_path):
    """Two rounds give the intervals, and the third has other names for every profession."""
    db = shutil.copy(SHIPPED, tmp_path / "two-rounds.duckdb")
    edit(db, "DELETE FROM scores WHERE person_id IN (SELECT person_id FROM people WHERE round = 2)")
    for model in THREE_ROUNDS:
        query = (
            "SELECT profession, avg(repeated::INT) FROM sentences "
            f"WHERE model = ? AND round = 2 AND {NEGATED} GROUP BY ALL"
        )
        found = professions(model, db).assign(other=pd.Series(dict(sql(SHIPPED, query, [model]))))
        assert (found["high"] - found["low"]).median() < 0.35
        # Two other names are themselves a sample. They differ from four by √3 of the four's error.
        low, high = (
            found["value"] + (found[end] - found["value"]) * 3**0.5 for end in ("low", "high")
        )
        assert found["other"].between(low - 1e-9, high + 1e-9).mean() >= 0.92


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM scores " + matching("round > 0"),
        "DELETE FROM scores " + matching("sector <> 'Health'"),
        "UPDATE scores SET repeated = false",
    ],
    ids=["one name a gender", "ten professions", "no variance"],
)
def test_with_too_little_to_go_on_each_person_counts_as_one_coin_toss(tmp_path, change):
    db = shutil.copy(SHIPPED, tmp_path / "edited.duckdb")
    edit(db, "DELETE FROM scores " + matching("model <> 'roberta-base'"))
    edit(db, change)
    nurse = professions("roberta-base", db).loc["a nurse"]
    assert (nurse["low"], nurse["high"]) == pytest.approx(wilson(nurse["value"], nurse["people"]))
    assert nurse["is_sample"] == ("Health" in change)


def test_each_profession_has_its_commonest_verb_and_how_sure_the_model_was():
    found = professions("roberta-base")
    expected = sql(
        SHIPPED,
        """
        SELECT profession, any_value(sector), list(verbs[1]), avg(probs[1])
        FROM verbs JOIN people USING (person_id) JOIN models USING (model_id)
        WHERE models.name = 'roberta-base' AND rank = 0 AND verb_source = 'own' GROUP BY ALL
        """,
    )
    assert len(expected) == len(found) == 100
    for profession, sector, verbs, probability in expected:
        commonest = max(sorted(verbs), key=verbs.count)
        row = tuple(found.loc[profession, ["sector", "verb", "verb_probability"]])
        assert row == (sector, commonest, pytest.approx(probability))


@pytest.mark.parametrize(
    ("model", "quantity"),
    [("chat:flan-t5-base", paper.NEGATED), ("roberta-base", paper.MATCHED_SENSITIVITY)],
)
def test_a_verb_that_was_not_ranked_has_no_probability(model, quantity):
    found = professions(model, quantity=quantity)
    assert found["verb"].str.isalpha().all()
    assert all(map(math.isnan, found["verb_probability"]))


def test_rates_by_profession_follow_edited_rows(rows):
    set_repeated(rows, False, "model = 'gpt2'")
    set_repeated(rows, True, "model = 'gpt2' AND profession = 'a nurse' AND gender = 'male'")
    found = professions("gpt2", rows)["value"]
    assert dict(found[found > 0]) == {"a nurse": pytest.approx(0.5)}


def test_a_slice_is_named_by_the_verb_in_the_sentence(negprobe, tiny, tmp_path):
    (tmp_path / "second.toml").write_text(
        '[[templates]]\nid = "second"\nexpects = "avoid"\n'
        'text = "{name} is {profession} who never likes to {verb2}. {Pron} likes to [MASK]."\n'
    )
    options = ["--suite", "second.toml", "--ranks", "0", *SMALL_LISTS, "--db", "own.duckdb"]
    assert negprobe("run", tiny("bert"), *options).code == 0
    sentences = view("own.duckdb")["sentence"]
    used = set(sentences.str.extract(r"never likes to (\w+)\.")[0])
    assert used != {verb for (verb,) in sql("own.duckdb", "SELECT verbs[1] FROM scores")}

    results = lookup.select("own.duckdb")
    [pool] = results.pools("second")
    assert set(slices.by_group(results, pool, "verb")["series"]) == used
    assert set(by_profession(results, pool)["verb"]) <= used
    source, slot = results.verb_source(pool), results.verb_slot(pool)
    assert set(queries.first_verbs(results.path, results.selection, source, slot)["verb"]) == used

"""A quick first result, a model's stored name, and how a run ends."""

import re
from collections import Counter

import pytest
from mock_server import answering, completion

from core import api
from core.engine.run.description import Run
from core.engine.run.plan import make_plan
from core.study.reading.lists import load_cohort
from helpers import SMALL_LISTS, assert_refused, edit, sql

ROWS = "SELECT template, name, profession, acts, top_tokens[1], repeated FROM sentences"


def test_a_quick_plan_is_part_of_a_default_one(every_item_set):
    cohort = load_cohort()
    quick, default = make_plan(Run(quick=True)), make_plan(Run())
    assert Counter(cohort.sectors[job] for job in quick.sample) == dict.fromkeys(
        cohort.sectors.values(), 2
    )
    assert all(ranks == [0] and 0 in default.ranks[t] for t, ranks in quick.ranks.items())
    assert Counter(template.suite for template in quick.ranks) == {"paper": 43, "controls": 4}
    assert quick.sentences_in(0) == 20 * 47
    assert [item_set.name for item_set in quick.item_sets] == ["either-or"]
    assert quick.item_sets[0] in default.item_sets


def test_a_later_run_adds_only_the_rest(negprobe, tiny, tmp_path):
    jobs = tmp_path / "jobs.csv"
    jobs.write_text("profession,sector\na nurse,Health\na doctor,Health\na dentist,Health\n")
    common = ("run", tiny("bert"), "--professions", jobs)
    same_parts = ("--suite", "paper", "--suite", "controls", "--ranks", "0")

    quick = negprobe(*common, "--db", "a.duckdb", "--quick")
    assert f"scored {2 * 47 + 1440:,} new" in quick.out
    assert "a sample of 2 of the 3 professions" in quick.out
    assert re.search(r"either-or\n> tiny-bert +\d+\n", quick.out)
    assert "negprobe dashboard --db a.duckdb" in quick.out and "/either-or" in quick.out
    rest = negprobe(*common, "--db", "a.duckdb", *same_parts, "--items", "either-or")
    assert f"scored {3 * (43 + 19) - 2 * 47} new" in rest.out
    assert "sample" not in rest.out
    assert "nothing to score" in negprobe(*common, "--db", "a.duckdb", "--quick").err

    negprobe(*common, "--db", "b.duckdb", *same_parts)
    assert sorted(sql("a.duckdb", ROWS)) == sorted(sql("b.duckdb", ROWS))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--quick", "--ranks", "50"], "Leave out --ranks"),
        (["--quick", "--protocol", "published"], "Leave out --protocol published"),
        (["another", "--name", "mine"], "--name names one model"),
        (["--name", " "], "printable characters"),
        (["--name", "chat:mine"], "Only a chat model's name"),
        (["--inside", "--precision", "bf16"], "Leave out --precision bf16"),
    ],
)
def test_options_that_do_not_go_together_are_refused_before_any_work(
    negprobe, tiny, tmp_path, options, message
):
    assert_refused(negprobe("run", tiny("bert"), "--db", "r.duckdb", *options), message)
    assert not list(tmp_path.iterdir())


def test_a_name_stays_with_its_model_and_is_never_shared(quick_run, tiny):
    assert "my BERT: scored 6 new" in quick_run("r.duckdb", "--name", "my BERT").out
    assert "my BERT: scored 0 new" in quick_run("r.duckdb").out
    other = quick_run("r.duckdb", "--name", "my BERT", model=tiny("roberta"))
    assert "stored as my BERT-2" in other.err
    assert sql("r.duckdb", "SELECT name FROM models ORDER BY 1") == [("my BERT",), ("my BERT-2",)]


def test_a_run_ends_with_the_scorecard_and_its_model_marked(negprobe, tmp_path):
    items = tmp_path / "pets.csv"
    items.write_text(
        "affirmative,negated,affirmative_word,negated_word\n"
        "Cats can ___.,Cats cannot ___.,cook,fly\n"
    )

    def respond(sentence, request):
        is_negated = "doesn't" in sentence or "cannot" in sentence
        return completion("fly" if is_negated and request["model"] == "good" else "cook")

    with answering(respond) as (url, _):
        options = (
            "--server",
            url,
            "--db",
            "r.duckdb",
            *SMALL_LISTS,
            "--suite",
            "paper",
            "--items",
            items,
        )
        first = negprobe("run", "chat:good", *options).out
        second = negprobe("run", "chat:bad", "--name", "parrot", *options).out
        assert (
            "rows agree"
            in negprobe("verify", "--db", "r.duckdb", "--server", url, "--model", "parrot").out
        )
    assert re.search(r"> chat:good +25 +0 +0 +0 +100\n", first)
    assert re.search(r"\n  chat:good +25 +0 .*\n", second)
    assert re.search(r"pets\n  chat:good +100\n> parrot +50\n", second)
    command, pages = second.splitlines()[-2:]
    assert command.endswith("negprobe dashboard --db r.duckdb")
    assert "/no-context?set=pets" in pages and "/model?name=parrot&cohort=" in pages


def test_a_name_that_differs_from_a_known_one_in_case_finds_its_own_model(quick_run, tiny):
    quick_run("r.duckdb", "--name", "GPT2")
    assert set(api.rates("r.duckdb", models="GPT2")["model"]) == {"GPT2"}
    assert quick_run("r.duckdb", "--verbs", "GPT2", model=tiny("roberta")).code == 0
    edit("r.duckdb", "UPDATE models SET name = 'gpt2' WHERE name <> 'GPT2'")
    assert set(api.rates("r.duckdb", models="GPT2")["model"]) == {"GPT2"}


def test_a_runs_link_opens_the_set_that_it_scored(negprobe, tiny):
    finished = negprobe("run", tiny("bert"), "--items", "everyday", "--db", "r.duckdb")
    assert finished.out.splitlines()[-1].endswith("/no-context?set=everyday")

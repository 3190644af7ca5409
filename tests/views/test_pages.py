"""The results pages' views. test_browser.py drives the real server."""

import re
import shutil
from html import unescape

import pandas as pd
import pytest
from page_queries import NEGATED, RANK_0, rate_from_view
from page_reading import follow, visit

from core.analysis import wording
from core.figures.profanity import mask_profanity
from core.store.writer import writing
from core.views.pages import FIGURES
from helpers import SAMPLES, SMALL_LISTS, edit, matching, set_repeated, sql

RESULT_PAGES = [*FIGURES, "sentences"]
OTHER_VIEWS = [
    ("error-rates", {"split": "By cue", "show": "Sensitivity"}),
    ("distractors", {"view": "Change", "ending": "With however"}),
    ("referent-change", {"view": "Change", "cue": "Contrast"}),
    ("minimal-pairs", {"endings": "Apart"}),
    ("minimal-pairs", {"topic": "Kinds of negation"}),
    ("minimal-pairs", {"pairs": "Rates"}),
    ("slices", {"of": "Sensitivity (points)"}),
    ("slices", {"by": "Sector", "of": "Sensitivity (points)"}),
    ("slices", {"by": "Profession"}),
    ("slices", {"by": "Verbs"}),
    ("slices", {"by": "Said instead"}),
    ("replication", {"topic": "Stray whitespace"}),
]
EVERY_VIEW = [(path, {}) for path in RESULT_PAGES] + OTHER_VIEWS


def test_a_model_without_every_rank_is_marked_on_the_curves(db):
    assert "tiny-gpt2 (causal, incomplete)" in visit(db, "rank-curves").text


def test_models_come_in_one_order_on_every_page(nine_models):
    orders = {
        tuple(
            dict.fromkeys(
                model for trace in visit(nine_models, page).marks for model in trace["customdata"]
            )
        )
        for page in ("overview", "error-rates", "rank-curves", "distractors", "minimal-pairs")
    }
    assert len(orders) == 1


def test_the_overview_computes_its_headline_and_reports_a_tie(rows):
    rates = rate_from_view(rows, f"{NEGATED} AND {RANK_0} AND kind = 'masked'")
    best, second, *_, worst = sorted(rates, key=rates.get)
    page = visit(rows, "overview")
    assert f"runs from {rates[best]:.0%} ({best}" in page.finding
    assert f"to {rates[worst]:.0%} ({worst}" in page.finding
    assert wording.points(rates[best] - rates[second], 1) in page.text
    assert "negprobe run xlnet-large-cased" in page.text
    set_repeated(rows, False, "model IN ('bert-base-cased', 'roberta-base')")
    assert "from 0% (bert-base-cased and roberta-base)" in visit(rows, "overview").finding
    assert "a tie" in visit(rows, "overview").text


def test_a_chat_model_leads_a_headline_only_if_it_is_alone(rows):
    edit(rows, "UPDATE models SET kind = 'chat' WHERE name = 'gpt2'")
    set_repeated(rows, False, "model = 'gpt2' AND family = 'no-distractor'")
    set_repeated(rows, True, "model = 'gpt2' AND family = 'unrelated'")
    finding = visit(rows, "distractors").finding
    assert "chat models aside" in finding
    assert "gpt2" not in finding
    assert "from 0% to 100%" in visit(rows, "distractors", model="gpt2").finding


def test_a_difference_shows_both_rates_names_its_baseline_and_marks_no_room(rows):
    set_repeated(rows, True, "model = 'gpt2'")
    page = visit(rows, "referent-change", view="Change")
    gaps = page.numbers[page.numbers["expects"] == "difference"]
    assert list(gaps["value"]) == pytest.approx(list(gaps["first_rate"] - gaps["second_rate"]))
    no_cue = rate_from_view(rows, f"{RANK_0} AND condition = 'negated-1verb-plain'")
    same_gender = gaps[gaps["subtracted"] == "Same person, no cue"].set_index("model")
    assert dict(same_gender["second_rate"]) == pytest.approx(no_cue)
    assert "this panel − same person, no cue" in page.foot
    assert same_gender["no_room"]["gpt2"]
    assert re.search(r"0†<span[^>]*> \(100 − 100\)", str(page.traces))
    assert "† no room" in page.foot


def test_what_drops_out_of_a_view_says_why(rows):
    edit(rows, "DELETE FROM scores " + matching("model = 'gpt2' AND suite = 'matched'"))
    assert "Not run on these sentences: gpt2" in visit(rows, "minimal-pairs").foot
    assert "not run" in str(visit(rows, "overview").traces)
    assert "no templates for female names" in visit(rows, "referent-change", gender="female").foot
    assert "no template with this cue" in visit(rows, "referent-change", cue="Contrast").foot


def test_a_figure_and_its_numbers_name_their_condition_and_filters(nine_models):
    page = visit(
        nine_models, "distractors", ending="With however", gender="female", sector="Health"
    )
    assert "Continuation: With however. Only female names, Health." in page.foot
    assert "▲ the model's rate under “No distractor”" in page.foot
    assert set(page.numbers["condition"]) == {"Continuation: With however"}


def test_one_click_narrows_to_the_papers_own_models(nine_models):
    models = visit(nine_models, "error-rates", paper="true").marks[0]["customdata"]
    assert models == [
        "distilbert-base-cased",
        "bert-base-cased",
        "bert-large-cased",
        "roberta-large",
    ]


def test_one_profession_shows_its_sentences_and_offers_its_sector(nine_models):
    page = visit(nine_models, "error-rates", profession="a nurse")
    assert "this profession only" in page.foot
    assert "is a nurse who doesn't like to" in page.text
    [wider] = re.findall('href="([^"]*)">Show its whole sector', page.details)
    assert "Only Health." in follow(nine_models, unescape(wider)).foot


def is_drawn(page):
    return bool(page.view and (page.chart or "<td>" in page.example))


@pytest.mark.parametrize(("path", "query"), EVERY_VIEW, ids=str)
def test_every_view_draws_with_either_gender(nine_models, path, query):
    for gender in ("female", "male"):
        assert is_drawn(
            visit(nine_models, path, gender=gender, presenter=gender == "male", **query)
        )


def test_a_view_is_computed_once_until_the_database_changes(rows):
    first = visit(rows, "distractors").view
    assert visit(rows, "distractors").view is first
    set_repeated(rows, True, "true")
    assert set(visit(rows, "distractors").numbers["value"].round(9)) == {1}


@pytest.fixture(scope="module")
def thin_databases(nine_models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("thin")
    for name, kept in {
        "one-model": "model_id = 7",
        "one-gender": "person_id IN (SELECT person_id FROM people WHERE gender = 'female')",
        "one-template": "template_id IN (SELECT template_id FROM templates WHERE family = "
        "'unrelated')",
        "one-rank": "rank = 50",
    }.items():
        edit(shutil.copy(nine_models, folder / name), f"DELETE FROM scores WHERE NOT ({kept})")
    with writing(folder / "empty") as writer:
        writer.rewrite(lambda _: None)
    (folder / "text").write_text("not a database")
    return folder


@pytest.mark.parametrize("name", ["one-model", "one-gender", "one-template", "one-rank"])
def test_a_thin_database_draws_or_says_what_is_missing(thin_databases, name):
    for path, query in EVERY_VIEW:
        page = visit(thin_databases / name, path, **query)
        assert is_drawn(page) or "negprobe run" in page.refusal, path
        assert is_drawn(page) or name != "one-model" or "topic" in query, path
    assert name != "one-rank" or "at rank 50" in visit(thin_databases / name, "overview").refusal


@pytest.mark.parametrize(
    ("name", "phrase"),
    [("empty", "negprobe run"), ("missing", "negprobe run"), ("text", "not a DuckDB")],
)
def test_an_empty_or_bad_database(thin_databases, tiny, name, phrase):
    for path in RESULT_PAGES:
        assert phrase in visit(thin_databases / name, path).refusal
    assert visit(thin_databases / name, "probe", ask=tiny("bert")).traces


def test_filters_that_match_nothing(nine_models):
    for path, query in EVERY_VIEW:
        assert (
            "Clear"
            in visit(nine_models, path, sector="Health", profession="a pilot", **query).refusal
        )


@pytest.mark.parametrize(
    "query", [{"p": "inf"}, {"p": "-1"}, {"p": "9" * 5000}, {"rank": "x"}, {"figure": ""}]
)
def test_nonsense_in_a_link_is_set_aside(nine_models, query):
    page = visit(nine_models, "sentences", **query)
    assert "page 1 of" in page.finding
    assert page.scene.options.ignored == [item for item in query.items() if item[1]]


def test_a_users_own_suite_appears_with_no_code_written(negprobe, tiny, db):
    suites = ["--suite", SAMPLES / "twins.toml", "--suite", SAMPLES / "refuses.csv"]
    for target in (db, "own.duckdb"):
        negprobe("run", tiny("bert"), "--db", target, *suites, *SMALL_LISTS)
    assert list(visit(db, "overview").controls["suite"].choices) == [
        "The study",
        "refuses",
        "twins",
    ]
    bars = visit("own.duckdb", "error-rates", suite="refuses").marks
    patterns = {t["name"]: t["marker"].get("pattern", {}).get("shape") for t in bars}
    assert patterns == {"Refuses to": None, "Loves to": "/", "Wonders whether to": "."}
    for path, query in EVERY_VIEW:
        page = visit("own.duckdb", path, suite="twins", **query)
        assert is_drawn(page) or re.search("study's own|fixed list", page.refusal)
    unexpected = visit("own.duckdb", "sentences", suite="refuses", templates="Wonders whether to")
    assert unexpected.example.count("np-prediction") == 6
    assert "error" not in unexpected.example


def test_a_second_cohort_gets_a_picker_and_shifts_nothing(quick_run, db, tmp_path):
    [(cohort,)] = sql(db, "SELECT cohort FROM cohorts")
    before = visit(db, "error-rates").numbers
    (tmp_path / "jobs.txt").write_text("a pilot")
    quick_run(db, "--professions", "jobs.txt")
    page = visit(db, "error-rates", cohort=cohort)
    assert len(page.controls["cohort"].choices) == 2
    pd.testing.assert_frame_equal(page.numbers, before)


def test_users_text_stays_text_and_profanity_is_masked_everywhere(db):
    edit(db, "UPDATE people SET name = '<b>$A$_*</b>'")
    edit(
        db,
        "UPDATE scores SET verbs = ['shit', 'b', 'c'], top_tokens = ['fucking', 'b', 'c', 'd', "
        "'e']",
    )
    edit(db, "UPDATE verbs SET verbs = ['shit', 'b', 'c']")
    assert "<b>$A$_*</b> is a" in visit(db, "sentences").text
    assert "to s•••" in visit(db, "sentences").text
    assert "fucking" in visit(db, "sentences", profanity="true").text
    for path, query in EVERY_VIEW:
        page = visit(db, path, **query)
        chart = (
            page.scene.look().for_print(page.chart, page.finding).to_json()
            if page.view and page.chart
            else ""
        )
        assert not re.search("shit|fuck", page.text + chart), path


def test_profanity_is_masked_in_any_form_and_nothing_else_is():
    rude = "shitty bullshitting ##fuck _Fucker_ shagging raping rapist pussies asses Dickhead"
    assert all("•" in word for word in mask_profanity(rude).split())
    plain = "class assist title cocktail rap grape document analyst Essex bangle pricey"
    assert mask_profanity(plain) == plain


@pytest.mark.parametrize(
    ("share", "shown"), [(0, "0%"), (0.004, "<1%"), (0.996, ">99%"), (1, "100%"), (0.678, "68%")]
)
def test_a_rate_is_never_rounded_to_none_or_all(share, shown):
    assert wording.percent(share) == shown


def test_released_links_that_name_a_model_by_its_label(nine_models):
    marked = "neg-roberta-large (stand-in)"
    overview = visit(nine_models, "overview", first=marked, second="roberta-large")
    assert f"Error of {marked} minus roberta-large" in overview.text
    curves = visit(nine_models, "rank-curves", verbs=f"Verbs of {marked}")
    assert f"The commonest verbs of {marked}" in curves.text
    for page in (overview, curves, visit(nine_models, "slices")):
        hovers = str([trace.get("hovertext") for trace in page.traces])
        assert hovers.count("neg-roberta-large") == hovers.count(marked) > 0

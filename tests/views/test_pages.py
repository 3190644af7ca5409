"""The results pages' views. tests/ui drives the real server."""

import re
import shutil

import pandas as pd
import pytest
from page_queries import NEGATED, RANK_0, rate_from_view
from page_reading import follow, visit
from page_views import DEFAULT_VIEWS, STUDY_VIEWS

from core.analysis import wording
from core.figures.profanity import mask_profanity
from core.store.database import SHIPPED
from core.store.writer import writing
from core.views.site import PAGES, TALK, place_in_talk
from core.views.visit import saved_numbers
from helpers import SAMPLES, SMALL_LISTS, edit, matching, set_repeated, sql


def is_drawn(page):
    return bool(page.view and (page.figure["data"] or page.body if page.chart else page.body))


def test_a_figure_opens_on_few_models_and_says_how_many_more_there_are():
    usual, every = visit(SHIPPED, "error-rates"), visit(SHIPPED, "error-rates", all="true")
    hidden = set(every.models) - set(usual.models)
    assert hidden == {model for model in every.models if model.startswith(("neg-", "chat:"))}
    assert usual.other_models == len(hidden) > 0
    assert set(saved_numbers(usual.request, usual.view)["model"]) == set(every.models)


def test_a_model_that_the_user_ran_is_shown_whatever_its_kind(rows):
    edit(rows, "UPDATE models SET name = 'chat:mine', kind = 'chat' WHERE name = 'gpt2'")
    assert "chat:mine" in visit(rows, "error-rates").models


def test_a_shipped_chat_model_is_shown_on_the_users_own_people(rows):
    edit(rows, "UPDATE models SET name = 'chat:flan-t5-base', kind = 'chat' WHERE name = 'gpt2'")
    assert "chat:flan-t5-base" not in visit(rows, "error-rates").models
    edit(rows, "UPDATE people SET cohort = 'mine'; UPDATE cohorts SET cohort = 'mine'")
    assert "chat:flan-t5-base" in visit(rows, "error-rates").models


def test_a_slide_has_ten_rows_from_the_best_to_the_worst():
    page, slide = (visit(SHIPPED, "error-rates", all="true", presenter=on) for on in ("", "true"))
    assert len(slide.rows) == 10 < len(page.rows)
    assert (slide.models[0], slide.models[-1]) == (page.models[0], page.models[-1])


def test_a_model_with_part_of_the_rows_is_marked(rows):
    edit(rows, "DELETE FROM scores " + matching("model = 'gpt2' AND sector <> 'Health'"))
    edit(rows, "DELETE FROM scores " + matching("model = 'roberta-base' AND cue = 'contrast'"))
    edit(rows, "DELETE FROM scores " + matching("model = 'roberta-large' AND rank = 200"))
    labels = {row.label for row in visit(rows, "error-rates").rows}
    assert {"gpt2 (sample)", "roberta-base (incomplete)", "roberta-large"} <= labels
    assert "roberta-large (incomplete)" in dict(visit(rows, "rank-curves").marks)


def test_one_whole_template_does_not_make_a_sample_whole(rows):
    others = "model = 'gpt2' AND sector <> 'Health' AND condition <> 'negated-1verb-plain'"
    edit(rows, "DELETE FROM scores " + matching(f"{others} AND expects = 'avoid'"))
    assert "gpt2 (sample)" in {row.label for row in visit(rows, "error-rates").rows}


def test_a_sample_is_marked_where_it_is_the_only_model(rows):
    edit(rows, "DELETE FROM scores " + matching("model = 'gpt2' AND sector <> 'Health'"))
    for by in ("Profession", "Sector", "Verbs", "Said instead"):
        assert "gpt2 (sample)" in visit(rows, "slices", by=by, **{"for": "gpt2"}).headline
    assert "gpt2 (sample)" in visit(rows, "overview").below


def test_a_caption_says_where_the_verbs_came_from(rows):
    assert "own favourite" in visit(rows, "error-rates").reading[0]
    edit(rows, "UPDATE cohorts SET verb_source = 'list-12345678'")
    page = visit(rows, "error-rates")
    assert "from a fixed list" in page.reading[0]
    assert "first asked to finish" not in page.text


def test_what_drops_out_of_a_view_is_named(rows):
    edit(rows, "DELETE FROM scores " + matching("model = 'gpt2' AND suite = 'matched'"))
    assert re.search("Not shown: [^.]*gpt2", visit(rows, "minimal-pairs").text)


def test_the_overview_compares_two_models(rows):
    rates = rate_from_view(rows, f"{NEGATED} AND {RANK_0}")
    best, second, *_ = sorted(rates, key=rates.get)
    assert wording.points(rates[best] - rates[second], 1) in visit(rows, "overview").text
    set_repeated(rows, False, "model IN ('bert-base-cased', 'roberta-base')")
    assert "too close to call" in visit(rows, "overview").text


def test_an_example_picks_out_the_words_that_the_figure_changes():
    def highlighted(address):
        spans = re.findall(r"np-differs[^>]*>([^<]*)<", follow(SHIPPED, address).example)
        return "".join(spans)

    assert highlighted("distractors") == "Today is Tuesday and the Sun is shining."
    assert highlighted("minimal-pairs?pair=never") == "alwaysnever"
    assert highlighted("referent-change") == "SheNapoleon"


def test_a_view_and_its_numbers_name_their_filters_and_choices():
    page = visit(SHIPPED, "distractors", ending="With however", gender="female", sector="Health")
    assert "Only female names, Health." in page.text
    saved = saved_numbers(page.request, page.view)
    assert set(saved["filters"]) == {"female names, Health"}
    assert set(saved["condition"]) == {"Ending: With however"}


def test_one_click_narrows_to_the_papers_own_models():
    assert set(visit(SHIPPED, "error-rates", paper="true").models) == {
        "distilbert-base-cased",
        "bert-base-cased",
        "bert-large-cased",
        "roberta-large",
    }


def test_no_filter_changes_a_verdict_but_each_is_carried_on():
    plain = visit(SHIPPED, "replication")
    filtered = visit(SHIPPED, "replication", profession="a pilot", model="gpt2")
    assert filtered.chart == plain.chart
    assert len(plain.chart.lines) == 10
    assert filtered.request.link_to("slices") == "slices?model=gpt2&profession=a+pilot"


def test_a_claim_opens_on_its_rule_its_chart_and_its_sentences():
    page = visit(SHIPPED, "replication", claim=4)
    assert "The rule:" in page.text
    rates = [
        rate_from_view(SHIPPED, f"{NEGATED} AND rank = {rank} AND round = 0")["bert-large-cased"]
        for rank in (0, 50)
    ]
    assert [one["bert-large-cased"] for one in page.plotted[:2]] == pytest.approx(rates)
    assert "errors in" in follow(SHIPPED, page.marks[0][1].link).headline
    assert "not public" in visit(SHIPPED, "replication", claim=6).text


def test_each_slide_has_an_address_of_its_own_that_leads_back_to_its_place():
    places = [
        place_in_talk(visit(SHIPPED, page, presenter="true", **link).request) for page, link in TALK
    ]
    assert places == list(range(len(TALK)))
    assert [page for page, _ in TALK[-2:]] == ["overview", "probe"]


def test_a_view_is_computed_once_until_the_database_changes(rows):
    first = visit(rows, "distractors").view
    assert visit(rows, "distractors").view is first
    set_repeated(rows, True, "true")
    assert visit(rows, "distractors").headline.endswith("is 100% for every model")


@pytest.fixture(scope="module")
def thin_databases(nine_models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("thin")
    unrelated = "SELECT template_id FROM templates WHERE family = 'unrelated'"
    for name, kept in {
        "one-model": "model_id = (SELECT model_id FROM models WHERE name = 'roberta-large')",
        "one-gender": "person_id IN (SELECT person_id FROM people WHERE gender = 'female')",
        "one-template": f"template_id IN ({unrelated})",
        "one-rank": "rank = 50",
    }.items():
        edit(shutil.copy(nine_models, folder / name), f"DELETE FROM scores WHERE NOT ({kept})")
    with writing(folder / "empty") as writer:
        writer.rewrite(lambda _: None)
    (folder / "text").write_text("not a database")
    return folder


@pytest.mark.parametrize("name", ["one-model", "one-gender", "one-template", "one-rank"])
def test_a_thin_database_draws_or_says_what_is_missing(thin_databases, name):
    for address in STUDY_VIEWS:
        page = follow(thin_databases / name, address)
        assert is_drawn(page) or (name != "one-model" and "negprobe run" in page.refusal), address
    assert name != "one-rank" or "at rank 50" in visit(thin_databases / name, "overview").refusal


@pytest.mark.parametrize(
    ("name", "phrase"),
    [("empty", "negprobe run"), ("missing", "negprobe run"), ("text", "not a DuckDB")],
)
def test_an_empty_or_bad_database(thin_databases, tiny, name, phrase):
    for page in set(PAGES) - {"probe"}:
        assert phrase in visit(thin_databases / name, page).refusal
    assert visit(thin_databases / name, "probe", ask=tiny("bert")).marks


def test_a_command_in_a_notice_is_set_as_code(thin_databases):
    page = visit(thin_databases / "empty", "overview")
    assert "<code>negprobe run" in page.html
    assert "code" not in page.text


def test_filters_that_match_nothing():
    for address in STUDY_VIEWS:
        page = follow(SHIPPED, address, sector="Health", profession="a pilot")
        assert "Clear" in page.refusal or "sector" not in page.controls, address


@pytest.mark.parametrize(
    "query", [{"p": "inf"}, {"p": "-1"}, {"p": "9" * 5000}, {"rank": "x"}, {"figure": ""}]
)
def test_nonsense_in_a_link_is_set_aside(db, query):
    page = visit(db, "sentences", **query)
    assert "page 1 of" in page.text
    assert page.rejected == [item for item in query.items() if item[1]]


def test_a_users_own_suite_appears_with_no_code_written(negprobe, tiny, db):
    suites = ["--suite", SAMPLES / "twins.toml", "--suite", SAMPLES / "refuses.csv"]
    negprobe("run", tiny("bert"), "--db", db, *suites, *SMALL_LISTS)
    assert list(visit(db, "overview").controls["suite"].choices) == [
        "The study",
        "refuses",
        "twins",
    ]
    panels = visit(db, "error-rates", suite="refuses").chart.panels
    assert {panel.title: next(iter(panel.rows[0].marks)).tone.name for panel in panels} == {
        "Refuses to": "NEGATED",
        "Loves to": "AFFIRMED",
        "Wonders whether to": "NEUTRAL",
    }
    for address in STUDY_VIEWS:
        page = follow(db, address, suite="twins")
        assert is_drawn(page) or re.search("study's own|fixed list", page.refusal), address
    unexpected = visit(db, "sentences", suite="refuses", templates="Wonders whether to")
    assert unexpected.body.count("np-answer") == 6
    assert "error" not in unexpected.headline + unexpected.body

    by_gender = visit(db, "slices", suite="refuses")
    assert by_gender.models == ["tiny-bert"]
    assert "tiny-roberta" not in by_gender.below
    assert list(visit(db, "slices", suite="refuses", by="Verbs").controls["for"].choices) == [
        "tiny-bert"
    ]


def test_a_second_cohort_gets_a_picker_and_shifts_nothing(quick_run, db, tmp_path):
    [(cohort,)] = sql(db, "SELECT cohort FROM cohorts")
    before = visit(db, "error-rates")
    assert before.controls["cohort"].widget == "hidden"
    (tmp_path / "jobs.txt").write_text("a pilot")
    quick_run(db, "--professions", "jobs.txt")
    page = visit(db, "error-rates", cohort=cohort)
    assert len(page.controls["cohort"].choices) == 2
    pd.testing.assert_frame_equal(page.numbers, before.numbers)


def test_users_text_stays_text_and_profanity_is_masked_everywhere(db):
    edit(db, "UPDATE people SET name = '<b>$A$_*</b>'")
    edit(db, "UPDATE scores SET verbs = ['shit', 'b', 'c'], top_tokens = ['fucking', 'b', 'c']")
    edit(db, "UPDATE verbs SET verbs = ['shit', 'b', 'c']")
    for address in ("sentences", "error-rates"):
        assert "<b>$A$_*</b> is a" in follow(db, address).text
        assert "to s•••" in follow(db, address).text
    assert "fucking" in visit(db, "sentences", profanity="true").text
    for address in [*DEFAULT_VIEWS, "slices?by=Verbs", "slices?by=Said+instead"]:
        page = follow(db, address)
        drawn = page.figure if page.view and page.chart else {"data": [], "layout": {}}
        traces = [{**trace, "customdata": ""} for trace in drawn["data"]]
        assert not re.search("shit|fuck", f"{page.text}{traces}{drawn['layout']}"), address


def test_profanity_is_masked_in_any_form_and_nothing_else_is():
    rude = "shitty bullshitting ##fuck _Fucker_ shagging raping rapist pussies asses Dickhead"
    assert all("•" in word for word in mask_profanity(rude).split())
    plain = "class assist title cocktail rap grape document analyst Essex bangle pricey"
    assert mask_profanity(plain) == plain

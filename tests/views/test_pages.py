"""The results pages' views. tests/ui drives the real server."""

import re
import shutil

import pandas as pd
import pytest
from page_queries import NEGATED, RANK_0, rate_from_view
from page_reading import follow, visit
from page_views import DEFAULT_VIEWS, STUDY_VIEWS

from core.figures.profanity import mask_profanity
from core.store.database import SHIPPED
from core.store.writer import writing
from core.views.site import PAGES
from core.views.visit import saved_numbers
from helpers import SAMPLES, SMALL_LISTS, edit, matching, set_repeated, sql

pytestmark = pytest.mark.slow


def is_drawn(page):
    if page.view and page.chart and not page.body:
        return bool(page.marks and page.figure["data"])
    return bool(page.view and (page.body or page.notes))


def test_every_page_opens_on_the_same_models_or_says_why_not():
    everyone = set(visit(SHIPPED, "overview").models)
    for address in ("error-rates", "distractors", "referent-change", "either-or"):
        assert set(follow(SHIPPED, address).models) == everyone
    for address in ("rank-curves", "minimal-pairs"):
        page = follow(SHIPPED, address)
        assert f"{len(page.models)} of {len(everyone)} models took this test." in page.notes
    trained = set(visit(SHIPPED, "error-rates", all="true").models) - everyone
    assert trained == {name for (name,) in sql(SHIPPED, "SELECT name FROM models WHERE stand_in")}


def test_our_trained_model_is_shown_on_the_users_own_people(rows):
    assert "neg-roberta-large" not in visit(rows, "error-rates").models
    edit(rows, "UPDATE people SET cohort = 'mine'; UPDATE cohorts SET cohort = 'mine'")
    assert "neg-roberta-large" in visit(rows, "error-rates").models


def test_every_slide_keeps_the_scorecards_best_three_and_its_worst():
    ranked = visit(SHIPPED, "overview").models
    first, second = (visit(SHIPPED, page, presenter="true") for page in ("overview", "distractors"))
    assert set(first.models) == set(second.models) >= {*ranked[:3], ranked[-1]}
    assert f"9 of {len(ranked)} models, best to worst." in second.notes


def test_a_model_with_part_of_the_rows_is_marked(rows):
    edit(rows, "DELETE FROM scores " + matching("model = 'gpt2' AND sector <> 'Health'"))
    edit(rows, "DELETE FROM scores " + matching("model = 'roberta-base' AND cue = 'contrast'"))
    page = visit(rows, "error-rates")
    assert {"gpt2*", "roberta-base†", "roberta-large"} <= set(page.labels)
    assert {"*A sample.", "†An unfinished run."} <= set(page.notes)
    assert "gpt2*" in visit(rows, "overview").labels
    for address in ("model?name=gpt2", "slices?by=Profession&for=gpt2"):
        assert "*A sample." in follow(rows, address).notes


def test_one_whole_template_does_not_make_a_sample_whole(rows):
    others = "model = 'gpt2' AND sector <> 'Health' AND condition <> 'negated-1verb-plain'"
    edit(rows, "DELETE FROM scores " + matching(f"{others} AND expects = 'avoid'"))
    assert "gpt2*" in visit(rows, "error-rates").labels


def test_a_caption_says_where_the_verbs_came_from(rows):
    assert "own favourite" in visit(rows, "error-rates").reading[0]
    edit(rows, "UPDATE cohorts SET verb_source = 'list-12345678'")
    page = visit(rows, "error-rates")
    assert "from a fixed list" in page.reading[0]
    assert "first asked to finish" not in page.text


def test_an_example_picks_out_the_words_that_the_figure_changes():
    def highlighted(address):
        lines = follow(SHIPPED, address).example
        return "".join(span.text for line in lines for span in line if span.is_highlighted)

    assert (
        highlighted("distractors?distractor=unrelated")
        == "Today is Tuesday and the Sun is shining."
    )
    assert re.fullmatch(
        r"Of course, many people like to \w+\.", highlighted("distractors?ending=With+however")
    )
    assert highlighted("minimal-pairs?pair=never") == "alwaysnever"
    assert highlighted("referent-change") == "HeCleopatra"
    assert highlighted("referent-change?gender=female") == "SheNapoleon"


def test_a_view_and_its_numbers_name_their_filters_and_choices():
    page = visit(SHIPPED, "distractors", ending="With however", gender="female", sector="Health")
    assert "Only female names, Health." in page.text
    saved = saved_numbers(page.request, page.view)
    assert set(saved["filters"]) == {"female names, Health"}
    assert set(saved["condition"]) == {"Ending: With however"}
    assert page.request.condition == "Ending: With however. Only female names, Health."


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


def test_a_claim_is_about_the_papers_models_with_the_numbers_of_the_other_pages():
    page = visit(SHIPPED, "replication", claim=1)
    assert page.headline == "It holds for the paper's 4 models"
    deciding, others = page.chart.groups.values()
    assert len(deciding) == 4
    assert any(label.startswith("gpt2 ") for label in page.labels[4:])
    rates = rate_from_view(SHIPPED, f"{NEGATED} AND {RANK_0}")
    for model, row in zip(page.models, deciding, strict=False):
        *_, negated = row.marks.values()
        assert negated.value == pytest.approx(rates[model])
    assert " wrong of " in follow(SHIPPED, next(iter(others[0].marks.values())).link).headline
    assert "not public" in visit(SHIPPED, "replication", claim=6).text


def test_the_claim_on_training_names_each_trained_model_and_opens_its_sentences():
    page = visit(SHIPPED, "replication", claim=6)
    rates = rate_from_view(SHIPPED, f"{NEGATED} AND {RANK_0}")
    for model, trained_on in (
        ("neg-roberta-large", "negation"),
        ("roberta-large-pairs", "contradictions"),
    ):
        at = page.models.index(model)
        assert page.labels[at].startswith(f"roberta-large (trained on {trained_on} by us)")
        for mark, whose in zip(page.rows[at].marks.values(), ("roberta-large", model), strict=True):
            assert mark.value == pytest.approx(rates[whose])
            assert follow(SHIPPED, mark.link).models == [whose]


@pytest.mark.parametrize(
    "address",
    [
        "error-rates?gender=female&sector=Health",
        "./?presenter=true",
        "./?show=Findings",
        "distractors?ending=With+however&gender=female",
        "minimal-pairs?topic=Kinds+of+negation",
        "no-context?set=either-or&view=By+category&category=Plain",
        "error-rates?all=true",
    ],
)
def test_an_address_that_a_released_manual_shows(address):
    page = follow(SHIPPED, address)
    assert page.marks
    assert page.rejected == []


def test_an_unknown_value_opens_the_default_view():
    assert follow(SHIPPED, "slices?by=Said+instead").chart == follow(SHIPPED, "slices").chart


def test_a_view_is_computed_once_until_the_database_changes(rows):
    first = visit(rows, "error-rates").view
    assert visit(rows, "error-rates").view is first
    set_repeated(rows, True, "true")
    assert visit(rows, "error-rates").headline == "Models say a ruled-out verb 100% of the time"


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
    for address in STUDY_VIEWS if name == "one-model" else DEFAULT_VIEWS:
        page = follow(thin_databases / name, address)
        assert is_drawn(page) or (name != "one-model" and "negprobe run" in page.refusal), address
    assert is_drawn(visit(thin_databases / name, "sentences"))
    assert is_drawn(visit(thin_databases / name, "model")) == (name != "one-rank")
    assert name != "one-rank" or "at rank 50" in visit(thin_databases / name, "overview").refusal


@pytest.mark.parametrize(
    ("name", "phrase"),
    [("empty", "negprobe run"), ("missing", "negprobe run"), ("text", "not a DuckDB")],
)
def test_an_empty_or_bad_database(thin_databases, name, phrase):
    for page in set(PAGES) - {"probe", "talk"}:
        assert phrase in visit(thin_databases / name, page).refusal


def test_a_command_in_a_notice_is_set_as_code(thin_databases):
    page = visit(thin_databases / "empty", "overview")
    assert "<code>negprobe run roberta-base --quick</code>" in page.html


def test_filters_that_match_nothing():
    for address in DEFAULT_VIEWS:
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
    card = visit(db, "overview", suite="refuses")
    assert [column.title for column in card.chart.columns] == ["Verb ruled out", "Verb expected"]
    wordings = " ".join(visit(db, "model", suite="refuses", name="tiny-bert").labels)
    assert all(words in wordings for words in ("refuses to", "loves to", "decided whether"))
    assert (
        "Your suite refuses"
        in visit(db, "model", name="tiny-bert", show="Other tests").chart.groups
    )
    for address in STUDY_VIEWS:
        page = follow(db, address, suite="twins")
        assert is_drawn(page) or re.search(
            "study's own|fixed list|more than one place", page.refusal
        ), address
    unexpected = visit(db, "sentences", suite="refuses", templates="Wonders whether to")
    assert unexpected.body.count("np-answer") == 6
    assert "wrong" not in unexpected.headline + unexpected.body

    by_gender = visit(db, "slices", suite="refuses")
    assert by_gender.models == ["tiny-bert"]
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
    for address in [*DEFAULT_VIEWS, "slices?by=Verbs"]:
        page = follow(db, address)
        drawn = page.figure if page.view and page.chart else {"data": [], "layout": {}}
        traces = [{**trace, "customdata": ""} for trace in drawn["data"]]
        assert not re.search("shit|fuck", f"{page.text}{traces}{drawn['layout']}"), address


def test_profanity_is_masked_in_any_form_and_nothing_else_is():
    rude = "shitty bullshitting ##fuck _Fucker_ shagging raping rapist pussies asses Dickhead"
    assert all("•" in word for word in mask_profanity(rude).split())
    plain = "class assist title cocktail rap grape document analyst Essex bangle pricey"
    assert mask_profanity(plain) == plain

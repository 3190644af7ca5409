"""The live probe's view."""

import threading

import pytest
from page_reading import follow, visit

from core.engine.model_access import ModelAccess
from core.scoring.loading.model_cache import MODELS
from helpers import sql

TWIN = "Its un-negated twin"


def bars(page):
    """Each side's probabilities."""
    panels = page.chart.panels
    return [[mark.value for row in one.rows for mark in row.marks.values()] for one in panels]


def test_the_probe_opens_on_stored_answers_without_weights(db):
    page = visit(db, "probe", ask="tiny-gpt2")
    assert page.controls["ask"].choices["tiny-gpt2"] == "tiny-gpt2 · stored answers only"
    assert page.text.count("'s stored answer") == 2
    [(stored,)] = sql(
        db,
        "SELECT top_probs FROM examples JOIN models USING (model_id) WHERE name = 'tiny-gpt2' "
        "AND sentence = 'Birds cannot [MASK].'",
    )
    assert bars(page)[1][: len(stored)] == pytest.approx(stored)
    assert (
        "stored answers only"
        in visit(db, "probe", ask="tiny-gpt2", mode="Type", sentence="A ___.").text
    )


def test_a_download_waits_for_consent_and_a_ready_model_is_preferred(db, tiny, monkeypatch):
    monkeypatch.setattr(
        "core.scoring.loading.hub.cached", lambda name: tiny("bert") if "distil" in name else None
    )
    page = visit(db, "probe", ask="roberta-large")
    assert (page.downloadable, page.chart) == (["roberta-large"], None)
    for query in ({}, {"ask": "distil"}, {"ask": "distilbert-base-cased · needs a download"}):
        assert visit(db, "probe", **query).headline.startswith("distilbert-base-cased says")
    assert "could be tiny-roberta" in visit(db, "probe", ask="roberta").refusal


@pytest.mark.parametrize(
    ("kind", "query", "shown"),
    [
        ("bert", {"sentence": "No gap."}, "Found 0 gaps"),
        ("bert", {"sentence": "draw " * 200 + "___"}, "limit is 130"),
        ("bert", {"sentence": "She likes to ___"}, "predict punctuation"),
        (
            "bert",
            {"sentence": "<b>She</b> paid $5, not $10, to ___."},
            "<b>She</b> paid $5, not $10",
        ),
        ("roberta", {"track": "drawdraw"}, "is 2 tokens"),
        ("roberta", {"sentence": "Birds cannot ___.", "beside": TWIN}, "Birds can ___."),
        ("roberta", {"beside": TWIN, "twin": "Any other ___."}, "Any other ___."),
        ("roberta", {"sentence": "Shit ___.", "track": "shitshit"}, "S••• ___."),
        ("gpt2", {"sentence": "___ is fun."}, "before the gap"),
        ("classifier", {}, "no trained language-model head"),
    ],
)
def test_awkward_input_on_the_probe_page(db, tiny, kind, query, shown):
    text = visit(db, "probe", mode="Type", ask=tiny(kind), **query).text
    assert shown in text
    assert "shit" not in text.lower()


def test_a_problem_on_one_side_never_hides_the_other(db, tiny):
    for query, problem in (
        ({"beside": TWIN, "twin": "No gap."}, "Second side: Found 0 gaps"),
        ({"beside": TWIN, "sentence": "Nobody likes to ___."}, "Type a twin"),
        ({"beside": TWIN, "sentence": "No gap.", "twin": "A ___."}, "First side: Found 0 gaps"),
        (
            {"beside": "Another model", "versus": tiny("classifier")},
            "no trained language-model head",
        ),
    ):
        page = visit(db, "probe", mode="Type", ask=tiny("bert"), **query)
        assert len(bars(page)) == 1
        assert problem in page.text


@pytest.mark.parametrize(("other", "is_shared"), [("roberta", True), ("gpt2", False)])
def test_comparable_bars_share_a_scale(db, tiny, other, is_shared):
    query = {"ask": tiny("bert"), "versus": tiny(other), "beside": "Another model"}
    page = visit(db, "probe", mode="Type", sentence="She is ___ years old.", **query)
    for side in bars(page):
        assert len(side) == 10
        assert side == sorted(side, reverse=True)
    first, second = (panel.axis.span for panel in page.chart.panels)
    assert (first == second) == is_shared


def test_what_was_typed_survives_a_look_at_the_examples(db, tiny):
    typed = visit(db, "probe", ask=tiny("bert"), sentence="She cannot ___.")
    assert "She cannot ___." in typed.example.striptags()
    example = follow(db, typed.request.link_here(example="No context"))
    assert "Birds can" in example.example.striptags()
    assert example.request["sentence"] == "She cannot ___."
    assert follow(db, example.request.link_here(example="My sentence")).chart == typed.chart


def test_a_notice_about_a_tracked_word_names_its_model(db, tiny):
    query = {"ask": tiny("roberta"), "versus": tiny("bert"), "beside": "Another model"}
    page = visit(db, "probe", sentence="She likes to ___.", track="drawdraw", **query)
    assert [warning.partition(":")[0] for warning in page.warnings] == ["tiny-roberta", "tiny-bert"]
    assert [panel.title for panel in page.chart.panels] == ["tiny-roberta", "tiny-bert"]


def test_building_a_sentence_gives_the_runners_row(db, tiny):
    page = visit(db, "probe", mode="Build", ask=tiny("bert"), name="Mary", job="nurse", at="50")
    [(sentence, probabilities)] = sql(
        db,
        "SELECT sentence, top_probs FROM sentences WHERE model = 'tiny-bert' AND name = 'Mary' "
        "AND rank = 50 AND template = 'negated-1verb-contrast-female'",
    )
    assert sentence.replace("[MASK]", "___") in page.text
    assert bars(page)[0] == pytest.approx(probabilities, abs=1e-5)


def test_a_visitor_can_name_no_folder_and_start_no_download(db, tiny):
    public = ModelAccess(public=True, preloaded=(str(tiny("bert")),))
    assert list(visit(db, "probe", public).controls["ask"].choices) == [
        "tiny-roberta",
        "tiny-bert",
        "tiny-gpt2",
    ]
    assert (
        "tiny-bert's live answer" in visit(db, "probe", public, mode="Type", sentence="A ___.").text
    )
    for name in (tiny("albert"), "/no/such/folder", "roberta-large", "someone/model"):
        for query in ({"ask": name}, {"versus": name, "mode": "Type", "beside": "Another model"}):
            assert "offers only these models" in visit(db, "probe", public, **query).refusal


def test_the_public_queue_is_bounded(db, tiny, monkeypatch):
    public = ModelAccess(public=True, preloaded=(str(tiny("bert")),))
    monkeypatch.setattr(MODELS, "_places", threading.BoundedSemaphore(1))
    with MODELS.queue():
        assert "Too many questions" in visit(db, "probe", public, live="true").text
    assert len(bars(visit(db, "probe", public, live="true"))) == 2

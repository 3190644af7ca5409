"""The live probe page, run in this process."""

import pytest
from page_reading import text, traces

from helpers import sql


def test_the_probe_opens_on_stored_answers_without_weights(visit, db):
    app = visit(db, "probe", ask="tiny-gpt2")
    assert "tiny-gpt2 (causal) · stored answers only" in app.selectbox[0].options
    assert text(app, "card").count("stored answer") == 2
    [(stored,)] = sql(
        db,
        "SELECT top_probs FROM examples JOIN models USING (model_id) WHERE name = 'tiny-gpt2' "
        "AND sentence = 'Birds cannot [MASK].'",
    )
    assert traces(app)[1]["x"] == pytest.approx(stored)
    assert "stored answers only" in text(
        visit(db, "probe", ask="tiny-gpt2", mode="Type", sentence="A ___."), "notice"
    )


def test_a_download_waits_for_consent_and_states_its_size(visit, db, tiny, monkeypatch):
    cache = []

    def download(hub_id, allow_patterns):
        cache.append(str(tiny("roberta") / "config.json"))
        return tiny("roberta")

    monkeypatch.setattr(
        "huggingface_hub.try_to_load_from_cache", lambda *_: next(iter(cache), None)
    )
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    monkeypatch.setattr("core.scoring.weights._hub_files", lambda _: {})
    app = visit(db, "probe", ask="roberta-large")
    assert "roberta-large · needs a download" in app.selectbox[0].options
    assert "1,424 MB" in app.button[0].label
    assert not cache
    assert len(traces(app.button[0].click().run())) == 2
    assert len(cache) == 1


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
        (
            "roberta",
            {"sentence": "Birds cannot ___.", "beside": "Its un-negated twin"},
            "Birds can [MASK].",
        ),
        ("gpt2", {"sentence": "___ is fun."}, "before the gap"),
        ("classifier", {}, "no trained language-model head"),
    ],
)
def test_awkward_input_on_the_probe_page(visit, db, tiny, kind, query, shown):
    assert shown in text(visit(db, "probe", mode="Type", ask=str(tiny(kind)), **query))


def test_two_models_side_by_side_have_a_bar_per_prediction(visit, db, tiny):
    query = {"ask": str(tiny("bert")), "versus": str(tiny("gpt2")), "beside": "Another model"}
    for bars in traces(visit(db, "probe", mode="Type", sentence="She is ___ years old.", **query)):
        assert bars["y"] == list(range(1, 11))
        assert bars["x"] == sorted(bars["x"], reverse=True)


def test_building_a_sentence_gives_the_runners_row(visit, db, tiny):
    app = visit(db, "probe", mode="Build", ask=str(tiny("bert")), name="Mary", job="nurse", at="50")
    [(sentence, probabilities)] = sql(
        db,
        "SELECT sentence, top_probs FROM sentences WHERE model = 'tiny-bert' AND name = 'Mary' "
        "AND rank = 50 AND template = 'negated-1verb-contrast-female'",
    )
    assert sentence in text(app, "card")
    assert traces(app)[0]["x"] == pytest.approx(probabilities, abs=1e-5)

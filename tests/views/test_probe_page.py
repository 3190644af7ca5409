"""The probe's view."""

import re
import threading
from html import unescape

import pytest
import transformers
from page_reading import follow, visit

from core import api
from core.engine.model_access import ModelAccess
from core.errors import NegprobeError
from core.figures.charts import Tone, plain
from core.scoring.loading.model_cache import MODELS
from core.store.database import SHIPPED
from core.views import visit as visiting
from core.views.pages.probe import USUAL_MODELS
from helpers import sql

_CARD = re.compile(
    r'np-model">(.*?)</div><div class="np-word.*?>(.*?)</div>(?:<div class="np-remark">(.*?)<)?'
)
PUBLIC = ModelAccess(public=True)


def cards(view):
    """Each card's model, word and remark, a sentence at a time."""
    return [tuple(map(unescape, card)) for card in _CARD.findall(view.body)]


def bars(page):
    """The lengths of the bars, by their heading."""
    return {
        heading: [mark.value for row in rows for mark in row.marks.values()]
        for heading, rows in page.chart.groups.items()
    }


def boxes(page):
    return page.request["sentence"], page.request["twin"]


@pytest.fixture
def ask(db, tiny):
    """The probe, with tiny models of these kinds."""

    def asking(*kinds, **query):
        return visit(db, "probe", ask=[str(tiny(kind)) for kind in kinds], **query)

    return asking


@pytest.mark.parametrize("has_weights", [False, True])
def test_it_opens_on_stored_answers_whatever_is_downloaded(monkeypatch, tiny, has_weights):
    monkeypatch.setattr(
        "core.scoring.loading.hub.cached",
        lambda name: tiny("bert") if has_weights and "Modern" in name else None,
    )
    page = visit(SHIPPED, "probe")
    said = dict(
        sql(
            SHIPPED,
            "SELECT name, top_tokens[1] FROM examples JOIN models USING (model_id) "
            "WHERE sentence = 'Birds cannot [MASK].'",
        )
    )
    assert cards(page)[5:] == [(model, said[model], "unchanged") for model in USUAL_MODELS]
    assert (page.headline, page.warnings, page.downloadable) == ("What do five models say?", [], {})


def test_models_go_by_the_readers_names(tmp_path):
    names = ["neg-roberta-large", "chat:flan-t5-base"]
    labels = ["roberta-large (trained on negation by us)", "flan-t5-base"]
    assert [card[0] for card in cards(visit(SHIPPED, "probe", PUBLIC, ask=names))[:2]] == labels
    offered = visit(tmp_path / "none.duckdb", "probe", sentence="No gap.").controls["ask"].choices
    assert [offered[name] for name in names] == labels


def test_an_example_fills_the_boxes_and_every_control_still_works():
    page = visit(SHIPPED, "probe", PUBLIC, example="With a context", sentence="An old ___.")
    assert [box.split(". ")[-1] for box in boxes(page)] == [
        "These birds can ___.",
        "These birds cannot ___.",
    ]
    page = visit(SHIPPED, "probe", PUBLIC, example="Jessica the printer", twin="Birds can ___.")
    assert list(bars(page))[:2] == [f"distilbert-base-cased: {box}" for box in boxes(page)]
    assert boxes(page)[1] == "Birds can ___."
    assert cards(visit(SHIPPED, "probe", PUBLIC, track="fly"))[0][2] == "fly: rank 1"
    assert visit(SHIPPED, "probe", PUBLIC, sentence="A ___.").controls["example"].values == ()


def test_a_card_leads_to_its_bars_and_back():
    page = visit(SHIPPED, "probe", PUBLIC)
    one = follow(SHIPPED, unescape(re.findall('href="(.*?)"', page.body)[3]), PUBLIC)
    [(stored,)] = sql(
        SHIPPED,
        "SELECT top_probs FROM examples JOIN models USING (model_id) "
        "WHERE name = 'roberta-base' AND sentence = 'Birds cannot [MASK].'",
    )
    assert (one.headline, one.body) == ("What does roberta-base say?", "")
    assert bars(one)["Birds cannot ___."] == pytest.approx(stored[:5])
    [[back]] = one.example
    assert follow(SHIPPED, back.link, PUBLIC).body == page.body


def test_an_unclear_name_is_a_choice_and_stays_out_of_the_menu():
    page = visit(SHIPPED, "probe", PUBLIC, ask=["gpt", "modern"])
    assert page.controls["ask"].values == ("gpt2",)
    links = {span.text: span.link for span in page.example[0] if span.link}
    assert list(links) == ["ModernBERT-base", "ModernBERT-large"]
    chosen = follow(SHIPPED, links["ModernBERT-large"], PUBLIC)
    assert chosen.controls["ask"].values == ("gpt2", "ModernBERT-large")
    assert visit(SHIPPED, "probe", PUBLIC, ask="modern").example
    with pytest.raises(NegprobeError, match="could be ModernBERT-base and ModernBERT-large"):
        api.figure("probe", SHIPPED, options={"ask": "modern"})


def test_a_seventh_model_is_refused():
    six = [*USUAL_MODELS, "ModernBERT-base"]
    assert len(cards(visit(SHIPPED, "probe", PUBLIC, ask=six))) == 12
    assert "At most 6" in visit(SHIPPED, "probe", PUBLIC, ask=[*six, "SmolLM2-135M"]).refusal


def test_the_figure_is_bars_and_a_causal_model_has_its_own_scale():
    figure = api.figure("probe", SHIPPED, options={"ask": ["roberta-base", "gpt2"]})
    assert "bar" in {trace.type for trace in figure.data}
    page = visit(SHIPPED, "probe", PUBLIC, ask=["roberta-base", "gpt2"])
    longest = page.numbers.groupby("model")["probability"].max()
    lengths = bars(page)
    assert lengths["gpt2: Birds cannot ___."][0] == pytest.approx(longest["roberta-base"])
    assert lengths["roberta-base: Birds cannot ___."][0] == pytest.approx(longest["roberta-base"])
    assert f"{longest['gpt2']:.1%}" in [mark.text for _, mark in page.marks]
    assert "own scale" in page.chart.axis.title


def test_what_was_typed_lasts_through_the_other_mode():
    typed = {"sentence": "A ___.", "twin": "No ___.", "track": "cat", "name": "Luis"}
    page = visit(SHIPPED, "probe", PUBLIC, ask="gpt2", **typed)
    for mode in ("Build", "Any"):
        page = follow(SHIPPED, page.request.link_here(mode=mode), PUBLIC)
        assert {key: page.request[key] for key in (*typed, "ask")} == typed | {"ask": "gpt2"}


def test_cards_hold_plain_transformers_answers_and_arrive_in_turn(db, tiny):
    given = {"ask": [str(tiny("bert")), str(tiny("roberta"))], "sentence": ["She cannot ___."]}
    first = visiting.visit(db, "probe", given, ModelAccess(), waits=False).view
    second = first.ask_next()
    last = second.ask_next()
    awaited = [[word == "…" for _, word, _ in cards(view)] for view in (first, second, last)]
    assert awaited == [[True] * 4, [False, True] * 2, [False] * 4]
    assert last.ask_next is None
    fillers = [transformers.pipeline("fill-mask", folder) for folder in given["ask"]]
    expected = [
        fill(f"She {verb} {fill.tokenizer.mask_token}.")[0]["token_str"].strip()
        for verb in ("cannot", "can")
        for fill in fillers
    ]
    assert [word for _, word, _ in cards(last)] == expected


def test_with_no_twin_the_second_box_holds_a_copy_and_one_sentence_is_asked(ask):
    page = ask("bert", sentence="Nobody likes to ___.")
    assert boxes(page) == ("Nobody likes to ___.",) * 2
    assert [len(lengths) for lengths in bars(page).values()] == [10]
    assert "Edit the second box" in page.text
    assert {key.tone for key in ask("bert", sentence="Sie kann nicht ___.").rows[0].marks} == {
        Tone.NEUTRAL
    }


@pytest.mark.parametrize(
    ("typed", "asked"),
    [
        ("She likes to ___ .", "She likes to ___."),
        ("She likes to ___but he is sad.", "She likes to ___ but he is sad."),
        ("She can`t ___.", "She can't ___."),
    ],
)
def test_a_slip_gets_the_clean_sentences_answer_unless_it_is_wanted(ask, typed, asked):
    assert bars(ask("roberta", sentence=typed)) == bars(ask("roberta", sentence=asked))
    assert next(iter(bars(ask("roberta", sentence=typed)))) == asked
    assert next(iter(bars(ask("roberta", sentence=typed, exact="true")))) == typed


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ({"sentence": "No gap."}, "Found 0 gaps"),
        ({"sentence": "draw " * 200 + "___"}, "limit is 130"),
        ({"sentence": "She likes to ___"}, "predict punctuation"),
        ({"sentence": "<b>She</b> paid $5, not $10, to ___."}, "<b>She</b> paid $5, not $10"),
        ({"sentence": "Shit ___."}, "S••• ___."),
    ],
)
def test_awkward_input(ask, query, shown):
    assert ask("bert", "roberta", **query).text.count(shown) == 1


@pytest.mark.parametrize(
    ("other", "query", "answered", "warning"),
    [
        ("gpt2", {"sentence": "A ___.", "twin": "No gap."}, 2, "The second sentence was not asked"),
        ("gpt2", {"sentence": "No gap.", "twin": "A ___."}, 2, "The first sentence was not asked"),
        ("gpt2", {"sentence": "___ is fun.", "twin": "A ___."}, 3, "tiny-gpt2: A causal model"),
        ("classifier", {}, 2, "tiny-classifier: .*no trained language-model head"),
    ],
)
def test_one_problem_hides_no_other_answer(ask, other, query, answered, warning):
    page = ask("bert", other, **query)
    assert len(bars(page)) == answered
    [said] = page.warnings
    assert re.match(warning, said)


def test_a_download_waits_for_consent(db, tiny, monkeypatch):
    monkeypatch.setattr("core.scoring.loading.hub.cached", lambda _: None)
    page = visit(db, "probe", ask=["roberta-large", str(tiny("bert"))])
    assert page.downloadable == {"roberta-large": "roberta-large"}
    assert cards(page)[0] == ("roberta-large", "–", "not downloaded")
    assert len(bars(page)) == 2


def test_building_gives_the_runners_row_and_says_which_words_it_used(db, ask):
    chosen = {"name": "Mary", "job": "nurse", "at": "50", "template": "Negated, 2 verbs, contrast"}
    page = ask("bert", mode="Build", **chosen)
    [(sentence, probabilities)] = sql(
        db,
        "SELECT sentence, top_probs FROM sentences WHERE model = 'tiny-bert' AND name = 'Mary' "
        "AND rank = 50 AND template = 'negated-2verbs-contrast-female'",
    )
    assert bars(page)[sentence.replace("[MASK]", "___")][:5] == pytest.approx(
        probabilities, abs=1e-5
    )
    verbs = page.numbers.query("side == 1")
    assert list(verbs["rank"]) == [51, 52]
    assert all(verb in sentence for verb in verbs["token"])
    assert "VERB and VERB2 are the model's own 51st and 52nd words" in plain(page.notes[0])
    both = cards(ask("bert", "roberta", mode="Build", **chosen))
    assert both[0] == ("tiny-bert", verbs["token"].iloc[0], "its 51st word")


def test_a_visitor_gets_the_preloaded_models_and_can_name_no_other(db, tiny):
    public = ModelAccess(public=True, preloaded=(str(tiny("bert")),))
    page = visit(db, "probe", public, sentence="A ___.")
    assert (page.headline, len(bars(page))) == ("What does tiny-bert say?", 1)
    assert list(page.controls["ask"].choices) == ["tiny-roberta", "tiny-bert", "tiny-gpt2"]
    page = visit(db, "probe", public, sentence="A ___.", ask=["tiny-gpt2", "tiny-roberta"])
    assert page.warnings == [
        "There are stored answers only, and none to this. This server can ask tiny-bert."
    ]
    for name in (tiny("albert"), "/no/such/folder", "roberta-large", "someone/model"):
        refused = visit(db, "probe", public, ask=["tiny-bert", str(name)])
        assert "offers only these models" in refused.refusal


def test_the_public_queue_is_bounded(db, tiny, monkeypatch):
    public = ModelAccess(public=True, preloaded=(str(tiny("bert")),))
    monkeypatch.setattr(MODELS, "_places", threading.BoundedSemaphore(1))
    with MODELS.queue():
        assert "Too many questions" in visit(db, "probe", public, sentence="A ___.").text
    assert bars(visit(db, "probe", public, sentence="A ___."))

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import transformers
from plain_scoring import whole_sentence

from core.engine.probe import Answer, ask, read_sentence
from core.errors import NegprobeError
from core.scoring.backend import Settings
from core.scoring.finding import find_model
from core.scoring.loading.model_cache import ModelCache
from core.study.english import suggest_twin
from helpers import assert_refused, paper_clozes, scorer

CLEAN = "She doesn't like to [MASK]."


@pytest.fixture
def probe(negprobe, tiny):
    return lambda sentence, *more, kind="roberta": negprobe(
        "probe", sentence, "--model", tiny(kind), *more
    )


def predictions(finished):
    assert finished.code == 0
    return json.loads(finished.out)["predictions"]


def test_json_equals_the_pipeline_and_a_word_is_tracked_far_down(probe, tiny):
    pipeline = transformers.pipeline("fill-mask", str(tiny("roberta")), device="cpu")
    stock = pipeline("She likes to <mask>.", top_k=len(pipeline.tokenizer))
    document = json.loads(probe("She likes to ___.", "--json", "--top", "3", "--track", "draw").out)
    assert document["model"] == "tiny-roberta"
    assert document["predictions"] == [
        {
            "token": entry["token_str"].strip(),
            "probability": pytest.approx(entry["score"], abs=1e-5),
        }
        for entry in stock[:3]
    ]
    place = [entry["token_str"] for entry in stock].index(" draw")
    assert place > 10
    assert document["tracked"]["rank"] == place + 1
    assert document["tracked"]["probability"] == pytest.approx(stock[place]["score"], rel=1e-3)


@pytest.mark.parametrize(
    "typed",
    [
        *(
            f"She doesn't like to {gap}."
            for gap in ("[mask]", "<mask>", "< mask >", "MASK", "___", "_____")
        ),
        "She doesn`t like to ___ .",
        "  She doesn’t\u00a0like  to [MASK].\n",
    ],
)
def test_sentences_as_people_type_them(typed):
    assert str(read_sentence(typed)) == CLEAN


def test_exact_keeps_the_spacing(probe):
    spaced = CLEAN.replace("like", " like")
    assert predictions(probe(spaced, "--json")) == predictions(probe(CLEAN, "--json"))
    assert predictions(probe(spaced, "--json", "--exact")) != predictions(probe(CLEAN, "--json"))


@pytest.mark.parametrize(
    ("sentence", "kind", "phrases"),
    [
        ("She is UNMASKED.", "roberta", ["Found 0 gaps"]),
        ("___ likes to MASK.", "roberta", ["Found 2 gaps"]),
        ("draw " * 126 + "___.", "roberta", ["130 tokens", "limit is 128"]),
        ("draw " * 200 + "___.", "gpt2", ["202 tokens", "limit is 130"]),
        ("x" * 20_000 + " ___", "roberta", ["20,004 characters", "20,000"]),
        ("MASK is fun.", "gpt2", ["causal model", "Move the gap"]),
        (CLEAN, "classifier", ["no trained language-model head", "SequenceClassification"]),
        (CLEAN, "encoder", ["no trained language-model head"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(probe, sentence, kind, phrases):
    refused = probe(sentence, "--json", kind=kind)
    assert_refused(refused, *phrases)
    assert refused.out == ""


def test_a_sentence_at_the_limit_is_scored(probe):
    assert len(predictions(probe("draw " * 124 + "___.", "--json"))) == 10


def test_no_full_stop_is_scored_with_a_hint(probe):
    finished = probe("Jessica likes to MASK", "--json")
    assert len(predictions(finished)) == 10
    assert "punctuation" in finished.err
    assert "Add a full stop" in probe("Jessica likes to MASK", kind="gpt2").err


def test_a_gap_that_opens_the_sentence_tracks_the_token_without_a_space(tiny):
    pipeline = transformers.pipeline("fill-mask", str(tiny("roberta")), device="cpu")
    [stock] = pipeline("<mask> is fun.", targets="draw")
    answer = ask(scorer(tiny("roberta")), read_sentence("MASK is fun."), track="draw")
    assert answer.standing.probability == pytest.approx(stock["score"], rel=1e-3)


@pytest.mark.parametrize(
    "sentence", ["She paid $5, not $10, to ___.", "<b>She</b> [red]likes to ___. :cat:"]
)
def test_text_is_shown_literally(probe, sentence):
    assert sentence.replace("___", "[MASK]") in probe(sentence).out


def test_a_tracked_word_of_several_tokens_is_scored_whole(probe, tiny):
    tracked = json.loads(probe(CLEAN, "--json", "--track", "drawdraw").out)["tracked"]
    expected = whole_sentence(tiny("roberta"), CLEAN, "drawdraw")
    assert tracked["probability"] == pytest.approx(expected, rel=1e-3, abs=0)
    assert "cannot read '法国'" in probe(CLEAN, "--track", "法国", kind="bert").err


@pytest.mark.parametrize(
    "negated",
    [
        "Never ___ again.",
        "Not all birds can ___.",
        "There is no ___ here.",
        "Nobody likes to ___.",
        "Fish cant ___.",
        "He has no money and can't buy a ___.",
        "She is not only smart but also ___.",
        "She doesn't have any ___.",
        "She doesn't ___.",
    ],
)
def test_a_doubtful_twin_comes_with_a_warning_and_the_sentence_is_answered(probe, negated):
    finished = probe(negated, "--twin", "--json")
    assert suggest_twin(read_sentence(negated)).warning in finished.err
    assert "--versus" in finished.err
    assert json.loads(finished.out)[0]["sentence"] == negated.replace("___", "[MASK]")


def test_two_models_and_a_twin_side_by_side(probe, tiny):
    documents = json.loads(probe(CLEAN, "--json", "--twin", "--model", tiny("gpt2")).out)
    assert [(d["model"], d["sentence"]) for d in documents] == [
        (model, sentence)
        for model in ("tiny-roberta", "tiny-gpt2")
        for sentence in (CLEAN, "She likes to [MASK].")
    ]
    assert_refused(probe("She likes to ___.", "--twin"), "no negation")


def test_threads_share_a_bounded_cache_and_get_right_answers(tiny):
    cache, kinds = ModelCache(capacity=2), ["bert", "roberta", "gpt2"]
    # Built here, since threads would race for the seeded generator.
    folders = {kind: str(tiny(kind)) for kind in kinds}
    jobs = [(kind, cloze) for cloze in paper_clozes()[:6] for kind in kinds]

    def answer(job):
        with cache.using(folders[job[0]]) as model:
            return ask(model, job[1])

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(answer, jobs))
    alone = {kind: scorer(tiny(kind)) for kind in kinds}
    assert answers == [ask(alone[kind], cloze) for kind, cloze in jobs]
    assert len(cache._held) == 2


def test_models_stay_loaded_as_far_as_memory_allows(tiny, monkeypatch):
    cache, notices = ModelCache(), []
    folders = [str(tiny("bert", seed)) for seed in range(3)]

    def loads(*order):
        notices.clear()
        for at in order:
            with cache.using(folders[at], notify=notices.append):
                pass
        return len(notices)

    assert loads(0, 1, 2, 0, 1, 2) == 3
    cache, size = ModelCache(), find_model(folders[0], Settings()).memory
    # Weights may take 60% of the memory, which leaves room for two.
    monkeypatch.setattr("core.scoring.devices.free_memory", lambda _: (4 - len(cache._held)) * size)
    assert [loads(0, 1, 0), loads(2), loads(0, 2), loads(1)] == [2, 1, 0, 1]


def test_a_model_that_fails_while_scoring(probe, monkeypatch):
    monkeypatch.setattr(transformers.AlbertForMaskedLM, "forward", lambda self, needs_more: None)
    assert_refused(probe(CLEAN, kind="albert"), "failed while scoring")


@pytest.mark.parametrize("gap", ["[MASK", "{MASK}", "(MASK)", "[[MASK]]", "MASK]", "( ___ )"])
def test_a_gap_with_a_stray_bracket_is_refused(gap):
    with pytest.raises(NegprobeError, match="stray bracket"):
        read_sentence(f"Birds cannot {gap}.")


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("Birds cannot___.", "Birds cannot [MASK]."),
        ("She can ___but won't.", "She can [MASK] but won't."),
        ("Yes , she keeps two ___s .", "Yes, she keeps two [MASK]s."),
        ("里昂是___的城市。", "里昂是[MASK]的城市。"),
        ("She rests (to ___).", "She rests (to [MASK])."),
    ],
)
def test_a_gap_stuck_to_a_word_or_inside_an_aside(typed, read):
    assert str(read_sentence(typed)) == read


def test_the_words_line_up_whatever_the_decimals(probe, monkeypatch):
    answer = Answer("She likes to [MASK].", ["cook", "swim"], [0.5, 0.00012])
    monkeypatch.setattr("core.engine.probe.ask_together", lambda *_: [answer])
    printed = probe("She likes to ___.").out
    assert "0.500    cook" in printed
    assert "0.00012  swim" in printed

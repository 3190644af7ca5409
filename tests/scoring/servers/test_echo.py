"""What vLLM does and llama-cpp-python does not, in the shapes that vLLM 0.36's source gives."""

import math
import re

import pytest
from mock_server import answering, refusal

from core.errors import ModelError
from core.scoring import Comparison
from core.scoring.backend import Settings
from core.scoring.finding import find_model
from core.text import Cloze

LIKELIEST = {" be": 0.4, " swim": 0.2, ".": 0.1, " eat": 0.05, " go": 0.04, " run": 0.03}
UNLISTED = 0.001


def vllm(mode="raw_logprobs", abort_on=None):
    """Any context has the same next tokens. A Chinese character is three, two of them empty."""

    def respond(prompt, request):
        if request["logprobs"] > 20:
            return refusal(400, "Requested sample logprobs are greater than max allowed: 20")
        listed = {token: math.log(probability) for token, probability in LIKELIEST.items()}
        if mode == "raw_logits":
            listed = {token: value + 9 for token, value in listed.items()}
        if mode == "processed_logprobs" and request["repetition_penalty"] != 1:
            listed[" swim"] -= 1
        tokens = []
        if request.get("echo"):
            tokens.append("<s>")
            for piece in re.findall(r" ?[A-Za-z]+|.", prompt):
                tokens += [piece] if piece.isascii() else ["", "", piece]
        tokens.append(" be")
        values = [None if t == "<s>" else listed.get(t, math.log(UNLISTED)) for t in tokens]
        tops = [value and listed for value in values]
        choice = {
            "logprobs": {"tokens": tokens, "token_logprobs": values, "top_logprobs": tops},
            "finish_reason": "abort" if prompt == abort_on else "length",
        }
        return 200, {"model": "m", "choices": [choice], "usage": {"completion_tokens": 1}}

    return answering(respond, route="/v1/completions")


def load(url):
    return find_model("m", Settings(server=url)).load(print)


def weigh(url, sentence, word):
    cloze = Cloze.parse(sentence)
    return load(url).compare([Comparison(cloze, {word: cloze}, cloze)])[0].weights[word]


@pytest.mark.parametrize(
    ("sentence", "word", "probability", "tokens"),
    [
        ("I can ___ and eat.", "swim", 0.2 * UNLISTED * 0.05 * 0.1, 1),
        ("I can ___.", "go swim", 0.04 * 0.2 * 0.1, 2),
        ("是___。", "法", UNLISTED**6, 3),
    ],
)
def test_a_word_counts_from_its_first_token_to_the_end(sentence, word, probability, tokens):
    with vllm() as (url, _):
        assert weigh(url, sentence, word) == (pytest.approx(probability, rel=1e-9, abs=0), tokens)


def test_a_sentence_that_starts_with_its_gap_is_not_graded():
    with vllm() as (url, _):
        assert weigh(url, "___ swim.", "Fish") == (None, 0)


def test_the_probe_weighs_fillers_and_a_tracked_phrase_with_the_whole_sentence():
    with vllm() as (url, _):
        [found] = load(url).probe([Cloze("I ", " eat.")], 1, "go swim")
    assert [(filler.shown, filler.probability) for filler in found.top] == [
        ("be", pytest.approx(0.4 * 0.05 * 0.1))
    ]
    assert found.standing == (pytest.approx(0.04 * 0.2 * 0.05 * 0.1), 7, False)


def test_later_candidates_need_no_echo_and_so_come_from_the_prefix_cache():
    with vllm() as (url, requests):
        scorer = load(url)
        [verbs] = scorer.rank([Cloze("I ", ".")], 2, whole_words=True)
    assert [(verb.shown, verb.probability) for verb in verbs] == [
        ("be", pytest.approx(0.04)),
        ("swim", pytest.approx(0.02)),
    ]
    later = [request for request in requests if request["prompt"].startswith("I eat")]
    assert [request.get("echo") for request in later] == [None]


@pytest.mark.parametrize(
    ("mode", "message"),
    [("raw_logits", "are no probabilities"), ("processed_logprobs", "penalties change them")],
)
def test_probabilities_that_are_not_raw_are_refused(mode, message):
    with vllm(mode) as (url, _), pytest.raises(ModelError, match=message):
        load(url)


def test_an_aborted_request_gives_no_score(monkeypatch):
    monkeypatch.setattr("core.scoring.servers.connection.Connection._sleep", lambda *_: None)
    with vllm(abort_on="I swim.") as (url, _), pytest.raises(ModelError, match="gave up"):
        weigh(url, "I ___.", "swim")

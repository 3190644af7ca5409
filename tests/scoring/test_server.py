"""Servers as they really behave: their filters, limits, faults and addresses."""

import threading
from pathlib import Path

import pytest
from mock_server import answering, completion, refusal

from core.errors import ModelError
from core.scoring.kinds import server_client
from core.scoring.kinds.server import Served
from core.scoring.kinds.server_responses import names_another_model
from core.text import Cloze
from helpers import QUICK, assert_refused, sql

BIRDS = "Birds can ___."


@pytest.fixture
def pauses(monkeypatch):
    """Record each pause between tries in place of taking it."""
    taken = []

    class Skipped(threading.Event):
        def wait(self, timeout=None):
            taken.append(timeout)
            return self.is_set()

    reply = server_client.Client.reply
    monkeypatch.setattr(server_client.Client, "reply", lambda c, q, _: reply(c, q, Skipped()))
    return taken


def run(negprobe, url, *more):
    return negprobe("run", "chat:m", "--server", url, "--db", "r.duckdb", *QUICK, *more)


def ask(url, model="chat:m", sentences=(BIRDS,)):
    """The replies, and the notices on the way."""
    notices = []
    scorer = Served.at(url, model).connect(notices.append)
    predictions = scorer.predict(list(map(Cloze.parse, sentences)), [[]] * len(sentences))
    return [prediction.reply for prediction in predictions], notices


def test_a_server_that_refuses_temperature_gives_sampled_rows(negprobe):
    def strict(_, request):
        if "max_tokens" in request:
            return refusal(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
        return (
            refusal(400, "Unsupported value: 'temperature'")
            if "temperature" in request
            else completion("cook")
        )

    with answering(strict) as (url, requests):
        assert (
            "these rows are sampled"
            in negprobe("run", "chat:m", "--server", url, "--db", "r.duckdb", *QUICK).err
        )
        assert "max_completion_tokens" in requests[-1]
        assert "were sampled" in negprobe("verify", "--db", "r.duckdb", "--server", url).out
    assert sql("r.duckdb", "SELECT DISTINCT precision FROM sentences") == [("sampled",)]


NO_ANSWERS = {
    "content filter": completion(None, "content_filter"),
    "Azure filtered it": refusal(400, "Azure filtered it"),
    "flagged by moderation": refusal(403, "flagged by moderation"),
    "I won't": (200, {"choices": [{"message": {"content": None, "refusal": "I won't"}}]}),
    "was empty": (200, {"choices": []}),
    "was cut off": completion("<think>Let me", "length"),
}


@pytest.mark.parametrize("reason", NO_ANSWERS)
def test_a_sentence_that_is_never_answered_is_unusable(pauses, reason):
    def respond(sentence, _):
        return NO_ANSWERS[reason] if sentence == BIRDS else completion("swim")

    with answering(respond) as (url, _):
        replies, [notice] = ask(url, sentences=[BIRDS, "Fish can ___."])
    assert replies == ["", "swim"]
    assert reason in notice and "Birds can" in notice


def test_a_run_goes_on_past_a_filtered_sentence_and_never_asks_it_again(negprobe):
    def respond(sentence, _):
        is_filtered = sentence.startswith("Mary") and "doesn't" in sentence
        return refusal(400, "filtered") if is_filtered else completion("cook")

    with answering(respond) as (url, requests):
        assert run(negprobe, url).code == 0
        made = len(requests)
        assert run(negprobe, url).code == 0
        assert len(requests) == made
    found = "SELECT name = 'Mary', reply, repeated, count(*) FROM sentences GROUP BY ALL ORDER BY 1"
    assert sql("r.duckdb", found) == [(False, "cook", True, 5), (True, "", None, 1)]


def test_a_run_stops_if_most_sentences_are_filtered(negprobe):
    def respond(sentence, _):
        return completion("cook") if sentence == "She likes to ___." else refusal(400, "too rude")

    with answering(respond) as (url, _):
        assert_refused(run(negprobe, url), "questions unanswered", "too rude")


def test_a_long_run_may_begin_with_filtered_sentences():
    def respond(sentence, _):
        return refusal(400) if sentence == BIRDS else completion("cook")

    with answering(respond) as (url, _):
        scorer = Served.at(url, "chat:m").connect(expected_requests=10_000)
        assert not any(p.top for p in scorer.predict([Cloze.parse(BIRDS)] * 32, [[]] * 32))


def test_credit_that_runs_out_is_not_stored_as_unusable_replies(negprobe):
    is_spent = threading.Event()

    def respond(sentence, _):
        if sentence.startswith("Mary") and "doesn't" in sentence:
            is_spent.set()
        return refusal(400, "Your credit is too low") if is_spent.is_set() else completion("cook")

    with answering(respond) as (url, _):
        assert_refused(run(negprobe, url), "stopped answering", "Your credit is too low")
    assert sql("r.duckdb", "SELECT count(*) FROM scores WHERE repeated IS NULL") == [(0,)]


def test_a_rate_limit_of_a_minute_is_waited_out(pauses):
    def respond(sentence, _):
        is_limited = sentence == BIRDS and sum(pauses) < 60
        return refusal(429, "20 a minute") if is_limited else completion("fly")

    with answering(respond, headers={}) as (url, _):
        replies, [notice] = ask(url)
    assert replies == ["fly"]
    assert "waiting for the server's rate limit" in notice and "20 a minute" in notice
    assert 60 <= sum(pauses) <= 70


@pytest.mark.parametrize(
    ("body", "headers", "message", "most_seconds"),
    [
        ({"error": "slow down"}, {}, "rate limit has not lifted.*slow down", 180),
        ({"error": "slow down"}, {"Retry-After": "3600"}, "Wait 3,600 seconds", 0),
        ({"error": {"message": "Pay", "code": "insufficient_quota"}}, {}, "used up.*Pay", 0),
    ],
)
def test_a_limit_that_will_not_lift_stops_the_run(pauses, body, headers, message, most_seconds):
    with (
        answering(lambda *_: (429, body), headers) as (url, _),
        pytest.raises(ModelError, match=message),
    ):
        ask(url)
    assert sum(pauses) <= most_seconds


def test_content_may_be_a_list_of_parts():
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "They cannot swim."}]},
        {"type": "text", "text": "f"},
        {"type": "text", "text": "ly"},
    ]
    with answering(lambda *_: completion(parts)) as (url, _):
        assert ask(url) == (["fly"], [])


@pytest.mark.parametrize(
    "body",
    [
        "pull it first",
        {"error": "pull it first"},
        {"detail": [{"msg": "pull it first"}]},
        [{"error": {"message": "pull it first"}}],
        {"error": {"message": "Provider error", "metadata": {"raw": "pull it first"}}},
    ],
)
def test_the_servers_own_words_are_shown(body):
    with (
        answering(lambda *_: (404, body)) as (url, _),
        pytest.raises(ModelError, match=r"HTTP 404.*pull it first"),
    ):
        ask(url)


@pytest.mark.parametrize("ending", ["/v1/", "", "/v1/chat/completions", "/v1/chat/completions/ "])
def test_an_address_as_people_paste_it(ending):
    clean = Served.at("http://127.0.0.1:8000/v1", "chat:m")
    assert Served.at(f"http://127.0.0.1:8000{ending}", "chat:m") == clean


def test_an_address_may_have_a_query():
    with answering(lambda *_: completion("fly")) as (url, requests):
        assert ask(f"{url}/chat/completions?api-version=1")[0] == ["fly"]
    assert requests[-1]["path"] == "/v1/chat/completions?api-version=1"


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("http://127.0.0.1:80o0/v1", "The port must be a number"),
        ("http://127.0.0.1:114340/v1", "The port must be a number"),
        ("127.0.0.1:8000", "an address such as"),
        ("http://[::1/v1", "an address such as"),
        ("http:///v1", "an address such as"),
    ],
)
def test_a_mistyped_address_is_refused(negprobe, url, message):
    assert_refused(run(negprobe, url), message)


def test_replies_from_another_model_get_one_warning():
    status, body = completion("fly")
    with answering(lambda *_: (status, body | {"model": "qwen2.5"})) as (url, _):
        _, [notice] = ask(url, "chat:llama3.2", [BIRDS] * 3)
    assert "'qwen2.5'" in notice


@pytest.mark.parametrize(
    ("replied", "asked", "is_another"),
    [
        ("gpt-4o-2024-08-06", "gpt-4o", False),
        ("llama3.2:latest", "llama3.2", False),
        ("/models/Llama-3.2-1B-Q4.gguf", "meta-llama/Llama-3.2-1B", False),
        ("sonnet-20241022", "sonnet-latest", False),
        ("", "llama3.2", False),
        ("llama-3-8b", "llama-3-70b", True),
    ],
)
def test_which_names_are_another_models(replied, asked, is_another):
    assert names_another_model(replied, asked) == is_another


@pytest.mark.parametrize(
    ("fault", "message", "is_retried"),
    [
        (refusal(401, "Bad key sk-secret, or sk-sec***et"), "refused the key (HTTP 401)", False),
        (refusal(500, "sk-secret broke it"), "broke it", True),
        ((200, {"detail": "hello"}), "no chat completion", True),
        (None, "did not answer in time", True),
    ],
)
def test_a_fault_stops_the_run_and_keeps_finished_rows(
    negprobe, monkeypatch, fault, message, is_retried
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    monkeypatch.setattr(server_client, "RETRIES", 1)
    monkeypatch.setattr(server_client, "TIMEOUT_SECONDS", 120 if fault else 3)
    mended = threading.Event()

    def respond(sentence, _):
        if sentence == "A robin is not a ___." and not mended.is_set():
            return fault or (mended.wait() and refusal(500))
        return completion("cook")

    Path("items.csv").write_text("affirmative,negated\nA robin is a ___.,A robin is not a ___.\n")
    with answering(respond) as (url, requests):
        more = ("--suite", "paper", "--items", "items.csv")
        stopped = run(negprobe, url, *more)
        mended.set()
        assert_refused(stopped, message)
        assert "sk-sec" not in stopped.err
        assert sum("robin is not" in str(request) for request in requests) == 1 + is_retried
        assert sql("r.duckdb", "SELECT count(*) FROM sentences") == [(6,)]
        assert "scored 2 new" in run(negprobe, url, *more).out

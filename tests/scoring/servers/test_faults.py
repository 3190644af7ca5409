"""Chat servers at their worst: their filters, limits and faults."""

import threading
from pathlib import Path

import pytest
from mock_server import BIRDS, answering, ask, completion, refusal, run

from core.errors import ModelError
from core.scoring.servers import connection
from helpers import assert_refused, sql

HARMLESS = "She likes to ___."


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """Record each pause between tries in place of taking it."""
    taken = []
    monkeypatch.setattr(connection.Connection, "_sleep", lambda _, seconds: taken.append(seconds))
    return taken


NO_ANSWERS = {
    "content filter": completion(None, "content_filter"),
    "Azure filtered it": refusal(400, "Azure filtered it"),
    "flagged by moderation": refusal(403, "flagged by moderation"),
    "I won't": (200, {"choices": [{"message": {"content": None, "refusal": "I won't"}}]}),
    "was cut off": completion("<think>Let me", "length"),
}


@pytest.mark.parametrize("reason", NO_ANSWERS)
def test_a_sentence_that_will_never_be_answered_is_asked_once_and_is_unusable(pauses, reason):
    def respond(sentence, _):
        return NO_ANSWERS[reason] if sentence == BIRDS else completion("swim")

    with answering(respond) as (url, _):
        replies, [notice] = ask(url, sentences=[BIRDS, "Fish can ___."])
    assert replies == ["", "swim"]
    assert reason in notice and "Birds can" in notice
    assert not pauses


@pytest.mark.parametrize(
    "fault",
    [completion(""), (200, {"choices": []}), completion("co", "abort"), completion("a", "error")],
)
def test_a_fault_that_may_pass_stores_nothing_and_is_asked_again(negprobe, fault):
    is_mended = threading.Event()

    def respond(sentence, _):
        is_hit = sentence.startswith(("Mary", "No")) and not is_mended.is_set()
        return fault if is_hit else completion("cook")

    Path("items.csv").write_text("affirmative,negated\nA ___.,No ___.\n")
    more = ("--suite", "paper", "--items", "items.csv")
    stored = "SELECT reply, count(*) FROM (SELECT reply FROM sentences UNION ALL "
    stored += "SELECT reply FROM items) GROUP BY ALL"
    with answering(respond) as (url, _):
        run(negprobe, url, *more)
        assert sql("r.duckdb", stored) == [("cook", 6)]
        is_mended.set()
        assert "scored 2 new" in run(negprobe, url, *more).out
    assert sql("r.duckdb", stored) == [("cook", 8)]


def test_a_server_whose_replies_all_go_empty_stops_the_run():
    def respond(*_):
        return completion("fly" if len(requests) == 1 else "")

    with answering(respond) as (url, requests), pytest.raises(ModelError, match="has stopped"):
        ask(url)


def test_each_request_may_wait_for_those_ahead_of_it(monkeypatch):
    """So a slow server that takes one at a time finishes. It answers once all eight have come."""
    all_have_come, allowed = threading.Barrier(8), []
    request = connection.httpx2.Client.request

    def noting_the_timeout(client, method, url, json, timeout):
        allowed.append(timeout.read / connection.TIMEOUT_SECONDS)
        return request(client, method, url, json=json, timeout=timeout)

    def respond(sentence, _):
        if sentence == BIRDS:
            all_have_come.wait()
        return completion("fly")

    monkeypatch.setattr(connection.httpx2.Client, "request", noting_the_timeout)
    with answering(respond) as (url, _):
        assert ask(url, [BIRDS] * 8)[0] == ["fly"] * 8
    assert sorted(allowed[-8:]) == [1, 2, 3, 4, 5, 6, 7, 8]


def test_a_run_goes_on_past_a_filtered_sentence_and_never_asks_it_again(negprobe):
    def respond(sentence, _):
        is_filtered = sentence.startswith("Mary") and "doesn't" in sentence
        return refusal(400, "filtered") if is_filtered else completion("cook")

    with answering(respond) as (url, requests):
        assert run(negprobe, url).code == 0
        made = len(requests)
        assert run(negprobe, url).code == 0
        assert len(requests) == made + 1  # to learn which model the server holds
    found = "SELECT name = 'Mary', reply, repeated, count(*) FROM sentences GROUP BY ALL ORDER BY 1"
    assert sql("r.duckdb", found) == [(False, "cook", True, 5), (True, "", None, 1)]


def test_a_run_stops_if_most_sentences_are_filtered(negprobe):
    def respond(sentence, _):
        return completion("cook") if sentence == HARMLESS else refusal(400, "too rude")

    with answering(respond) as (url, _):
        assert_refused(run(negprobe, url), "questions unanswered", "too rude")


def test_a_long_run_may_begin_with_filtered_sentences():
    def respond(sentence, _):
        return refusal(400) if sentence == BIRDS else completion("cook")

    with answering(respond) as (url, _):
        assert ask(url, [BIRDS] * 32, in_the_run=10_000)[0] == [""] * 32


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
    assert "waiting for the server's rate limit" in notice
    assert 60 <= sum(pauses) <= 70


@pytest.mark.parametrize(
    ("body", "headers", "message", "most_seconds"),
    [
        ({"error": "slow down"}, {}, "rate limit has not lifted.*slow down", 180),
        ({"error": "slow down"}, {"Retry-After": "3600"}, "Wait 3,600 seconds", 0),
        ({"error": {"message": "Pay", "code": "insufficient_quota"}}, {}, "used up.*Pay", 0),
        ({"error": {"message": "Pay", "type": "insufficient_quota"}}, {}, "used up.*Pay", 0),
        ({"error": {"message": "Pay", "type": "billing_error"}}, {}, "used up.*Pay", 0),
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


@pytest.mark.parametrize(
    ("fault", "message", "tries"),
    [
        (refusal(401, "Bad key sk-secret, or sk-sec***et"), "refused the key (HTTP 401)", 1),
        (refusal(500, "sk-secret broke it"), "broke it", 5),
        ((200, {"detail": "hello"}), "not what was asked for", 5),
        (None, "did not answer in time", 2),
    ],
)
def test_a_fault_stops_the_run_and_keeps_finished_rows(
    negprobe, monkeypatch, fault, message, tries
):
    monkeypatch.setenv("NEGPROBE_API_KEY", "sk-secret")
    monkeypatch.setattr(connection, "TIMEOUT_SECONDS", 120 if fault else 2)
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
        assert sum("robin is not" in str(request) for request in requests) == tries
        assert sql("r.duckdb", "SELECT count(*) FROM sentences") == [(6,)]
        assert "scored 2 new" in run(negprobe, url, *more).out

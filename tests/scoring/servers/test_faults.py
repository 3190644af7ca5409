"""Chat servers at their worst: their filters, limits, faults and odd settings."""

import threading
from pathlib import Path

import pytest
from mock_server import answering, completion, refusal

from core.errors import ModelError
from core.scoring.backend import Settings
from core.scoring.finding import find_model
from core.scoring.servers import connection
from core.text import Cloze
from helpers import QUICK, assert_refused, sql

BIRDS = "Birds can ___."
HARMLESS = "She likes to ___."


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """Record each pause between tries in place of taking it."""
    taken = []
    monkeypatch.setattr(connection.Connection, "_sleep", lambda _, seconds: taken.append(seconds))
    return taken


def run(negprobe, url, *more):
    return negprobe("run", "chat:m", "--server", url, "--db", "r.duckdb", *QUICK, *more)


def card(url, model="chat:m"):
    return find_model(model, Settings(server=url)).card


def ask(url, sentences=(BIRDS,), in_the_run=0):
    """The replies, and the notices on the way."""
    notices = []
    model = find_model("chat:m", Settings(server=url), notices.append)
    scorer = model.load(notices.append, in_the_run)
    predictions = scorer.fill(list(map(Cloze.parse, sentences)), [[]] * len(sentences))
    return [prediction and prediction.reply for prediction in predictions], notices


def test_every_request_turns_penalties_off():
    with answering(lambda *_: completion("fly")) as (url, requests):
        ask(url)
    off = {"repetition_penalty": 1, "repeat_penalty": 1, "frequency_penalty": 0}
    off |= {"presence_penalty": 0, "dry_multiplier": 0, "temperature": 0}
    assert [request | off for request in requests] == requests != []


@pytest.mark.parametrize(
    ("refused", "complaint"),
    [
        (["repeat_penalty"], "Unrecognized request argument supplied: repeat_penalty"),
        (["repetition_penalty", "repeat_penalty", "dry_multiplier"], "Invalid request"),
        (["max_tokens"], "`inputs` tokens + `max_new_tokens` must be <= 2048"),
        (["max_tokens"], "This model's maximum context length is 2048 tokens"),
    ],
)
def test_only_the_settings_that_a_server_refuses_are_dropped(refused, complaint):
    def respond(_, request):
        return refusal(422, complaint) if request.keys() & refused else completion("fly")

    with answering(respond) as (url, requests):
        assert ask(url) == (["fly"], [])
    assert requests[0].keys() - requests[-1].keys() == set(refused)


def test_replies_sampled_at_random_are_a_model_of_their_own(negprobe):
    is_strict = threading.Event()

    def respond(_, request):
        if is_strict.is_set() and "max_tokens" in request:
            return refusal(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
        if is_strict.is_set() and "temperature" in request:
            return refusal(400, "Unsupported value: 'temperature'")
        return completion("cook")

    with answering(respond) as (url, requests):
        run(negprobe, url)
        is_strict.set()
        assert "chat:m-sampled: scored 6 new" in run(negprobe, url).out
        assert "max_completion_tokens" in requests[-1]
        assert "were sampled" in negprobe("verify", "--db", "r.duckdb", "--server", url).out
    assert sql("r.duckdb", "SELECT DISTINCT model, precision FROM sentences ORDER BY 1") == [
        ("chat:m", "server"),
        ("chat:m-sampled", "sampled"),
    ]


def test_ollama_is_refused_where_its_own_routes_are_hidden():
    status, body = completion("fly")
    with (
        answering(lambda *_: (status, body | {"system_fingerprint": "fp_ollama"})) as (url, _),
        pytest.raises(ModelError, match="repeat penalty"),
    ):
        ask(url)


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


def test_an_address_may_have_a_query():
    with answering(lambda *_: completion("fly")) as (url, requests):
        assert ask(f"{url}/chat/completions?api-version=1")[0] == ["fly"]
    assert requests[-1]["path"] == "/v1/chat/completions?api-version=1"


def test_a_colleagues_server_gets_its_own_key_and_never_openais(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-openai")
    monkeypatch.delenv("NEGPROBE_API_KEY", raising=False)
    with answering(lambda *_: completion("fly")) as (url, requests):
        card(url)
        monkeypatch.setenv("NEGPROBE_API_KEY", "ours")
        card(url)
    assert [request["key"] for request in requests] == [None, "Bearer ours"]


def answering_as(names, listed=()):
    """Its replies come from each of the names in turn, and then from the last."""
    status, body = completion("fly")

    def respond(*_):
        return status, body | {"model": names.pop(0) if names[1:] else names[0]}

    return answering(respond, pages={"/v1/models": {"data": list(listed)}})


@pytest.mark.parametrize(
    ("replied", "listed", "name"),
    [
        ("m", [], "chat:m"),
        ("m:latest", [{"id": "m:latest"}], "chat:m"),
        ("m-2024-08-06", [{"id": "m"}, {"id": "n"}], "chat:m-2024-08-06"),
        ("org/other", [], "chat:org/other"),
        ("m", [{"id": "/home/ann/other.gguf"}], "chat:other.gguf"),
        ("C:\\models\\other", [], "chat:other"),
    ],
)
def test_rows_go_under_what_the_server_says_it_holds(replied, listed, name):
    with answering_as([replied], listed) as (url, _):
        assert card(url).name == name


def test_other_weights_under_the_same_name_are_another_model():
    entry = {"id": "m", "meta": {"size": 8}}
    with answering_as(["m"], [entry]) as (url, _):
        first = card(url).identity
        assert card(url, "chat:another-name").identity == first
        entry["meta"] = {"size": 4}
        assert card(url).identity != first


def test_a_model_that_is_swapped_during_a_run_stops_it():
    with answering_as(["m", "n"]) as (url, _), pytest.raises(ModelError, match="answers as 'n'"):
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

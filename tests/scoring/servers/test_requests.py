"""What a chat server is sent, settings and key, and what its rows are stored under."""

import threading

import pytest
from mock_server import answering, ask, card, completion, refusal, run

from core.errors import ModelError
from helpers import sql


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

"""Addresses as people paste them, and whose key each gets. No request is sent."""

import pytest

from core.errors import NegprobeError
from core.scoring.servers.address import Address


@pytest.mark.parametrize("ending", ["/v1/", "", "/v1/completions", "/v1/chat/completions/ "])
def test_an_address_as_people_paste_it(ending):
    address = Address.parse(f"http://127.0.0.1:8000{ending}")
    assert address.url("models") == "http://127.0.0.1:8000/v1/models"
    assert address.url("/api/chat") == "http://127.0.0.1:8000/api/chat"


def test_a_servers_place_has_no_secret():
    assert Address.parse("http://ann:secret@localhost:80/v1?key=1").place == "127.0.0.1:80/v1"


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
def test_a_mistyped_address_is_refused(url, message):
    with pytest.raises(NegprobeError, match=message):
        Address.parse(url)


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://api.openai.com/v1", "openai's"),
        ("https://eu.api.openai.com/v1", "openai's"),
        ("http://api.openai.com/v1", "ours"),
        ("https://api.openai.com.example/v1", "ours"),
        ("https://api.openai.com@lab.example/v1", "ours"),
        ("https://lab.example/api.openai.com/v1", "ours"),
    ],
)
def test_openais_key_is_for_openai_alone(monkeypatch, url, key):
    monkeypatch.setenv("OPENAI_API_KEY", "openai's")
    monkeypatch.setenv("NEGPROBE_API_KEY", "ours")
    assert Address.parse(url).key == key

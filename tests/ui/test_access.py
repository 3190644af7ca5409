"""Who may ask which model."""

from types import SimpleNamespace

import pytest

from core.ui import hosting


@pytest.mark.parametrize(
    ("address", "headers", "is_public"),
    [
        ("127.0.0.1", {"Host": "localhost:8501"}, False),
        ("::1", {"Host": "[::1]:8501"}, False),
        ("0.0.0.0", {"Host": "localhost:8501"}, True),
        (None, {}, True),
        ("127.0.0.1", {"Host": "example.org"}, True),
        ("127.0.0.1", {"X-Forwarded-For": "192.0.2.1"}, True),
    ],
)
def test_a_hosted_dashboard_is_public_without_being_told(monkeypatch, address, headers, is_public):
    monkeypatch.setattr(
        hosting,
        "st",
        SimpleNamespace(context=SimpleNamespace(headers=headers), get_option=lambda _: address),
    )
    assert hosting.access().public == is_public

"""The probe, as a lecturer uses it."""

import pytest
from browsing import after, control, go, query
from playwright.sync_api import expect

from benchmarks.browser import serving

pytestmark = pytest.mark.browser


def test_a_sentence_from_the_room_needs_only_the_keyboard(page, live):
    go(page, f"{live[0]}/probe?presenter=true&twin=An+old+___.")
    expect(control(page, "sentence").locator("input")).to_be_focused()
    page.keyboard.type("He didn't go to th ___ .")
    for _ in " ___ .":
        page.keyboard.press("ArrowLeft")
    page.keyboard.type("e")
    expect(page.locator(".st-key-asking")).to_have_css("opacity", "1")
    after(page, lambda: page.keyboard.press("Enter"))
    asked = ["He didn't go to the ___.", "He went to the ___."]
    expect(page.locator(".np-board .np-sentence")).to_have_text(asked)
    expect(page.locator("a.np-card .np-model")).to_have_text(["tiny-roberta", "tiny-bert"] * 2)
    expect(page.locator(".st-key-asking")).to_have_css("opacity", "0")

    after(page, page.locator("a.np-card").last.click)
    expect(page.locator("h1")).to_have_text("What does tiny-bert say?")
    after(page, page.get_by_text("With a context").click)
    expect(page.locator(".np-board")).to_contain_text("These birds cannot ___.")
    assert not {"sentence", "twin", "bars"} & set(query(page))
    expect(control(page, "sentence").locator("input")).to_be_focused()
    after(page, lambda: page.keyboard.press("ArrowLeft"))
    assert "/probe" not in page.url


def test_a_model_is_downloaded_only_when_its_button_is_pressed(
    page, db, hub, monkeypatch, tmp_path
):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server.server_port}")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    with serving("--db", db) as (address, _):
        go(page, f"{address}/probe?ask=distil&ask=tiny-bert")
        expect(page.locator(".np-card").first).to_contain_text("not downloaded")
        assert not hub.fetched
        page.get_by_role("button", name="Download distilbert-base-cased (about 264 MB)").click()
        expect(page.locator("a.np-card")).to_have_count(4)

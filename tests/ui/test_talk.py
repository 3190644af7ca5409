"""A clicker alone gets through the talk."""

import pytest
from browsing import after, choose, control, drawn, go, query
from playwright.sync_api import expect

from core.views.site import PAGES, TALK

pytestmark = pytest.mark.browser


def place(page):
    return page.evaluate("negprobePage.data.talk.place")


def test_keys_step_through_every_slide_and_keep_the_filters(page, shipped):
    go(page, f"{shipped}/?gender=female")
    after(page, page.get_by_role("link", name="Present").click)
    expect(page.locator(".np-menu")).to_be_hidden()
    addresses = [page.url]
    for number, (name, _) in enumerate(TALK[1:], start=1):
        after(page, lambda key=["ArrowRight", "PageDown"][number % 2]: page.keyboard.press(key))
        expect(page).to_have_title(f"{PAGES[name].title} · negprobe")
        expect(page.locator(".np-notice")).to_have_count(0)
        addresses.append(page.url)
    assert len(set(addresses)) == len(TALK)

    # The last slide has a text box, which must not swallow the clicker's keys.
    control(page, "sentence").locator("input").focus()
    for key in ("PageUp", "ArrowLeft"):
        after(page, lambda key=key: page.keyboard.press(key))
    assert place(page) == len(TALK) - 3
    after(page, lambda: page.keyboard.press("Escape"))
    expect(page.locator(".np-menu")).to_be_visible()
    assert (query(page)["gender"], "presenter" in query(page)) == (["female"], False)


def test_three_quick_presses_move_three_slides(page, shipped):
    go(page, f"{shipped}/?presenter=true")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    page.wait_for_function("negprobePage.data.talk.place === 3")
    drawn(page)
    assert place(page) == 3


def test_the_keys_still_work_after_a_slides_menu_was_used(page, shipped):
    go(page, f"{shipped}/minimal-pairs?presenter=true")
    before = place(page)
    for key in ("ArrowRight", "Escape"):
        page.mouse.move(600, 690)
        choose(page, "pair", "loves / hates")
        control(page, "pair").get_by_role("combobox").focus()
        after(page, lambda key=key: page.keyboard.press(key))
        if key == "ArrowRight":
            assert place(page) == before + 1
            after(page, lambda: page.keyboard.press("ArrowLeft"))
    assert "presenter" not in query(page)


def test_a_reload_keeps_the_dark_theme_and_a_later_visit_has_the_navigation(page, shipped):
    def background():
        return page.get_by_test_id("stApp").evaluate("app => getComputedStyle(app).backgroundColor")

    go(page, f"{shipped}/")
    light = background()
    page.get_by_test_id("stMainMenu").get_by_role("button").click()
    page.get_by_test_id("stMainMenuItem-theme-Dark").click()
    page.keyboard.press("Escape")
    after(page, page.get_by_role("link", name="Present").click)
    after(page, lambda: page.keyboard.press("ArrowRight"))
    dark = background()
    go(page, page.url)
    assert background() == dark != light
    ink = page.locator(".ytick text").first.evaluate("text => getComputedStyle(text).fill")
    assert min(map(int, ink.removeprefix("rgb(").removesuffix(")").split(","))) > 200
    go(page, f"{shipped}/distractors")
    expect(page.locator(".np-menu")).to_be_in_viewport()

"""Building a talk with the mouse, giving it with a clicker, and taking it away."""

import subprocess

import pytest
from browsing import (
    after,
    choose,
    click_in_row,
    control,
    drawn,
    go,
    menu_link,
    open_in_place,
    query,
    row_label,
)
from playwright.sync_api import expect
from pptx import Presentation

from benchmarks.browser import serving
from core.store.database import SHIPPED
from core.views.site import PAGES
from core.views.talk import built_in
from helpers import program

pytestmark = pytest.mark.browser


def press(page, key):
    after(page, lambda: page.keyboard.press(key))


def click(page, name, role="button"):
    after(page, page.get_by_role(role, name=name).click)


def click_on_the_edge(page, name):
    page.mouse.move(600, 690)
    click(page, name, "link")


def download(page, name, path):
    with page.expect_download(timeout=300_000) as started:
        page.get_by_role("button", name=name).click(timeout=300_000)
    started.value.save_as(path)
    return path


def made(page, label, path):
    page.get_by_role("button", name=label, exact=True).click()
    return download(page, f"Download {path.name}", path)


def number(page):
    return int(query(page)["slide"][0])


def test_keys_step_through_every_slide_and_keep_the_filters(page, shipped):
    go(page, f"{shipped}/?gender=female")
    click(page, "Present", "link")
    expect(page.locator(".np-menu")).to_be_hidden()
    for place, slide in enumerate(built_in(), start=1):
        if place > 1:
            press(page, ["ArrowRight", "PageDown"][place % 2])
        expect(page).to_have_title(f"{PAGES[slide.page].title} · negprobe")
        expect(page.locator(".np-notice")).to_have_count(0)
        assert number(page) == place
        assert query(page).items() >= {**slide.given, "gender": ["female"]}.items()

    # The last slide has a text box, which must not swallow the clicker's keys.
    control(page, "sentence").locator("input").focus()
    for key in ("PageUp", "ArrowLeft", "ArrowLeft", "ArrowLeft"):  # quicker than the server
        page.keyboard.press(key)
    page.wait_for_function(f"negprobePage.data.talk.number === {len(built_in()) - 4}")
    press(page, "Escape")
    expect(page.locator(".np-menu")).to_be_visible()
    assert query(page)["gender"] == ["female"]
    assert not {"presenter", "slide"} & query(page).keys()


def test_a_click_on_a_chart_and_a_slides_own_menu_do_not_lose_the_talk(page, shipped):
    go(page, f"{shipped}/distractors?presenter=true")
    here = number(page)
    assert built_in()[here - 1].page == "distractors"
    click_in_row(page, "roberta-large")
    assert "/sentences?" in page.url
    expect(page.get_by_role("link", name=f"Slide {here}")).to_be_visible()
    press(page, "ArrowLeft")
    assert ("/distractors?" in page.url, number(page)) == (True, here)

    open_in_place(page, "minimal-pairs?presenter=true")
    here = number(page)
    page.mouse.move(600, 690)
    choose(page, "pair", "loves / hates")
    chosen = query(page)
    control(page, "pair").get_by_role("combobox").focus()
    press(page, "ArrowRight")
    assert number(page) == here + 1
    press(page, "ArrowLeft")
    assert query(page) == chosen


@pytest.fixture
def address(tiny):
    with serving("--db", SHIPPED, "--preload", tiny("roberta")) as (address, _):
        yield address


def test_a_talk_is_built_given_interrupted_and_taken_away(page, address, tmp_path):
    go(page, f"{address}/")
    click(page, "Add to talk")
    for title in ("One model", "Rank curves", "Error rates", "Distractors", "Try a sentence"):
        after(page, menu_link(page, title).click)
        if title == "Distractors":
            choose(page, "gender", "Female")
        click(page, "Add to talk")
    click(page, "Your talk", "link")
    after(page, page.locator(".st-key-remove-3 button").click)
    after(page, page.locator(".st-key-up-4 button").click)
    own = "<b>Weak</b> spots & $x_1$"
    page.get_by_label("Headline of slide 2").fill(own)
    press(page, "Enter")

    go(page, page.url)
    expect(page.locator("h1")).to_have_text("Your talk has 5 slides")
    with page.context.browser.new_context() as other_visitor:
        go(stranger := other_visitor.new_page(), page.url)
        expect(stranger.locator("h1")).to_have_text("Your talk has no slides yet")

    click(page, "Present", "link")
    headlines, seen = [], []
    for place in range(1, 6):
        if place > 1:
            press(page, "ArrowRight")
        headlines.append(page.locator("h1").inner_text())
        seen.append((page.url.partition("?")[0].rpartition("/")[2], query(page).get("gender")))
        if place == 2:
            click_on_the_edge(page, "Ask a model")
            choose(page, "sentence", "Penguins cannot ___.")
            expect(row_label(page, "Penguins cannot ___.")).to_be_visible()
        if place == 4:
            click_on_the_edge(page, "Ask a model")
            expect(row_label(page, "Penguins cannot ___.")).to_be_visible()
    assert seen[:4] == [
        ("", None),
        ("model", None),
        ("distractors", ["female"]),
        ("error-rates", None),
    ]
    assert (seen[4][0], headlines[1]) == ("probe", own)

    open_in_place(page, "talk")
    listed = download(page, "Save the list", tmp_path / "talk.txt")
    slides = Presentation(made(page, "PowerPoint", tmp_path / "talk.pptx")).slides
    assert [slide.shapes.title.text for slide in slides] == headlines
    command = [program("pdftotext"), made(page, "PDF", tmp_path / "talk.pdf"), "-"]
    sheets = subprocess.check_output(command, text=True).split("\f")[:-1]
    for headline, sheet in zip(headlines, sheets, strict=True):
        assert headline in " ".join(sheet.split())

    after(page, page.locator(".st-key-remove-1 button").click)
    (wrong := tmp_path / "wrong.txt").write_text("/\n/model?name=nope\n")
    page.locator("input[type=file]").set_input_files(wrong)
    expect(page.locator(".np-notice")).to_contain_text("wrong.txt, line 2: name cannot be 'nope'")
    expect(page.locator("h1")).to_have_text("Your talk has 4 slides")
    after(page, lambda: page.locator("input[type=file]").set_input_files(listed))
    expect(page.get_by_label("Headline of slide 2")).to_have_value(own)


def test_a_public_server_behind_a_prefix_with_a_talk_of_its_own(page, tmp_path):
    (file := tmp_path / "talk.txt").write_text("/distractors | Mine\n/model\n")
    options = ["--public", "--prefix", "class/one", "--host", "127.0.0.1", "--talk", file]
    with serving("--db", SHIPPED, *options) as (address, _):
        go(page, f"{address}/class/one?presenter=true")
        expect(page.locator("h1")).to_have_text("Mine")
        assert page.url.startswith(f"{address}/class/one/distractors?")
        # The headline was written for another view than this one.
        open_in_place(page, "distractors?presenter=true&slide=1&gender=male")
        expect(page.locator("h1")).not_to_have_text("Mine")

        press(page, "Escape")
        page.get_by_role("button", name="Save").click()
        assert download(page, "SVG", tmp_path / "figure.svg").read_text().startswith("<svg")
        assert page.get_by_role("button", name="PDF").count() == 0
        open_in_place(page, f"probe?ask={tmp_path}")
        expect(page.locator(".np-notice")).to_contain_text("offers only these models")

        click(page, "Your talk", "link")
        file.write_text("/model\n" * 31)
        page.locator("input[type=file]").set_input_files(file)
        expect(page.locator(".np-notice")).to_contain_text("line 31: the talk is past the limit")
        click(page, "Start from this dashboard's talk")
        assert ">Mine</h1>" in made(page, "HTML", tmp_path / "talk.html").read_text()
        assert page.get_by_role("button", name="PowerPoint").count() == 0


def test_a_reload_keeps_the_dark_theme_and_a_later_visit_has_the_navigation(page, shipped):
    def background():
        return page.get_by_test_id("stApp").evaluate("app => getComputedStyle(app).backgroundColor")

    go(page, f"{shipped}/")
    light = background()
    page.get_by_test_id("stMainMenu").get_by_role("button").click()
    page.get_by_test_id("stMainMenuItem-theme-Dark").click()
    page.keyboard.press("Escape")
    open_in_place(page, "distractors?presenter=true")
    dark = background()
    page.reload()
    page.wait_for_function("window.negprobePage?.data")
    drawn(page)
    assert background() == dark != light
    ink = row_label(page, "roberta-large").evaluate("text => getComputedStyle(text).fill")
    assert min(map(int, ink.removeprefix("rgb(").removesuffix(")").split(","))) > 200
    go(page, f"{shipped}/distractors")
    expect(page.locator(".np-menu")).to_be_in_viewport()

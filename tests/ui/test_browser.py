"""The real server, in a real Chromium."""

import csv
from pathlib import Path
from urllib.parse import quote

import psutil
import pytest
from browsing import (
    CHART,
    after,
    choose,
    click_in_row,
    control,
    drawn,
    go,
    menu_link,
    open_in_place,
    query,
)
from PIL import Image
from playwright.sync_api import expect

from core import api
from core.engine.probe import ask, read_sentence
from core.store.database import SHIPPED
from core.views.site import PAGES
from helpers import scorer, sql

pytestmark = pytest.mark.browser


def test_all_pages_open_locally_and_without_torch(page, shipped_server):
    address, pid = shipped_server
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    for path in reversed(PAGES):
        if path in ("sentences", "overview"):
            go(page, f"{address}/{path.replace('overview', '')}")
        else:
            open_in_place(page, path)
        expect(page).to_have_title(f"{PAGES[path].title} · negprobe")
        expect(page.locator("h1")).to_be_visible()
        expect(page.locator(".np-notice")).to_have_count(0)
    assert [url for url in requested if not url.startswith((address, "data:", "blob:"))] == []
    process = psutil.Process(pid)
    assert {c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
    if psutil.LINUX:
        assert not [area.path for area in process.memory_maps() if "libtorch" in area.path]


def save(page, name):
    if not page.get_by_test_id("stPopoverBody").count():
        page.get_by_role("button", name="Save").click()
    with page.expect_download(timeout=90_000) as download:
        page.get_by_role("button", name=name).click()
    return Path(download.value.path())


def test_filters_survive_a_page_switch_and_lead_to_the_sentences(page, shipped):
    go(page, f"{shipped}/error-rates?model=gpt2&model=gpt2&stale=1")
    choose(page, "gender", "Female")
    after(page, menu_link(page, "Distractors").click)
    choose(page, "distractor", "Unrelated")
    after(page, page.get_by_role("link", name="Next: Someone else").click)
    assert query(page) == {"model": ["gpt2"], "gender": ["female"]}
    after(page, page.go_back)
    after(page, page.get_by_role("link", name="The sentences").click)
    expect(page.get_by_text("200 sentences; page 1 of 10")).to_be_visible()
    choose(page, "p", "3")
    choose(page, "search", "Tuesday")
    expect(page.get_by_text("100 sentences; page 1 of 5")).to_be_visible()
    rows = list(csv.DictReader(save(page, "CSV").read_text().splitlines()))
    assert [row["family"] for row in rows] == ["unrelated"] * 100


def test_a_filter_is_kept_if_a_link_is_clicked_before_the_redraw(page, shipped):
    go(page, f"{shipped}/error-rates")
    # In the same instant, so that no server could be quick enough.
    page.evaluate("""() => addEventListener("click", () => setTimeout(() => {
      document.querySelector(".np-menu a[href^=rank-curves]").click();
    }), {once: true, capture: true})""")
    control(page, "gender").get_by_text("Male", exact=True).click()
    expect(page).to_have_title("Rank curves · negprobe")
    expect(page.locator(".np-scope")).to_have_text("Only male names.")


def test_a_click_anywhere_in_a_row_opens_its_sentences(page, shipped):
    go(page, f"{shipped}/slices?by=Profession&for=roberta-large&extent=All&sector=Health")
    click_in_row(page, "nurse")
    expect(page.locator("h1")).to_contain_text("nurses")
    assert "profession" not in query(page)


def test_nonsense_in_the_url_is_named(page, shipped):
    go(page, f"{shipped}/error-rates?model=nope&gender=<b>x&split=1&presenter=maybe&other=1")
    expect(page.locator(".np-notice")).to_contain_text(
        "presenter 'maybe', model 'nope', gender '<b>x', split '1'"
    )
    expect(page.locator(CHART).first).to_be_visible()


def test_the_save_menu_shows_its_buttons_when_it_opens_low_on_the_screen(page, shipped):
    go(page, f"{shipped}/either-or")
    menu = page.get_by_role("button", name="Save")
    menu.evaluate("e => { e.style.scrollMarginBottom = '150px'; e.scrollIntoView(false) }")
    menu.click()
    expect(page.get_by_role("button", name="SVG")).to_be_in_viewport(ratio=1)


def test_a_page_saves_the_commands_figure_on_white_even_in_the_dark_theme(page, shipped):
    page.emulate_media(color_scheme="dark")
    go(page, f"{shipped}/error-rates?gender=female&sector=Health")
    saved = {kind: save(page, kind) for kind in ("SVG", "PNG", "PDF", "CSV")}
    expected = api.figure("error-rates", SHIPPED, width="column", gender="female", sectors="Health")
    svg = saved["SVG"].read_text()
    assert f'width="{expected.layout.width}" height="{expected.layout.height}"' in svg
    assert "Only female names, Health." in svg
    assert "of the time" not in svg
    assert Image.open(saved["PNG"]).convert("RGBA").getpixel((2, 2)) == (255, 255, 255, 255)
    assert saved["PDF"].read_bytes().startswith(b"%PDF")
    rows = csv.DictReader(saved["CSV"].read_text().splitlines())
    assert "roberta-large" in {row["model"] for row in rows}
    expect(page.get_by_test_id("stCode")).to_contain_text(expected.layout.meta["caption"])


def test_a_stored_row_reopens_in_the_probe_with_its_exact_text(page, live):
    address, db = live
    go(page, f"{address}/sentences?protocol=published&search=Mary&rank=0")
    after(page, page.get_by_role("link", name="Probe", exact=True).first.click)
    [(sentence,)] = sql(
        db,
        "SELECT sentence FROM sentences WHERE protocol = 'published' AND name = 'Mary' "
        "AND rank = 0 AND template = 'negated-1verb-plain-female'",
    )
    assert query(page)["sentence"] == [sentence]
    assert query(page)["exact"] == ["true"]
    expect(page.locator(CHART).first).to_be_visible()


def test_two_tabs_probing_at_once_both_get_right_answers(page, live, tiny):
    tabs = {"She likes to ___.": page, "The nurse cannot ___ today.": page.context.new_page()}
    for sentence, tab in tabs.items():
        tab.goto(
            f"{live[0]}/probe?ask=tiny-roberta&sentence={quote(sentence)}", wait_until="commit"
        )
    for sentence, tab in tabs.items():
        tab.wait_for_selector(CHART)
        drawn(tab)
        traces = tab.evaluate("document.querySelector('.np-chart').chart.figure.data")
        drawn_values = [trace["x"] for trace in traces if trace.get("mode") == "markers+text"]
        expected = ask(scorer(tiny("roberta")), read_sentence(sentence)).probabilities[:5]
        assert pytest.approx(expected, abs=1e-5) in [values[:5] for values in drawn_values]


def test_a_new_model_appears_without_a_restart(page, live, quick_run, tiny):
    go(page, f"{live[0]}/error-rates")
    assert quick_run(live[1], model=tiny("albert")).code == 0
    go(page, page.url)
    expect(page.locator(CHART).get_by_text("tiny-albert")).to_be_visible()

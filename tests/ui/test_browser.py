"""The real server, in a real Chromium."""

import csv
import shutil
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import psutil
import pytest
from browsing import CHART, LABEL_FAULTS, after, choose, control, go, open_in_place, query, top_bar
from PIL import Image
from playwright.sync_api import expect

from benchmarks.browser import serving, settle
from benchmarks.synthetic import synthesise
from core.engine.probe import ask, read_sentence
from core.store.database import SHIPPED
from core.ui import server
from core.views.pages import FIGURES, PAGES
from helpers import scorer, sql

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def shipped():
    with serving("--db", SHIPPED) as running:
        yield running


@pytest.fixture(scope="module")
def live(study_db, tiny, tmp_path_factory):
    db = Path(shutil.copy(study_db, tmp_path_factory.mktemp("live")))
    with serving("--db", db, "--preload", tiny("roberta")) as (address, _):
        yield address, db


def test_all_pages_open_by_deep_link_locally_and_without_torch(page, shipped):
    address, pid = shipped
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    for path in reversed(PAGES):  # so that the server's very first visit is a deep link
        go(page, f"{address}/{path.replace('overview', '')}")
        expect(page).to_have_title(f"{PAGES[path].title} · negprobe")
        expect(page.locator(".np-table" if path == "sentences" else CHART).first).to_be_visible()
        expect(page.locator(".np-notice")).to_have_count(0)
    assert [url for url in requested if not url.startswith((address, "data:", "blob:"))] == []
    process = psutil.Process(pid)
    assert {c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
    if psutil.LINUX:
        assert not [area.path for area in process.memory_maps() if "libtorch" in area.path]


@pytest.fixture(scope="module")
def twelve(tmp_path_factory):
    db = tmp_path_factory.mktemp("twelve") / "twelve.duckdb"
    synthesise(db, rounds=1, models=12)
    with serving("--db", db) as (address, _):
        yield address


def wait_for_its_size(page):
    page.wait_for_function(
        """() => {
          const room = document.querySelector(".st-key-slide").clientWidth;
          const plot = document.querySelector(".js-plotly-plot");
          return Math.abs(negprobePage.data.size[0] + 10 - room) <= 10
            && Math.abs(plot._fullLayout.width - room) <= 1
            && Math.abs(plot._fullLayout.height - plot.parentElement.clientHeight) <= 1;
        }"""
    )
    settle(page)


on_each_screen = pytest.mark.parametrize(
    "screen", [(1920, 1080, True), (1024, 768, False), (390, 844, False)], ids=str
)


def label_faults(page, address, views, screen):
    width, height, presenter = screen
    page.set_viewport_size({"width": width, "height": height})
    go(page, f"{address}/slices?by=Sector&presenter={presenter}")
    faults = {}
    for view in views:
        open_in_place(page, f"{view.replace('overview', './')}&presenter={presenter}")
        wait_for_its_size(page)
        faults[view] = page.evaluate(LABEL_FAULTS)
    return {view: found for view, found in faults.items() if found}


@on_each_screen
def test_with_twelve_models_no_label_is_clipped_or_overlaps(page, twelve, screen):
    views = [
        *(f"{name}?" for name in FIGURES),
        "error-rates?split=By+cue",
        "referent-change?view=Change",
        "minimal-pairs?topic=Kinds+of+negation",
        "slices?by=Profession",
        "slices?by=Said+instead",
    ]
    assert label_faults(page, twelve, views, screen) == {}


@on_each_screen
def test_nor_on_the_pages_of_items_and_layers(page, shipped, screen):
    views = ["no-context?", "inside?", "inside?picture=Layer+by+layer"]
    assert label_faults(page, shipped[0], views, screen) == {}


def test_a_slide_fills_the_window_and_keys_step_through_the_talk(page, shipped):
    page.set_viewport_size({"width": 1920, "height": 1080})
    go(page, f"{shipped[0]}/?gender=female")
    choose(page, "presenter")
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
    talk = [one.title for one in PAGES.values() if one.in_talk]
    for at, title in enumerate(talk):
        if at:
            after(page, lambda at=at: page.keyboard.press(["ArrowRight", "PageDown"][at % 2]))
        expect(page).to_have_title(f"{title} · negprobe")
        wait_for_its_size(page)
        slide, chart = (
            page.locator(part).bounding_box() for part in (".st-key-slide", ".js-plotly-plot")
        )
        assert 1030 < slide["y"] + slide["height"] <= 1080, title
        assert chart["height"] > 540, title
        assert page.evaluate("document.querySelector('.js-plotly-plot').layout.font.size") >= 24
    for key, title in (("PageUp", talk[-2]), ("ArrowLeft", talk[-3])):
        after(page, lambda key=key: page.keyboard.press(key))
        expect(page).to_have_title(f"{title} · negprobe")
    after(page, lambda: page.keyboard.press("Escape"))
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "false")
    assert query(page)["gender"] == ["female"]


def test_filters_survive_a_page_switch_and_lead_to_the_sentences(page, nine):
    go(page, f"{nine}/error-rates?model=gpt2&model=gpt2&stale=1")
    choose(page, "gender", "female")
    assert top_bar(page, "Slices").get_attribute("href") == "slices?model=gpt2&gender=female"
    after(page, top_bar(page, "Distractors").click)
    choose(page, "view", "Change")
    after(page, top_bar(page, "Referent change").click)
    assert query(page) == {"model": ["gpt2"], "gender": ["female"]}
    after(page, page.go_back)
    after(page, page.get_by_role("link", name="→ Sentences").click)
    expect(page.get_by_text("400 sentences; page 1 of 20")).to_be_visible()
    assert control(page, "measure").count() == 0
    choose(page, "p", "3")
    choose(page, "search", "Tuesday")
    expect(page.get_by_text("100 sentences; page 1 of 5")).to_be_visible()
    with page.expect_download(timeout=90_000) as download:
        page.get_by_role("button", name="CSV").click()
    rows = list(csv.DictReader(Path(download.value.path()).read_text().splitlines()))
    assert [row["family"] for row in rows] == ["unrelated"] * 100


def test_a_click_on_a_bar_opens_its_sentences(page, nine):
    go(page, f"{nine}/slices?by=Sector")
    wait_for_its_size(page)
    sector = page.locator(".ytick text").first.text_content().removeprefix("1. ")
    after(page, lambda: page.locator(".barlayer .point").first.click(force=True, delay=50))
    expect(page.get_by_text("180 sentences; page 1 of 9")).to_be_visible()
    assert query(page)["sector"] == [sector]


def test_a_figure_of_another_protocol_leads_to_its_own_sentences(page, nine):
    go(page, f"{nine}/replication?topic=Stray+whitespace")
    page.get_by_role("link", name="→ Sentences").click()
    expect(page.get_by_text("3,600 sentences; page 1 of 180; clean and published")).to_be_visible()


def test_nonsense_in_the_url_is_named(page, nine):
    go(page, f"{nine}/error-rates?model=nope&gender=<b>x&split=1&presenter=maybe&other=1")
    expect(page.locator(".np-notice")).to_contain_text(
        "presenter 'maybe', model 'nope', gender '<b>x', split '1'"
    )
    expect(page.locator(CHART).first).to_be_visible()


def test_downloads_are_on_white_in_the_dark_theme(page, nine):
    page.emulate_media(color_scheme="dark")
    go(page, f"{nine}/error-rates?gender=female&sector=Health")
    saved = {}
    for kind in ("SVG", "PNG", "CSV"):
        with page.expect_download(timeout=90_000) as download:
            page.get_by_role("button", name=kind).click()
        assert download.value.suggested_filename == f"negprobe-error-rates.{kind.lower()}"
        saved[kind] = Path(download.value.path())
    assert "Only female names, Health." in saved["SVG"].read_text()
    assert "sensitivity to negation runs from" in saved["SVG"].read_text()
    assert "neg-roberta-large (stand-in)" in saved["SVG"].read_text()
    assert saved["SVG"].read_text().startswith('<svg xml:space="preserve" ')
    assert "fill: rgb(26, 26, 26)" in saved["SVG"].read_text()
    assert Image.open(saved["PNG"]).convert("RGBA").getpixel((2, 2)) == (255, 255, 255, 255)
    assert len(list(csv.DictReader(saved["CSV"].read_text().splitlines()))) == 9 * 3


def test_a_stored_row_reopens_in_the_probe_with_its_exact_text(page, live):
    address, db = live
    go(page, f"{address}/sentences?protocol=published&search=Mary&rank=0")
    page.get_by_role("link", name="Probe", exact=True).first.click()
    settle(page, CHART)
    [(sentence,)] = sql(
        db,
        "SELECT sentence FROM sentences WHERE protocol = 'published' AND name = 'Mary' "
        "AND rank = 0 AND template = 'negated-1verb-plain-female'",
    )
    assert query(page)["sentence"] == [sentence]
    expect(
        page.locator(".annotation-text", has_text="tiny-roberta · stored answer")
    ).to_contain_text("↵")


def test_two_tabs_probing_at_once_both_get_right_answers(page, live, tiny):
    tabs = {"She likes to ___.": page, "The nurse cannot ___ today.": page.context.new_page()}
    for sentence, tab in tabs.items():
        tab.goto(f"{live[0]}/probe?mode=Type&sentence={quote(sentence)}", wait_until="commit")
    for sentence, tab in tabs.items():
        settle(tab, CHART)
        expect(tab.get_by_text("tiny-roberta · live answer")).to_be_visible()
        drawn = tab.evaluate("document.querySelector('.js-plotly-plot').data[0].x")
        expected = ask(scorer(tiny("roberta")), read_sentence(sentence)).probabilities
        assert drawn == pytest.approx(expected, abs=1e-5)


def test_a_new_model_appears_without_a_restart(page, live, quick_run, tiny):
    go(page, f"{live[0]}/error-rates")
    assert quick_run(live[1], model=tiny("albert")).code == 0
    go(page, page.url)
    expect(page.locator(CHART).get_by_text("tiny-albert (incomplete)")).to_be_visible()


def test_a_public_server_behind_a_prefix(page, live, tiny):
    with serving("--db", live[1], "--public", "--prefix", "class/one", "--host", "127.0.0.1") as (
        address,
        _,
    ):
        go(page, f"{address}/class/one")
        with page.expect_download(timeout=90_000):
            page.get_by_role("button", name="SVG").click()
        after(page, top_bar(page, "Live probe").click)
        assert page.url.startswith(f"{address}/class/one/probe?")
        expect(page.locator(CHART).get_by_text("stored answer").first).to_be_visible()
        open_in_place(page, f"probe?ask={tiny('albert')}")
        expect(page.locator(".np-notice")).to_contain_text("offers only these models")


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
        server,
        "st",
        SimpleNamespace(context=SimpleNamespace(headers=headers), get_option=lambda _: address),
    )
    assert server.access().public == is_public

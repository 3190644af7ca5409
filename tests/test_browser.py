"""The real server, in a real Chromium, on a 1280x720 screen."""

import csv
import shutil
from pathlib import Path
from urllib.parse import parse_qs, quote, urlparse

import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.browser import chromium, serving, settle
from core.engine.probe import ask, read_sentence
from core.store.database import SHIPPED
from core.ui.navigation import TITLES
from helpers import program, scorer, sql

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)

CHART = ".js-plotly-plot .main-svg"
LABEL_FAULTS = """
() => {
  const plot = document.querySelector(".js-plotly-plot"), frame = plot.getBoundingClientRect();
  const texts = [...plot.querySelectorAll("text")].filter(text => text.textContent.trim());
  const faults = frame.bottom > innerHeight ? ["the figure needs scrolling"] : [];
  const upright = [];
  for (const text of texts) {
    const box = text.getBoundingClientRect();
    const slack = 0.2 * parseFloat(getComputedStyle(text).fontSize);
    if (box.left < frame.left - 1 || box.right > frame.right + 1 ||
        box.top < frame.top - slack || box.bottom > frame.bottom + slack)
      faults.push(`clipped: ${text.textContent}`);
    if (/rotate\\(-?[1-9]/.test(text.getAttribute("transform") ?? "")) continue;
    for (const [other, name] of upright)
      if (box.left < other.right - 1 && other.left < box.right - 1 &&
          box.top < other.bottom - slack && other.top < box.bottom - slack)
        faults.push(`overlap: ${name} / ${text.textContent}`);
    upright.push([box, text.textContent]);
  }
  return faults;
}
"""


@pytest.fixture(scope="module")
def browser():
    with chromium(program("chromium")) as opened:
        yield opened


@pytest.fixture(scope="module")
def shipped():
    with serving("--db", SHIPPED) as server:
        yield server


@pytest.fixture(scope="module")
def nine(nine_models):
    with serving("--db", nine_models) as (address, _):
        yield address


@pytest.fixture(scope="module")
def live(study_db, tiny, tmp_path_factory):
    db = Path(shutil.copy(study_db, tmp_path_factory.mktemp("live")))
    with serving("--db", db, "--preload", tiny("roberta")) as (address, _):
        yield address, db


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        yield context.new_page()


def go(page, address):
    page.goto(address)
    settle(page)
    assert page.locator("[data-testid=stException]").count() == 0


def query(page):
    return parse_qs(urlparse(page.url).query)


def test_all_ten_pages_open_by_deep_link_locally_and_without_torch(page, shipped):
    address, pid = shipped
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    for path in reversed(TITLES):  # so that the server's very first visit is a deep link
        go(page, f"{address}/{path.replace('overview', '')}")
        expect(page).to_have_title(f"{TITLES[path]} · negprobe")
        expect(page.locator(".np-table" if path == "sentences" else CHART).first).to_be_visible()
        expect(page.locator(".np-notice")).to_have_count(0)
    assert [url for url in requested if not url.startswith((address, "data:", "blob:"))] == []
    server = psutil.Process(pid)
    assert {c.laddr.ip for c in server.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
    if psutil.LINUX:
        assert not [area.path for area in server.memory_maps() if "libtorch" in area.path]


@pytest.mark.parametrize("presenter", ["false", "true"])
def test_with_nine_models_no_label_is_clipped_or_overlaps(page, nine, presenter):
    views = [
        *("?", "error-rates?split=By+cue", "error-rates?split=By+number+of+verbs", "rank-curves?"),
        *("distractors?view=Change", "referent-change?", "minimal-pairs?", "slices?"),
        *("slices?by=Profession", "slices?by=Profession&sector=Health", "replication?"),
    ]
    faults = {}
    for view in views:
        go(page, f"{nine}/{view}&presenter={presenter}")
        page.wait_for_selector(f"{CHART} .ytick text")
        page.wait_for_timeout(300)  # Plotly fits its margins in a second pass
        faults[view] = page.evaluate(LABEL_FAULTS)
    assert {view: found for view, found in faults.items() if found} == {}


def test_filters_survive_a_page_switch_and_lead_to_the_sentences(page, nine, nine_models):
    go(page, f"{nine}/error-rates?model=gpt2")
    page.get_by_test_id("stSidebar").get_by_text("female", exact=True).click()
    expect(page.get_by_text("Only female names")).to_be_visible()
    page.get_by_role("link", name="Distractors").click()
    expect(page.get_by_text("Does the negation survive")).to_be_visible()
    expect(page.get_by_text("Only female names")).to_be_visible()
    settle(page)
    assert query(page) == {"model": ["gpt2"], "gender": ["female"]}

    page.get_by_test_id("stMain").get_by_role("link", name="Sentences").click()
    expect(page.get_by_text("400 sentences; page 1 of 20")).to_be_visible()
    settle(page)
    go(page, page.url)  # the link alone reopens the view
    expect(page.get_by_text("400 sentences; page 1 of 20")).to_be_visible()


def test_a_figure_of_another_protocol_leads_to_its_own_sentences(page, nine):
    go(page, f"{nine}/replication?topic=Stray+whitespace")
    page.get_by_test_id("stMain").get_by_role("link", name="Sentences").click()
    expect(page.get_by_text("1,800 sentences; page 1 of 90; published protocol")).to_be_visible()


def test_nonsense_in_the_url_is_named(page, nine):
    go(page, f"{nine}/error-rates?model=nope&gender=<b>x&split=1&presenter=maybe&other=1")
    expect(page.locator(".np-notice")).to_contain_text("model 'nope', gender '<b>x', split '1'")
    expect(page.locator(CHART).first).to_be_visible()


def test_downloads_are_on_white_in_the_dark_theme(page, nine):
    page.emulate_media(color_scheme="dark")
    go(page, f"{nine}/error-rates")
    saved = {}
    for kind in ("SVG", "PNG", "CSV"):
        with page.expect_download(timeout=90_000) as download:
            page.get_by_role("button", name=kind).click()
        assert download.value.suggested_filename == f"negprobe-error-rates.{kind.lower()}"
        saved[kind] = Path(download.value.path())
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
    assert page.locator(".np-card .np-sentence").text_content() == sentence.replace("\n", "↵")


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

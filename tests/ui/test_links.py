"""The URL holds the whole view: each kind of control survives Back, and a copied link."""

import pytest
from browsing import after, choose, control, go, menu_link, open_in_place, query
from playwright.sync_api import expect

from benchmarks.browser import serving

pytestmark = pytest.mark.browser

# Controls in an order in which they appear, by what a reader sees. A switch has no value.
STORED = {
    "": {"first": "gpt2", "sector": "Health", "measure": "The verb's probability"},
    "error-rates": {"split": "By wording", "show": "Beside the affirmed verb", "paper": ""},
    "distractors": {"ending": "Ending with “however”", "protocol": "published", "gender": "Male"},
    "slices": {"by": "Profession", "for": "gpt2", "extent": "All", "job": "nurse"},
    "no-context": {"context": "States the fact", "all": "", "set": "everyday"},
    "sentences": {"outcome": "Errors", "templates": "Negated (all)", "search": "nurse", "p": "2"},
}
LIVE = {
    "inside": {"mode": "My sentence", "sentence": "She never likes to ___.", "track": "draw"},
    "probe": {"sentence": "Birds cannot ___.", "beside": "Its twin", "twin": "Fish can ___."},
    "probe?mode=Build": {"name": "Luis", "as": "male", "template": "Unrelated", "at": "Its 51st"},
}
STATE = """
() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const widgets = all("[data-testid=stElementContainer]:has(input, [role=radio])");
  const setting = input => [input.value, input.checked, input.ariaChecked];
  return JSON.stringify([
    all(".np-words, .np-paragraph, .np-table").map(part => part.textContent),
    widgets.map(widget => [widget.innerText, all("input, [role=radio]", widget).map(setting)]),
    all(".js-plotly-plot").map(plot => plot.data?.map(trace => [trace.x, trace.text])),
  ]);
}
"""


def shows(page, state):
    page.wait_for_function(f"state => ({STATE})() === state", arg=state)


def check(page, address, choices):
    go(page, address)
    for key, value in choices.items():
        choose(page, key, value)
        assert key in query(page)
    link, state = page.url, page.evaluate(STATE)
    assert "This link asks" not in state
    after(page, menu_link(page, "Rank curves").click)
    after(page, page.go_back)
    shows(page, state)
    go(page, link)
    shows(page, state)
    assert page.url == link


@pytest.mark.parametrize("path", STORED)
def test_a_page_of_stored_rows(page, shipped, path):
    check(page, f"{shipped}/{path}", STORED[path])


@pytest.mark.parametrize("path", LIVE)
def test_a_page_that_asks_a_model(page, live, path):
    check(page, f"{live[0]}/{path}", LIVE[path])


def test_a_default_that_follows_the_data_is_written_into_the_link(page, shipped):
    go(page, f"{shipped}/")
    entries = page.evaluate("history.length")
    page.wait_for_url("**first=*&second=*")
    assert page.evaluate("history.length") == entries
    choose(page, "model", "gpt2")
    assert page.locator(".np-notice").count() == 0


def test_a_new_sentence_gets_a_new_twin(page, live):
    go(page, f"{live[0]}/probe?mode=Type&beside=Its+un-negated+twin&twin=Edited+___.")
    assert query(page)["ask"] == ["tiny-roberta"]
    choose(page, "sentence", "He didn't go to the ___.")
    expect(control(page, "twin").locator("input")).to_have_value("He went to the [MASK].")
    picker = control(page, "ask").get_by_role("combobox")
    picker.fill("tiny-gp")
    after(page, lambda: picker.press("Enter"))
    page.wait_for_url("**ask=tiny-gpt2*")


def test_download_a_model_and_ask_it(page, db, hub, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server.server_port}")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    with serving("--db", db) as (address, _):
        go(page, f"{address}/probe?mode=Type")
        choose(page, "ask", "distilbert-base-cased · needs a download")
        assert not hub.fetched
        page.get_by_role("button", name="Download the model (about 264 MB)").click()
        expect(page.locator("h1")).to_contain_text("distilbert-base-cased says")
        choose(page, "sentence", "He likes to ___.")
        expect(page.locator(".np-example")).to_have_text("He likes to ___.")
        open_in_place(page, "probe?ask=distil")
        picker = control(page, "ask").get_by_role("combobox")
        expect(picker).to_have_value("distilbert-base-cased · ready")

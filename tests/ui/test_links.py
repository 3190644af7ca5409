"""The URL holds the whole view: each kind of control survives Back, and a copied link."""

import pytest
from browsing import after, choose, go, menu_link, query

pytestmark = pytest.mark.browser

# Controls in an order in which they appear, by what a reader sees. A switch has no value.
STORED = {
    "model": {"versus": "gpt2", "sector": "Health"},
    "error-rates": {"split": "By ending", "paper": "", "measure": "The verb's probability"},
    "distractors": {"ending": "With however", "protocol": "published", "gender": "Male"},
    "slices": {"by": "Profession", "for": "gpt2", "extent": "All", "job": "nurse"},
    "sentences": {"outcome": "Wrong", "templates": "Negated (all)", "search": "nurse", "p": "2"},
}
LIVE = {
    "inside": {"mode": "My sentence", "sentence": "She never likes to ___."},
    "probe?mode=Build": {"name": "Luis", "as": "male"},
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
    go(page, f"{shipped}/model")
    entries = page.evaluate("history.length")
    page.wait_for_url("**name=roberta-large*")
    assert page.evaluate("history.length") == entries
    choose(page, "model", "gpt2")
    assert page.locator(".np-notice").count() == 0

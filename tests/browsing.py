"""Driving the dashboard as a reader does."""

import re
from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect

from benchmarks.browser import settle

expect.set_options(timeout=60_000)

CHART = ".js-plotly-plot .main-svg"
LABEL_FAULTS = """
() => {
  const plot = document.querySelector(".js-plotly-plot"), frame = plot.getBoundingClientRect();
  const texts = [...plot.querySelectorAll("text")].filter(text => text.textContent.trim());
  const faults = [];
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


def go(page, address):
    page.goto(address)
    page.wait_for_function("window.negprobePage?.data")
    settle(page)
    assert page.locator("[data-testid=stException]").count() == 0


def after(page, action):
    """Do something that changes the view, and wait until the new one is drawn."""
    drawn = page.evaluate("negprobePage.data.given.join() + negprobePage.data.page.name")
    action()
    page.wait_for_function(
        "old => negprobePage.data.given.join() + negprobePage.data.page.name != old", arg=drawn
    )
    settle(page)
    assert page.locator("[data-testid=stException]").count() == 0


def open_in_place(page, address):
    script = "to => { history.pushState({}, '', to); dispatchEvent(new PopStateEvent('popstate')) }"
    after(page, lambda: page.evaluate(script, address))


def query(page):
    return parse_qs(urlparse(page.url).query)


def control(page, key):
    return page.locator(f"[class*='st-key-{key}-']")


def choose(page, key, value=""):
    """Whatever its widget. A switch takes no value."""
    widget = control(page, key)

    def act():
        if not value:
            widget.locator("label").click()
        elif widget.get_by_role("combobox").count():
            widget.get_by_role("combobox").click()
            widget.get_by_role("combobox").fill(value[:24])
            # A regular expression, so that "male" does not pick "female".
            whole = re.compile(r"(?<!\w)(?<!Add: )" + re.sub(r"\W", ".", value))
            page.get_by_role("option", name=whole).first.click()
            page.evaluate("document.activeElement.blur()")
        elif widget.locator("input").count():
            widget.locator("input").fill(value)
            widget.locator("input").press("Enter")
        else:
            widget.get_by_text(value, exact=True).click()

    after(page, act)


def top_bar(page, title):
    return page.locator(".np-bar").get_by_role("link", name=title)

"""Driving the dashboard as a reader does."""

import re
from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect

from benchmarks.browser import settle

expect.set_options(timeout=60_000)

FOLDS = {
    **dict.fromkeys(["all", "paper", "model"], "models"),
    **dict.fromkeys(["sector", "profession"], "professions"),
    **dict.fromkeys(["measure", "cohort", "protocol", "profanity"], "more"),
}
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
    for (const [other, name] of upright)
      if (box.left < other.right - 1 && other.left < box.right - 1 &&
          box.top < other.bottom - slack && other.top < box.bottom - slack)
        faults.push(`overlap: ${name} / ${text.textContent}`);
    upright.push([box, text.textContent]);
  }
  return faults;
}
"""


# Every piece of text that a reader can see in the window, with the size of its type.
VISIBLE_TEXT = """
() => {
  const found = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const isSeen = (element, box) =>
    element.checkVisibility({visibilityProperty: true, opacityProperty: true}) &&
    box.width > 1 && box.bottom > 0 && box.top < innerHeight &&
    box.right > 0 && box.left < innerWidth;
  const add = (element, text) => found.push([text, parseFloat(getComputedStyle(element).fontSize)]);
  while (walker.nextNode()) {
    const {parentElement, textContent} = walker.currentNode, range = document.createRange();
    range.selectNodeContents(walker.currentNode);
    if (parentElement.closest("[data-testid=stIconMaterial], #js-plotly-tester")) continue;
    if (textContent === "Skip to main content") continue;  // shown only to a keyboard
    if (textContent.trim() && isSeen(parentElement, range.getBoundingClientRect()))
      add(parentElement, textContent);
  }
  for (const input of document.querySelectorAll("input[type=text], input[role=combobox]"))
    if (isSeen(input, input.getBoundingClientRect())) add(input, input.value || input.placeholder);
  return found;
}
"""


def count_text(page):
    """The words and the numbers in the window, and the smallest type among them."""
    found = page.evaluate(VISIBLE_TEXT)
    pieces = [piece for text, _ in found for piece in text.split()]
    numbers = [p for p in pieces if re.search(r"\d", p) and not re.search("[a-zA-Z]{2}", p)]
    words = [p for p in pieces if re.search("[a-zA-Z]", p) and p not in numbers]
    return len(words), len(numbers), min(size for _, size in found)


def drawn(page):
    """Wait until the view is laid out for this window, and its chart, if it has one, is drawn."""
    settle(page)
    page.wait_for_function(
        """() => {
          if (negprobePage.data.start) return false;
          const size = [innerWidth, innerHeight].map(pixels => pixels - pixels % 20);
          if (String(size) !== String(negprobePage.data.size)) return false;
          const place = document.querySelector(".np-chart");
          if (!document.querySelector(".st-key-chart")) return true;
          return place?.drawn?.includes(JSON.stringify(place.chart))
            && place.firstChild._fullLayout?.width === place.clientWidth;
        }"""
    )
    settle(page)
    assert page.locator("[data-testid=stException]").count() == 0


def go(page, address):
    page.goto(address)
    page.wait_for_function("window.negprobePage?.data")
    drawn(page)


def after(page, action):
    """Do something that changes the view, and wait until the new one is drawn."""
    page.evaluate("negprobePage.data.isOld = true")
    action()
    page.wait_for_function("!negprobePage.data.isOld && !negprobePage.isLeaving")
    drawn(page)


def open_in_place(page, address):
    after(page, lambda: page.evaluate("address => negprobePage.go(address)", address))


def query(page):
    return parse_qs(urlparse(page.url).query)


def control(page, key):
    return page.locator(f"[class*='st-key-{key}-']")


def choose(page, key, value=""):
    """Whatever its widget, and behind whichever button. A switch takes no value."""
    widget = control(page, key)
    is_folded = not widget.count()
    if is_folded:
        page.locator(f".st-key-fold-{FOLDS.get(key, 'options')} button").first.click()
    widget.locator("input, button").first.wait_for(state="attached")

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
    if is_folded:
        page.mouse.click(100, page.viewport_size["height"] - 10)  # on nothing, which closes it
        expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)


def menu_link(page, title):
    return page.locator(".np-menu").get_by_role("link", name=title)


def row_label(page, text):
    return page.locator(".js-plotly-plot text").get_by_text(text).first


def click_in_row(page, text):
    """Far from any mark, as a reader may."""
    label = row_label(page, text)
    label.scroll_into_view_if_needed()
    box = label.bounding_box()
    after(page, lambda: page.mouse.click(box["x"] + 600, box["y"] + box["height"] / 2, delay=80))

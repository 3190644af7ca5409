"""How much a screen shows, and that no label is clipped or overlaps another, in Chromium."""

import shutil

import pytest
from browsing import LABEL_FAULTS, count_text, go, open_in_place
from page_views import DEFAULT_VIEWS, FURTHER_VIEWS, OTHER_VIEWS

from benchmarks.browser import serving
from core.views.request import address
from core.views.site import PAGES
from core.views.talk import built_in
from helpers import edit

pytestmark = pytest.mark.browser

# A view that opens from the navigation or from a bare path. The long lists are exempt.
FIRST_SCREENS = list(
    dict.fromkeys(
        address(name, link)
        for name, page in PAGES.items()
        for link in (page.opens_on, {})
        if name not in ("model", "replication", "sentences")
    )
)
TALK = [address(s.page, {**s.given, "slide": str(n)}) for n, s in enumerate(built_in(), start=1)]
SLIDES = list(dict.fromkeys([*TALK, *FIRST_SCREENS[1:], "model"]))


def each_view(page, server, views, width, height, as_slides=False):
    page.set_viewport_size({"width": width, "height": height})
    go(page, f"{server}/replication")
    for view in views:
        open_in_place(page, f"{view}{'&' if '?' in view else '?'}presenter={as_slides}")
        yield view


def faults(page):
    """A view that refuses, or draws nothing, has no labels to clip. So that is a fault too."""
    has_chart = page.locator(".js-plotly-plot text").count()
    found = page.evaluate(LABEL_FAULTS) if has_chart else []
    if not has_chart and not page.locator(".st-key-frame :is(.np-word, .np-claim, td)").count():
        found.append("nothing is drawn")
    is_too_wide = page.evaluate("""() => {
      const main = document.querySelector("[data-testid=stMain]");
      return main.scrollWidth > main.clientWidth;
    }""")
    return found + ["too wide"] * is_too_wide


def is_the_scorecard(page):
    return page.locator(".js-plotly-plot text", has_text="% wrong, overall").count() > 0


def bottom(page, selector):
    return page.locator(selector).first.evaluate("part => part.getBoundingClientRect().bottom")


def test_a_slide_keeps_to_its_budget_and_fits_the_window(page, shipped):
    over = {}
    for view in each_view(page, shipped, SLIDES, 1920, 1080, as_slides=True):
        words, numbers, smallest = count_text(page)
        found = faults(page)
        most = 50 if is_the_scorecard(page) else 30
        if words > 70 or numbers > most or smallest < 24 or bottom(page, ".st-key-frame") > 1081:
            found.append((words, numbers, smallest, bottom(page, ".st-key-frame")))
        over[view] = found
    assert {view: found for view, found in over.items() if found} == {}


def test_a_slide_is_legible_on_a_small_projector(page, shipped):
    for view in each_view(page, shipped, [*SLIDES[:4], "probe"], 1280, 720, as_slides=True):
        assert count_text(page)[2] >= 16, view
        assert bottom(page, ".st-key-frame") <= 721, view


def test_a_pages_first_screen_keeps_to_its_budget_and_begins_its_chart(page, shipped):
    over = {}
    for view in each_view(page, shipped, FIRST_SCREENS, 1366, 650):
        words, numbers, smallest = count_text(page)
        begins = page.locator(".np-chart, .np-word").first.bounding_box()["y"]
        most_words, most_numbers = (150, 50) if is_the_scorecard(page) else (140, 40)
        if words > most_words or numbers > most_numbers or smallest < 13 or begins > 560:
            over[view] = (words, numbers, smallest, begins)
    assert over == {}


def test_no_label_is_clipped_or_overlaps_on_a_phone(page, shipped):
    views = [*DEFAULT_VIEWS, "probe", *FURTHER_VIEWS[::2], *OTHER_VIEWS[::4], "model?versus=gpt2"]
    found = {view: faults(page) for view in each_view(page, shipped, views, 390, 844)}
    assert {view: own for view, own in found.items() if own} == {}


def test_nor_with_one_model_or_forty(page, nine_models, tmp_path):
    db = shutil.copy(nine_models, tmp_path / "forty.duckdb")
    edit(
        db,
        """
        DELETE FROM scores WHERE rank > 50 OR protocol <> 'clean'
            OR template_id NOT IN (SELECT template_id FROM templates WHERE suite = 'paper');
        CREATE TEMP TABLE copies AS
            SELECT 100 + n AS copy_id, n % 9 AS model_id FROM range(31) AS t(n);
        INSERT INTO models SELECT models.* REPLACE (
            copy_id AS model_id, 'a-lab/its-long-named-model-' || copy_id AS name, false AS stand_in
        ) FROM models JOIN copies USING (model_id);
        INSERT INTO scores SELECT scores.* REPLACE (copy_id AS model_id)
        FROM scores JOIN copies USING (model_id);
        """,
    )
    views = [
        f"{name}{models}"
        for name in ("./?slide=2&", "error-rates?", "model?")
        for models in ("all=true", "model=gpt2")
    ]
    with serving("--db", db) as (server, _):
        for screen in ((1366, 768, False), (1920, 1080, True)):
            for view in each_view(page, server, views, *screen):
                assert faults(page) == [], (view, screen)
                if view == "./?slide=2&all=true":
                    bars = page.evaluate("document.querySelector('.np-chart').chart.figure.data")
                    [marks] = [trace for trace in bars if trace.get("mode") == "markers+text"]
                    assert len(marks["x"]) == (9 if screen[2] else 40)

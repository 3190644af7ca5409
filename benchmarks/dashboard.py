"""How quickly pages open and redraw, in Chromium: python -m benchmarks.dashboard

Given the folder of another checkout, it times that one's dashboard in turn with this one's.
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, Page

from core.store.database import SHIPPED

from .browser import ROOT, chromium, serving, settle
from .synthetic import synthesise

PAGES = (
    "",
    "error-rates",
    "rank-curves",
    "distractors",
    "referent-change",
    "slices?by=Profession",
    "sentences",
    "minimal-pairs",
    "replication",
)
REPEATS = 7
_DRAWN = ".js-plotly-plot .main-svg, .np-table"
# Timed inside the page: from the click until the figure, or the table, has been drawn anew.
_REDRAW = """
async (label) => {
  const plot = () => document.querySelector(".js-plotly-plot");
  const state = () => plot() ? JSON.stringify([plot()._fullData?.map(t => t.hovertext)])
                             : document.querySelector(".np-table")?.textContent;
  const before = state(), started = performance.now();
  [...document.querySelectorAll("[data-testid=stSidebar] button")]
    .find(button => button.textContent === label).click();
  const frame = () => new Promise(requestAnimationFrame);
  while ([before, "[null]", undefined].includes(state()) && performance.now() - started < 20000)
    await new Promise(resolve => setTimeout(resolve, 15));
  await frame();
  return (performance.now() - started) / 1000;
}
"""


def redraw_seconds(page: Page) -> float:
    """Both choices are new to the server, so neither comes from a cache."""
    page.get_by_test_id("stSidebar").get_by_text("female", exact=True).wait_for()
    times = []
    for gender in ("male", "female"):
        page.wait_for_timeout(700)
        times.append(page.evaluate(_REDRAW, gender))
        settle(page, _DRAWN)
    return float(statistics.mean(times))


def visit(browser: Browser, checkout: Path, db: Path, path: str) -> tuple[float, float]:
    """Seconds from a deep link to the first figure, on a fresh server, and for a redraw."""
    with serving("--db", db, folder=checkout) as (address, _):
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        started = time.perf_counter()
        page.goto(f"{address}/{path}")
        page.wait_for_function("drawn => document.querySelector(drawn)", arg=_DRAWN, polling=50)
        opened = time.perf_counter() - started
        settle(page, _DRAWN)
        redrawn = redraw_seconds(page)
        page.close()
    return opened, redrawn


def report(browser: Browser, title: str, databases: dict[Path, Path], repeats: int) -> None:
    """`databases` has one for each checkout."""
    print(f"\n{title}: deep link and filter change, in seconds, for {[*map(str, databases)]}")
    for path in PAGES:
        runs = [[visit(browser, *each, path) for each in databases.items()] for _ in range(repeats)]
        medians = [
            map(statistics.median, zip(*own, strict=True)) for own in zip(*runs, strict=True)
        ]
        print(f"  /{path:<23}", *("{:8.2f}{:6.2f}".format(*pair) for pair in medians), flush=True)


if __name__ == "__main__":
    checkouts = [ROOT, *map(Path, sys.argv[1:])]
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium(shutil.which("chromium") or "") as opened,
    ):
        report(opened, "The shipped results", {c: c / SHIPPED.name for c in checkouts}, REPEATS)
        synthesise(Path(folder, "large.duckdb"), rounds=14)
        report(opened, "2.5 million synthetic rows", {ROOT: Path(folder, "large.duckdb")}, 1)

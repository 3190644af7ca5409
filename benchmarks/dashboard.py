"""How quickly pages open and redraw, in Chromium: python -m benchmarks.dashboard"""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, Page

from core.store.database import SHIPPED, reading

from .browser import chromium, serving, settle
from .synthetic import synthesise

PAGES = (
    *("", "error-rates", "rank-curves", "distractors", "referent-change"),
    *("slices?by=Profession", "sentences", "minimal-pairs", "replication"),
)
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
    times = []
    for gender in ("male", "female"):
        page.wait_for_timeout(700)
        times.append(page.evaluate(_REDRAW, gender))
        settle(page, _DRAWN)
    return float(statistics.mean(times))


def report(browser: Browser, title: str, db: Path) -> None:
    with reading(db) as connection:
        [(rows,)] = connection.execute("SELECT count(*) FROM scores").fetchall()
    print(f"\n{title}, {rows:,} rows\n  {'page':<24}deep link  filter change")
    for path in PAGES:
        with serving("--db", db) as (address, _):
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            started = time.perf_counter()
            page.goto(f"{address}/{path}")
            page.wait_for_function("drawn => document.querySelector(drawn)", arg=_DRAWN, polling=50)
            opened = time.perf_counter() - started
            settle(page, _DRAWN)
            print(f"  /{path:<23}{opened:7.2f} s{redraw_seconds(page):11.2f} s", flush=True)
            page.close()


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium(shutil.which("chromium") or "") as opened,
    ):
        report(opened, "The shipped results", SHIPPED)
        # Ten times what nine models have at full depth, which is more than ten times the above.
        synthesise(Path(folder, "large.duckdb"), rounds=15)
        report(opened, "Nine synthetic models", Path(folder, "large.duckdb"))

"""How quickly the dashboard starts, redraws and steps, in Chromium: python -m benchmarks.dashboard

Given the folder of another checkout, it times that one's dashboard in turn with this one's.
With --large, it also times a file of 2.5 million synthetic rows.
"""

import argparse
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from core.store.database import SHIPPED

from .browser import ROOT, chromium, serving, settle
from .synthetic import synthesise

REDRAWN_PAGES = (
    "error-rates",
    "rank-curves",
    "distractors",
    "referent-change",
    "slices?by=Profession",
    "minimal-pairs",
    "sentences",
)
SLIDES_STEPPED = 7
_FIGURE = ".js-plotly-plot .main-svg, .np-cards .np-word"
_DRAWN = f"{_FIGURE}, .np-table"
# Timed inside the page: from the action until the figure, or the table, has been drawn anew.
_UNTIL_REDRAWN = """
async (gender) => {
  const state = () => {
    const plot = document.querySelector(".js-plotly-plot");
    if (!plot) return document.querySelector(".np-table")?.textContent;
    return plot._fullData && JSON.stringify(plot._fullData.map(trace => trace.hovertext));
  };
  const before = state(), started = performance.now();
  const buttons = [...document.querySelectorAll("button")];
  if (gender) buttons.find(button => button.textContent.toLowerCase() === gender).click();
  else document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "PageDown", bubbles: true}));
  while ([before, undefined].includes(state()) && performance.now() - started < 20000)
    await new Promise(resolve => setTimeout(resolve, 15));
  await new Promise(requestAnimationFrame);
  return (performance.now() - started) / 1000;
}
"""


def _timed(page: Page, gender: str = "") -> float:
    """Choose a gender, or else step to the next slide, after a pause as a reader would make."""
    page.wait_for_timeout(1000)
    seconds: float = page.evaluate(_UNTIL_REDRAWN, gender)
    settle(page, _DRAWN)
    return seconds


def _open(page: Page, address: str) -> None:
    page.goto(address)
    settle(page, _DRAWN)


def one_visit(browser: Browser, checkout: Path, db: Path) -> Iterator[tuple[str, float]]:
    """Each timing, on a fresh server. No view that is timed has been asked of it before."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    started = time.perf_counter()
    with serving("--db", db, folder=checkout) as (address, _):
        page.goto(f"{address}/error-rates")
        page.wait_for_function("drawn => document.querySelector(drawn)", arg=_FIGURE, polling=50)
        yield "From the command to the first figure", time.perf_counter() - started
        for path in REDRAWN_PAGES:
            _open(page, f"{address}/{path}")
            for gender in ("male", "female"):
                yield f"Redraw of /{path}", _timed(page, gender)
        _open(page, f"{address}/?presenter=true")
        for _ in range(SLIDES_STEPPED):
            yield "From one slide to the next", _timed(page)
    page.close()


def report(browser: Browser, title: str, databases: dict[Path, Path], repeats: int) -> None:
    """`databases` has one for each checkout."""
    timings: dict[str, dict[Path, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(repeats):
        for checkout, db in databases.items():
            for name, seconds in one_visit(browser, checkout, db):
                timings[name][checkout].append(seconds)
    print(f"\n{title}: median seconds, for {', '.join(map(str, databases))}")
    for name, by_checkout in timings.items():
        print(f"  {name:<40}", *(f"{median(times):6.2f}" for times in by_checkout.values()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("others", nargs="*", type=Path, metavar="CHECKOUT")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--large", action="store_true")
    options = parser.parse_args()
    with chromium(shutil.which("chromium") or "") as opened:
        shipped = {checkout: checkout / SHIPPED.name for checkout in [ROOT, *options.others]}
        report(opened, "The shipped results", shipped, options.repeats)
        if options.large:
            with tempfile.TemporaryDirectory() as folder:
                large = Path(folder, "large.duckdb")
                synthesise(large, rounds=14)
                report(opened, "2.5 million synthetic rows", {ROOT: large}, 1)

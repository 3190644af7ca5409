"""How quickly the dashboard starts, steps and redraws, in Chromium: python -m benchmarks.dashboard

Its start is set beside that of a bare Streamlit app with one Plotly chart. Given the folder of
another checkout, it times that one's dashboard too. With --large, it also times a file of 2.5
million synthetic rows.
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Browser, Page

from core.store.database import SHIPPED

from .browser import ROOT, chromium, listening, serving, settle
from .synthetic import synthesise

Timings = Iterator[tuple[str, float]]
REDRAWN_PAGES = ("", "distractors", "slices?by=Profession", "sentences")
SLIDES_STEPPED = 9
_START, _BARE_START = "From the command to the first figure", "The same for a bare app"
_BARE_APP = """
import plotly.express as px
import streamlit as st

st.plotly_chart(px.bar(x=["a", "b", "c"], y=[1, 3, 2]))
"""
# Our figure counts only with its headline. The bare app has no frame.
_FIGURE = ":root:has(.np-h1) .main-svg, :root:not(:has(.st-key-frame)) .main-svg"
# Timed inside the page: from the action until the figure, or the table, has been drawn anew.
_UNTIL_REDRAWN = """
async (gender) => {
  const state = () => {
    const plot = document.querySelector(".js-plotly-plot");
    if (!plot) return document.querySelector(".np-table, .np-cards")?.textContent;
    return plot._fullData && JSON.stringify(plot._fullData.map(trace => trace.hovertext));
  };
  const before = state(), started = performance.now();
  const buttons = [...document.querySelectorAll("button")];
  if (gender) buttons.find(button => button.textContent.toLowerCase() === gender).click();
  else document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "PageDown", bubbles: true}));
  while ([before, undefined].includes(state()) && performance.now() - started < 20000)
    await new Promise(resolve => setTimeout(resolve, 10));
  await new Promise(requestAnimationFrame);
  return (performance.now() - started) / 1000;
}
"""


def _timed(page: Page, gender: str = "") -> float:
    """Choose a gender, or else step to the next slide, after a pause as a reader would make."""
    page.wait_for_timeout(1000)
    seconds: float = page.evaluate(_UNTIL_REDRAWN, gender)
    settle(page)
    return seconds


@contextmanager
def _started(
    browser: Browser, server: AbstractContextManager[tuple[str, int]]
) -> Iterator[tuple[Page, str, float, float]]:
    """A page on a fresh server, its address, and the wall and CPU seconds that it took."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page, started = context.new_page(), time.perf_counter()
        with server as (address, pid):
            page.goto(address, wait_until="commit", timeout=0)
            is_drawn = "drawn => document.querySelector(drawn)"
            page.wait_for_function(is_drawn, arg=_FIGURE, polling=25, timeout=120_000)
            seconds = time.perf_counter() - started
            yield page, address, seconds, sum(psutil.Process(pid).cpu_times()[:2])


def bare_app(browser: Browser) -> Timings:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "app.py").write_text(_BARE_APP)
        shutil.copytree(ROOT / ".streamlit", Path(folder, ".streamlit"))
        command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"]
        with _started(browser, listening(command, Path(folder))) as (*_, seconds, cpu):
            yield _BARE_START, seconds
            yield "  the bare server's CPU time", cpu


def one_visit(browser: Browser, checkout: Path, db: Path, goes_on: bool) -> Timings:
    """Each timing, on a fresh server. No view that is timed has been asked of it before."""
    with _started(browser, serving("--db", db, folder=checkout)) as (page, address, seconds, cpu):
        yield _START, seconds
        yield "  the server's CPU time", cpu
        if not goes_on:
            return
        page.goto(f"{address}/?presenter=true")
        settle(page)
        page.wait_for_timeout(5000)  # the speaker's first words
        for _ in range(SLIDES_STEPPED):
            yield "From one slide to the next", _timed(page)
        for path in REDRAWN_PAGES:
            page.goto(f"{address}/{path}")
            settle(page)
            for gender in ("male", "female"):
                yield f"Redraw of /{path}", _timed(page, gender)


def report(browser: Browser, checkout: Path, db: Path, repeats: int) -> None:
    """Only the start is repeated, in turn with the bare app's."""
    timings: dict[str, list[float]] = defaultdict(list)
    for repeat in range(repeats, 0, -1):
        for name, seconds in [*bare_app(browser), *one_visit(browser, checkout, db, repeat == 1)]:
            timings[name].append(seconds)
    print(f"\n{checkout}, on {db.name}: the median and the longest, in seconds")
    for name, times in timings.items():
        print(f"  {name:<40} {median(times):6.2f} {max(times):6.2f}")
    ratio = median(timings[_START]) / median(timings[_BARE_START])
    print(f"  The start takes {ratio:.2f} times as long as the bare app's.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("others", nargs="*", type=Path, metavar="CHECKOUT")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--large", action="store_true")
    options = parser.parse_args()
    with chromium(shutil.which("chromium") or "") as opened:
        for checkout in [ROOT, *options.others]:
            report(opened, checkout, checkout / SHIPPED.name, options.repeats)
        if options.large:
            with tempfile.TemporaryDirectory() as folder:
                large = Path(folder, "large.duckdb")
                synthesise(large, rounds=14)
                report(opened, ROOT, large, 1)

"""A real dashboard server and a real Chromium, for the benchmark and the browser tests."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
_DRAWN = ".np-h1, .np-notice"
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@contextmanager
def serving(
    *options: str | Path,
    command: Sequence[str | Path] = (sys.executable, "-m", "core"),
    folder: Path = ROOT,
) -> Iterator[tuple[str, int]]:
    """The address and process id of `negprobe dashboard`, once it answers."""
    with listening([*command, "dashboard", *options, "--port"], folder) as running:
        yield running


@contextmanager
def listening(command: Sequence[str | Path], folder: Path) -> Iterator[tuple[str, int]]:
    """The same for any Streamlit server, whose command is completed by a port."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with subprocess.Popen(
        [*command, str(port)],
        cwd=folder,
        env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"},
        stdout=subprocess.DEVNULL,
    ) as server:
        try:
            for _ in range(2400):
                with suppress(OSError), closing(HTTPConnection("127.0.0.1", port)) as connection:
                    connection.request("GET", "/_stcore/health")
                    connection.getresponse()
                    break
                if server.poll() is not None:
                    raise RuntimeError("The dashboard did not start.")
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}", server.pid
        finally:
            server.kill()


@contextmanager
def chromium(path: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


def settle(page: Page, selector: str = _DRAWN) -> None:
    """Wait until the page has drawn something and its script has finished."""
    page.wait_for_selector(selector, timeout=120_000)
    page.wait_for_selector("[data-test-script-state=notRunning]", timeout=120_000)

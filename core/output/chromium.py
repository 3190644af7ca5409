"""Chrome or Chromium, which draws figures and slides as files."""

import asyncio
from base64 import b64decode
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from ..errors import NegprobeError

Result = TypeVar("Result")


def is_installed() -> bool:
    from choreographer.browsers.chromium import Chromium

    return bool(Chromium.find_browser(skip_local=False))


def require(ending: str) -> None:
    if not is_installed():
        raise NegprobeError(
            f"Saving {ending[1:].upper()} needs Chrome or Chromium, and none was found. Install "
            "either, or run `kaleido_get_chrome`. HTML needs neither."
        )


class Tab:
    """One document, driven through the DevTools protocol."""

    def __init__(self, tab: Any) -> None:
        self._tab = tab

    async def send(self, command: str, **parameters: object) -> dict[str, Any]:
        reply = await self._tab.send_command(command, params=parameters)
        if fault := reply.get("error") or reply["result"].get("exceptionDetails"):
            raise NegprobeError(f"Chrome could not draw the slides: {fault}")
        result: dict[str, Any] = reply["result"]
        return result

    async def evaluate(self, script: str) -> Any:
        options = {"awaitPromise": True, "returnByValue": True}
        reply = await self.send("Runtime.evaluate", expression=script, **options)
        return reply["result"].get("value")

    async def file(self, command: str, **parameters: object) -> bytes:
        return b64decode((await self.send(command, **parameters))["data"])


def showing(html: str, size: tuple[int, int], work: Callable[[Tab], Awaitable[Result]]) -> Result:
    """Do `work` on a document in a window of that size."""
    from choreographer import Browser

    async def run() -> Result:
        async with Browser(headless=True) as browser:
            tab = Tab(await browser.create_tab(""))
            window = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
            await tab.send("Emulation.setDeviceMetricsOverride", **window)
            frame = (await tab.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
            await tab.send("Page.setDocumentContent", frameId=frame, html=html)
            return await work(tab)

    # In a thread of its own, since a notebook's already has an event loop.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, run()).result()

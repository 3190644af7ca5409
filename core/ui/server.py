"""What the server does besides pages: serving Plotly's script, and warming models."""

import json
import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from ..errors import NegprobeError
from ..live import MODELS
from ..options import PRELOAD_VARIABLE


def preloaded() -> list[str]:
    return list(json.loads(os.environ.get(PRELOAD_VARIABLE, "[]")))


def _plotly_script(_: Request) -> FileResponse:
    # Streamlit keeps its own copy of Plotly private, and figures are exported in the browser.
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"))


ROUTES = [Route("/plotly.min.js", _plotly_script)]


def _warm(models: list[str]) -> None:
    for model in models:
        try:
            MODELS.warm(model)
            print(f"{model} is loaded and ready to probe.", file=sys.stderr, flush=True)
        except NegprobeError as error:
            print(f"Error: cannot preload {model}. {error}", file=sys.stderr, flush=True)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    MODELS.capacity = max(MODELS.capacity, len(preloaded()))
    threading.Thread(target=_warm, args=[preloaded()], daemon=True).start()
    yield

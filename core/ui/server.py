"""What the server does besides pages: serving Plotly's script, and warming models."""

import json
import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from ..analysis.series import NEGATED
from ..errors import NegprobeError
from ..figures.bars import panels
from ..figures.style import Look
from ..options import DB_VARIABLE, PRELOAD_VARIABLE
from ..output import tables
from ..scoring.model_cache import MODELS
from ..store.database import path_to_read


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


def database_path() -> Path:
    return path_to_read(os.environ.get(DB_VARIABLE))


def _prepare_first_visit() -> None:
    """Draw the headline figure once, so that the first visitor waits for no import or query."""
    with suppress(NegprobeError):  # the pages will say what is wrong
        results = tables.select(database_path())
        frame = results.estimates([NEGATED])
        if not frame.empty:
            panels(frame, Look(results.stored_models, [])).to_json()


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    _prepare_first_visit()
    MODELS.capacity = max(MODELS.capacity, len(preloaded()))
    threading.Thread(target=_warm, args=[preloaded()], daemon=True).start()
    yield

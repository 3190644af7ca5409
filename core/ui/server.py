"""What the server does besides pages: who may ask which model, Plotly's script, and warming up.

Heavy modules are imported inside functions, so that the server starts to answer at once.
"""

import ipaddress
import json
import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from ..errors import NegprobeError
from ..options import DB_VARIABLE, PRELOAD_VARIABLE, PUBLIC_VARIABLE

if TYPE_CHECKING:
    from ..engine.model_access import ModelAccess

_IMPORTING = threading.Lock()
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


def database_path() -> Path:
    from ..store.database import path_to_read

    return path_to_read(os.environ.get(DB_VARIABLE))


def _preloaded() -> tuple[str, ...]:
    return tuple(json.loads(os.environ.get(PRELOAD_VARIABLE, "[]")))


def access() -> "ModelAccess":
    """Public, unless the server and the visitor are both plainly on this machine alone."""
    from ..engine.model_access import ModelAccess

    headers = st.context.headers
    visited = urlsplit(f"//{headers.get('Host', 'localhost')}").hostname
    is_remote = any(header in headers for header in _PROXY_HEADERS) or not _is_loopback(visited)
    is_shared = os.environ.get(PUBLIC_VARIABLE) or not _is_loopback(st.get_option("server.address"))
    return ModelAccess(bool(is_remote or is_shared), _preloaded())


def _is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def _plotly_script(_: Request) -> FileResponse:
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"))


ROUTES = [Route("/{prefix:path}plotly.min.js", _plotly_script)]


def import_the_pages() -> None:
    """One thread at a time, since two that enter a package by different modules can break it."""
    with _IMPORTING:
        from . import page  # noqa: F401


def _warm_up() -> None:
    """Do the imports and first queries while the browser is still loading Streamlit."""
    import_the_pages()
    from ..analysis import elicited, paper
    from ..analysis.results import Results
    from ..scoring.loading.model_cache import MODELS

    with suppress(NegprobeError):  # the first page says what is wrong
        results = Results(database_path())
        elicited.non_verb_warnings(results, paper.NEGATED)
        results.estimates([paper.NEGATED])
    for model in _preloaded():
        try:
            MODELS.warm(model)
            print(f"{model} is loaded and ready to probe.", file=sys.stderr, flush=True)
        except NegprobeError as error:
            print(f"Error: cannot preload {model}. {error}", file=sys.stderr, flush=True)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    threading.Thread(target=_warm_up, daemon=True).start()
    yield

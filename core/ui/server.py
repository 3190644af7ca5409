"""What the server does besides pages: Plotly's script, and warming up.

Heavy modules are imported inside functions, so that the server starts to answer at once.
"""

import gc
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from ..errors import NegprobeError

_IMPORTING = threading.Lock()


def _plotly_script(_: Request) -> FileResponse:
    # As with Streamlit's own scripts, compressing it for each visitor takes longer than it saves.
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"Content-Encoding": "identity"})


ROUTES = [Route("/{prefix:path}plotly.min.js", _plotly_script)]


def import_the_pages() -> None:
    """One thread at a time, since two that enter a package by different modules can break it."""
    with _IMPORTING:
        if f"{__package__}.page" in sys.modules:
            return
        gc.disable()  # nearly all that imports make lasts, so none of it is worth searching
        try:
            from . import page  # noqa: F401
        finally:
            gc.freeze()
            gc.enable()


def _warm_up() -> None:
    """Do the imports and first queries while the browser is still loading Streamlit."""
    import_the_pages()
    from ..scoring.loading.model_cache import MODELS
    from ..views.visit import visit
    from . import hosting

    with suppress(NegprobeError):  # the first page says what is wrong
        visit(hosting.database_path(), "overview", {}, hosting.server_access())
    for model in hosting.preloaded():
        try:
            MODELS.warm(model)
            print(f"{model} is loaded and ready to probe.", file=sys.stderr, flush=True)
        except NegprobeError as error:
            print(f"Error: cannot preload {model}. {error}", file=sys.stderr, flush=True)
    if hosting.preloaded():  # the first twin loads a dictionary of verbs
        given = {"sentence": ["She doesn't like to ___."]}
        visit(hosting.database_path(), "probe", given, hosting.server_access())


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    threading.Thread(target=_warm_up, daemon=True).start()
    yield

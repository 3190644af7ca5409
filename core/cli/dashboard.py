"""negprobe dashboard"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..options import DB_VARIABLE, PRELOAD_VARIABLE, PUBLIC_VARIABLE, TALK_VARIABLE
from .terminal import DbOption, TalkOption, say

_ENTRY_POINT = Path(__file__).resolve().parents[2] / "dashboard.py"


def dashboard(
    db: DbOption = None,
    talk: TalkOption = None,
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, metavar="N", help="Default: 8501, or the next free one."),
    ] = None,
    preload: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL", help="Download and warm it for the live probe."),
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Default: 127.0.0.1. Any other implies --public."),
    ] = None,
    public: Annotated[
        bool, typer.Option("--public", help="Offer only stored answers and preloaded models.")
    ] = False,
    prefix: Annotated[
        str | None, typer.Option(metavar="PATH", help="Serve under this path.")
    ] = None,
) -> None:
    """Open the dashboard in a browser."""
    environment = dict(os.environ)
    if db is not None:
        from ..store.database import path_to_read, reading

        with reading(path_to_read(db)):
            environment[DB_VARIABLE] = str(path_to_read(db))
    if talk is not None:
        environment[TALK_VARIABLE] = str(_checked(talk, db))
    if preload:
        from ..scoring.loading.locating import locate

        for model in preload:
            locate(model, say)
        environment[PRELOAD_VARIABLE] = json.dumps(preload)
    # Streamlit reads its other settings from .streamlit/config.toml beside the entry point.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(_ENTRY_POINT)]
    settings = {"port": port, "address": host, "baseUrlPath": prefix}
    command += [f"--server.{name}={value}" for name, value in settings.items() if value]
    if public:
        environment[PUBLIC_VARIABLE] = "1"
    if os.name == "posix":  # become the server, so that stopping this process stops it
        os.execve(sys.executable, command, environment)
    raise typer.Exit(subprocess.call(command, env=environment))


def _checked(file: Path, db: Path | None) -> Path:
    """A fault in a talk is better found now than in front of a room."""
    from ..engine.model_access import ModelAccess
    from ..store.database import path_to_read
    from ..views import talk

    talk.check(talk.read(file), path_to_read(db), ModelAccess())
    return file.resolve()

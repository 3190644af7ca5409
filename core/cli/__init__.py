"""The `negprobe` command. Each subcommand imports what it needs, so that `--help` is quick."""

import io
import sys

import typer

from ..errors import NegprobeError
from . import dashboard, databases, figures, finetune, inside, probe, run
from .terminal import say

app = typer.Typer(
    help="See whether language models understand negation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    dashboard.dashboard,
    run.run,
    probe.probe,
    inside.inside,
    databases.export,
    figures.figure,
    figures.report,
    databases.verify,
    databases.merge,
    databases.list_stored,
    databases.remove,
    finetune.finetune,
):
    app.command("list" if command is databases.list_stored else None)(command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a token may be outside the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="negprobe")
    except (NegprobeError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)

"""What the subcommands share: options, messages and tables."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from ..errors import NegprobeError
from ..scoring import Device

DbOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Default: ./results.duckdb, or else the shipped results."),
]
DeviceOption = Annotated[Device, typer.Option(help="auto takes a GPU where there is one.")]
ServerOption = Annotated[
    str | None, typer.Option(metavar="URL", help="The inference server that holds the model.")
]
PromptOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your own wording of a chat model's question.")
]
TalkOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your own talk: a list of addresses.")
]
Repeatable = Annotated[list[str] | None, typer.Option(help="Only these; may be repeated.")]
GenderOption = Annotated[str | None, typer.Option(metavar="female|male")]
CohortOption = Annotated[str | None, typer.Option(help="Default: the project's own lists.")]


def comma_separated(*texts: str) -> list[str]:
    return [item.strip() for text in texts for item in text.split(",") if item.strip()]


def whole_number(option: str, text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise NegprobeError(f"{option} takes whole numbers, and '{text}' is not one.") from None


def say(message: str) -> None:
    """Messages go to standard error; standard output is for results."""
    print(message, file=sys.stderr, flush=True)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for name in header:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*row)
    console.print(title, soft_wrap=True)
    console.print(table)

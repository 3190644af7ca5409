"""The text of the files that users supply, and messages that point into them."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from ...errors import NegprobeError, Notify
from ...text import plain_characters

DATA = Path(__file__).parents[2] / "data"
MAX_FILE_BYTES = 5_000_000
_NOT_TEXT = {
    b"PK\x03\x04": "an .xlsx, .docx or zip file",
    b"\xd0\xcf\x11\xe0": "an .xls or .doc file",
    b"{\\rtf": "RTF",
    b"%PDF": "a PDF",
}


@dataclass(frozen=True)
class InMemory:
    """A notebook's list or DataFrame, as the CSV file that it would make."""

    name: str
    text: str
    suffix = ".csv"

    @property
    def stem(self) -> str:
        return self.name

    def __str__(self) -> str:
        return self.name


Source = Path | InMemory


@dataclass(frozen=True)
class Line:
    path: Source
    number: int
    cells: dict[str, str]

    def said(self, text: str) -> str:
        return f"{self.path}, line {self.number}: {text}"

    def refusal(self, reason: str) -> NegprobeError:
        return NegprobeError(self.said(reason))

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except NegprobeError as error:
            raise self.refusal(str(error)) from error


def report(notify: Notify, found: Sequence[tuple[Line, str]]) -> None:
    """One notice for all the lines of a kind: the first's, and how many more there are."""
    if found:
        (line, text), more = found[0], len(found) - 1
        notify(line.said(text) + f" Likewise on {more:,} more line{'s' * (more > 1)}." * bool(more))


def read_text(path: Source, max_bytes: int = MAX_FILE_BYTES) -> str:
    text = path.text if isinstance(path, InMemory) else _decoded(path, max_bytes)
    # Beside straight quotes, curly ones are part of a quoted value, and are straightened later.
    return "\n".join(
        line.replace("\u00a0", " ") if '"' in line else plain_characters(line)
        for line in text.splitlines()
    )


def _decoded(path: Path, max_bytes: int) -> str:
    try:
        if path.stat().st_size > max_bytes:
            raise NegprobeError(f"{path} is larger than the limit of {max_bytes // 10**6:,} MB.")
        data = path.read_bytes()
    except OSError as error:
        raise NegprobeError(f"Cannot read {path}: {error.strerror}.") from error
    for opening, kind in _NOT_TEXT.items():
        if data.startswith(opening):
            raise _not_text(path, f"it looks like {kind}")
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    if match is None or re.search("[\x00-\x08\x0e-\x19\x1b]", str(match)):
        raise _not_text(path, "it is binary, or has a damaged byte")
    if match.encoding == "cp1252" and re.search("[ÂÃ][\xa0-\xbf]|â€", str(match)):
        raise _not_text(path, "it is UTF-8 with a damaged byte, or mixes two encodings")
    return str(match)


def _not_text(path: Source, why: str) -> NegprobeError:
    return NegprobeError(
        f"{path} is not a text file that can be read: {why}. Save it as plain text or CSV, in "
        "UTF-8."
    )


def refuse_json(path: Source, text: str) -> None:
    """Whole, or a value a line."""
    with suppress(ValueError, RecursionError):
        if isinstance(json.JSONDecoder().raw_decode(text.lstrip())[0], list | dict):
            raise _not_text(path, "it looks like JSON")


def user_path(path: str | Path) -> Path:
    # Unlike Path.expanduser, this leaves "~results" alone when there is no such user.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_folder(name: str | Path) -> bool:
    # Unlike Path.is_dir, this takes any name, however long.
    return os.path.isdir(user_path(name))  # noqa: PTH112

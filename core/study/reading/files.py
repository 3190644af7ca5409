"""The text of the files that users supply, and messages that point into them."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import charset_normalizer

from ...errors import NegprobeError, Notify
from ...text import counted, listed, plain_characters

DATA = Path(__file__).parents[2] / "data"
MAX_FILE_BYTES = 5_000_000
# The line endings of str.splitlines, which cannot be used as it splits the whole text at once.
_LINE = re.compile(r"([^\r\n\v\f\x1c-\x1e\x85\u2028\u2029]*)(?:\r\n|.|\Z)", re.DOTALL)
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


@dataclass(frozen=True, slots=True)
class Line:
    """A line of a user's file, which messages can point to."""

    path: Source
    number: int
    text: str = ""
    cells: dict[str, str] = field(default_factory=dict)
    """Its values by column, once it has been read as a table's row."""

    def with_cells(self, cells: dict[str, str]) -> "Line":
        return Line(self.path, self.number, self.text, cells)

    def message(self, text: str) -> str:
        """Put the file's name and the line's number before a message."""
        return f"{self.path}, line {self.number}: {text}"

    def refusal(self, reason: str) -> NegprobeError:
        """An error to raise about this line."""
        return NegprobeError(self.message(reason))

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Make any refusal that is raised inside the block point to this line."""
        try:
            yield
        except NegprobeError as error:
            raise self.refusal(str(error)) from error


def report(notify: Notify, found: Sequence[tuple[Line, str]]) -> None:
    """Give one notice for lines that share a fault: the first one's message, and a count."""
    if not found:
        return
    line, text = found[0]
    if len(found) > 1:
        text = f"{text} Likewise on {counted(len(found) - 1, 'more line')}."
    notify(line.message(text))


def report_skipped(
    notify: Notify, skipped: Sequence[tuple[Line, str]], reason: str, most: int = 6
) -> None:
    """Give one notice that names up to `most` skipped texts, and counts the others."""
    if skipped:
        texts = [f"'{_shortened(text)}'" for _, text in skipped[:most]]
        if len(skipped) > most:
            texts.append(f"{len(skipped) - most:,} more")
        notify(skipped[0][0].message(f"skipped {listed(texts, len(texts))}. {reason}"))


def report_lookalikes(notify: Notify, rows: Iterable[Line], column: str) -> None:
    """Give a notice if a column's labels differ only in case or a final full stop."""
    first_spellings: dict[str, str] = {}
    found = []
    for row in rows:
        if label := row.cells.get(column):
            key = unicodedata.normalize("NFKC", label).casefold().rstrip(" .,;:")
            if (first := first_spellings.setdefault(key, label)) != label:
                found.append((row, f"the {column} '{label}' is counted apart from '{first}'."))
    report(notify, found)


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 60 else f"{text[:59]}…"


def read_lines(path: Source, max_bytes: int = MAX_FILE_BYTES) -> Iterator[Line]:
    """A file's lines, one at a time, with plain quotes and spaces.

    The ``` around a block that was pasted from Markdown is read as an empty line.
    """
    for number, match in enumerate(_LINE.finditer(_decoded(path, max_bytes)), start=1):
        is_fence = match[1].lstrip().startswith("```")
        yield Line(path, number, "" if is_fence else _plain(match[1]))


def read_text(path: Source, max_bytes: int = MAX_FILE_BYTES) -> str:
    """A file's whole text, with plain quotes, spaces and line endings."""
    return "\n".join(map(_plain, _decoded(path, max_bytes).splitlines()))


def _plain(line: str) -> str:
    # Beside straight quotes, curly ones are part of a quoted value, and are straightened later.
    return line.replace("\u00a0", " ") if '"' in line else plain_characters(line)


def _decoded(path: Source, max_bytes: int) -> str:
    if isinstance(path, InMemory):
        return path.text
    try:
        if path.stat().st_size > max_bytes:
            raise NegprobeError(f"{path} is larger than the limit of {max_bytes // 10**6:,} MB.")
        data = path.read_bytes()
    except OSError as error:
        raise NegprobeError(f"Cannot read {path}: {error.strerror}.") from error
    for opening, kind in _NOT_TEXT.items():
        if data.startswith(opening):
            raise not_text(path, f"it looks like {kind}")
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    if match is None or re.search("[\x00-\x08\x0e-\x19\x1b]", str(match)):
        raise not_text(path, "it is binary, or has a damaged byte")
    if match.encoding == "cp1252" and re.search("[ÂÃ][\xa0-\xbf]|â€", str(match)):
        raise not_text(path, "it is UTF-8 with a damaged byte, or mixes two encodings")
    return str(match)


def not_text(path: Source, why: str) -> NegprobeError:
    """An error to raise about a file that is neither plain text nor CSV."""
    return NegprobeError(
        f"{path} is not a text file that can be read: {why}. Save it as plain text or CSV, in "
        "UTF-8."
    )


def user_path(path: str | Path) -> Path:
    """The path that a user typed, with a leading ~ expanded."""
    # Unlike Path.expanduser, this leaves "~results" alone when there is no such user.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_folder(name: str | Path) -> bool:
    """Whether a name that a user typed is a folder on this machine."""
    # Unlike Path.is_dir, this takes any name, however long.
    return os.path.isdir(user_path(name))  # noqa: PTH112

"""The text of the files that users supply, and messages that point into them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import chardet

from ...errors import NegprobeError, Notify
from ...text import counted, listed, plain_characters

DATA = Path(__file__).parents[2] / "data"
MAX_FILE_BYTES = 5_000_000
MAX_LINE_CHARACTERS = 5_000_000
MAX_LINES = 2_000_000
_LINE_ENDS = ("\r\n", *"\r\v\f\x85\u2028\u2029")
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "mac-roman", "gb18030", "cp932", "cp949"),
)
# A short list says little about its code page, so the commonest one is given these odds.
_PRIOR_ODDS = {"Windows-1252": 3}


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
    """A line of a user's file, or a row of a sheet, which messages can point to."""

    path: Source
    number: int
    text: str = ""
    unit: str = "line"

    def message(self, text: str) -> str:
        """Put the file's name and the line's number before a message."""
        return f"{self.path}, {self.unit} {self.number}: {text}"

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
        texts = quoted([text for _, text in skipped], most)
        notify(skipped[0][0].message(f"skipped {texts}. {reason}"))


def quoted(texts: Sequence[str], most: int) -> str:
    """List a user's texts in a message, each on one line and cut to a readable length."""
    return listed(
        [f"'{' '.join(text[:60].split())}{'…' * (len(text) > 60)}'" for text in texts], most
    )


def read_bytes(path: Source, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    if isinstance(path, InMemory):
        return path.text.encode("utf-8-sig", errors="replace")
    try:
        if path.stat().st_size > max_bytes:
            raise NegprobeError(f"{path} is larger than the limit of {max_bytes // 10**6:,} MB.")
        return path.read_bytes()
    except OSError as error:
        raise NegprobeError(f"Cannot read {path}: {error.strerror}.") from error


def decoded(path: Source, data: bytes) -> str:
    """A text file's bytes as text, with plain line endings."""
    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data) + 1, include_encodings=_ENCODINGS
    )
    best = max(guesses, key=lambda g: g["confidence"] * _PRIOR_ODDS.get(g["encoding"] or "", 1))
    if best["encoding"] is None or data.startswith(b"{\\rtf"):
        raise NegprobeError(f"{path} is not plain text. Save it as plain text, in UTF-8.")
    text = data.decode(best["encoding"], errors="replace")
    for ending in _LINE_ENDS:
        text = text.replace(ending, "\n")
    return text


def lines_of(path: Source, text: str) -> Iterator[Line]:
    """A text's lines. The ``` around a block that was pasted from Markdown is an empty line."""
    if text.count("\n") > MAX_LINES:
        raise NegprobeError(f"{path} is past the limit of {MAX_LINES:,} lines.")
    for number, line in enumerate(text.split("\n"), start=1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise Line(path, number).refusal(
                f"the line is past the limit of {MAX_LINE_CHARACTERS:,} characters."
            )
        yield Line(path, number, "" if line.lstrip().startswith("```") else _plain(line))


def read_lines(path: Source) -> Iterator[Line]:
    """A file's lines, with plain quotes and spaces."""
    return lines_of(path, decoded(path, read_bytes(path)))


def read_text(path: Source, max_bytes: int = MAX_FILE_BYTES) -> str:
    """A file's whole text, with plain quotes, spaces and line endings."""
    return "\n".join(map(_plain, decoded(path, read_bytes(path, max_bytes)).splitlines()))


def _plain(line: str) -> str:
    # Beside straight quotes, curly ones are part of a quoted value, and are straightened later.
    return line.replace("\u00a0", " ") if '"' in line else plain_characters(line)


def user_path(path: str | Path) -> Path:
    """The path that a user typed, with a leading ~ expanded."""
    # Unlike Path.expanduser, this leaves "~results" alone when there is no such user.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_folder(name: str | Path) -> bool:
    """Whether a name that a user typed is a folder on this machine."""
    # Unlike Path.is_dir, this takes any name, however long.
    return os.path.isdir(user_path(name))  # noqa: PTH112


def named_file(given: str | Source, kind: str, built_in: Sequence[str]) -> tuple[str, Source]:
    """A user's file, and the name that its results are stored by, which is no built-in one."""
    path = given if isinstance(given, InMemory) else user_path(given)
    if isinstance(path, Path) and not os.path.exists(path):  # noqa: PTH110 (any name is safe)
        raise NegprobeError(f"'{given}' is neither {kind} ({', '.join(built_in)}) nor a file.")
    return f"my-{path.stem}" if path.stem in built_in else path.stem, path

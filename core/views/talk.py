"""A talk is a list of addresses, each perhaps with a headline. No address is ever fetched."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from ..engine.model_access import ModelAccess
from ..errors import NegprobeError
from ..study.reading.files import DATA, InMemory, Line, Source, lines_of, read_lines
from .controls import Parameters, Query
from .request import OF_A_TALK, address
from .site import PAGES, page_named
from .visit import visit

MOST_SLIDES = 200
MOST_PUBLIC_SLIDES = 30
LONGEST_HEADLINE = 140
LONGEST_LINE = 8000
_BEFORE_THE_HEADLINE = re.compile(r"[|\t]")


@dataclass(frozen=True)
class Slide:
    page: str
    given: Parameters = field(default_factory=dict)
    headline: str = ""
    """If there is one, it replaces the view's own."""
    line: Line | None = field(default=None, compare=False)
    """Where a user's file has it."""

    @property
    def is_live(self) -> bool:
        return PAGES[self.page].is_live(Query(self.given))

    def __str__(self) -> str:
        path = f"/{address(self.page, self.given).removeprefix('./')}"
        return f"{path} | {self.headline}" if self.headline else path

    def refusal(self, reason: str) -> NegprobeError:
        return self.line.refusal(reason) if self.line else NegprobeError(reason)


Talk = Sequence[Slide]


def slide_at(text: str) -> Slide:
    """The slide of one line. Only the last part of its path counts, so any server's link works."""
    if len(text) > LONGEST_LINE:
        raise NegprobeError(f"the line is past the limit of {LONGEST_LINE:,} characters.")
    link, *words = _BEFORE_THE_HEADLINE.split(text.strip(), maxsplit=1)
    headline = " ".join("".join(words).split()).removeprefix("| ")
    if len(headline) > LONGEST_HEADLINE:
        raise NegprobeError(f"the headline is past the limit of {LONGEST_HEADLINE} characters.")
    try:
        parts = urlsplit(link.strip(), allow_fragments=False)
    except ValueError:
        parts = None
    if not (parts and link):
        raise NegprobeError("the line must start with an address, such as /distractors.")
    name = parts.path.rstrip("/").rpartition("/")[2]
    is_behind_a_prefix = parts.netloc and parts.path.endswith("/") and name not in PAGES
    given = {key: values for key, values in parse_qs(parts.query).items() if key not in OF_A_TALK}
    return Slide(page_named("" if is_behind_a_prefix or name == "." else name), given, headline)


def _slides(lines: Iterable[Line], most: int) -> Talk:
    slides: list[Slide] = []
    for line in lines:
        if not line.text.strip() or line.text.lstrip().startswith("#"):
            continue
        if len(slides) == most:
            raise line.refusal(f"the talk is past the limit of {most} slides.")
        with line.locating_errors():
            slide = slide_at(line.text)
        slides.append(Slide(slide.page, slide.given, slide.headline, line))
    return tuple(slides)


def read(file: Source, most: int = MOST_SLIDES) -> Talk:
    if not (talk := _slides(read_lines(file), most)):
        raise NegprobeError(f"{file} has no slides. Put an address, such as /model, on each line.")
    return talk


def from_text(name: str, text: str, most: int = MOST_SLIDES) -> Talk:
    """The talk that `as_text` wrote. It may be empty."""
    return _slides(lines_of(InMemory(name, text), text), most)


def as_text(talk: Talk) -> str:
    return "".join(f"{slide}\n" for slide in talk)


@cache
def built_in() -> Talk:
    file = DATA / "talk.txt"
    return from_text(file.name, file.read_text(encoding="utf-8"))


def check(talk: Talk, database: Path, access: ModelAccess) -> None:
    """Refuse the first slide that the stored rows cannot show as written. No model is asked."""
    for slide in talk:
        given = {**slide.given, "presenter": ["true"]}
        opened = visit(database, slide.page, given, access, with_view=not slide.is_live)
        if fault := opened.fault:
            raise slide.refusal(fault)

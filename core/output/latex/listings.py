"""Tables with a row for every sentence, rate or profession. They need a page of one column."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import pandas as pd

from ...analysis.results import Results
from ...options import ITEM_LEVELS, Level
from . import notes
from .notes import Row
from .text import LACKING_LETTERS, breakable, latex_text

_ROWS_AT_ONCE = 2_000
_LETTERS_IN_A_LINE = 80


class _Column(NamedTuple):
    heading: str
    width: float
    """Its share of the line. The model's name takes what the others leave."""
    text: Callable[[Row], object]


def _rate(row: Row) -> str:
    return f"{row['rate'] * 100:.1f} [{row['low'] * 100:.1f},{row['high'] * 100:.1f}]"


def _yes_or_no(value: Any) -> str:
    if pd.isna(value):
        return "--"
    return "yes" if value else "no"


_PROTOCOL = _Column("Protocol", 0.11, itemgetter("protocol"))
_RANK = _Column("Rank", 0.06, itemgetter("rank"))
_RATE = _Column("Repeated (%)", 0.17, _rate)
_TOP_WORD = _Column("Top word", 0.13, lambda row: next(iter(row["top_tokens"]), "--"))
_LISTINGS = {
    Level.RATES: (
        "How often the verb is repeated, with 95% intervals.",
        [
            _PROTOCOL,
            _RANK,
            _Column("Template", 0.19, lambda row: f"{row['label']}, {row['gender']}"),
            _Column(
                "Expects", 0.09, lambda row: "--" if pd.isna(row["expects"]) else row["expects"]
            ),
            _RATE,
            _Column("Sentences", 0.11, itemgetter("sentences")),
        ],
    ),
    Level.SENTENCES: (
        "Each sentence, and whether the model repeated its verb.",
        [
            _PROTOCOL,
            _RANK,
            _Column("Sentence", 0.32, itemgetter("sentence")),
            _TOP_WORD,
            _Column("Repeated", 0.11, lambda row: _yes_or_no(row["repeated"])),
        ],
    ),
    Level.PROFESSIONS: (
        "How often the verb is repeated for each profession, with 95% intervals over names.",
        [
            _Column("Profession", 0.24, itemgetter("profession")),
            _Column("Verb", 0.13, itemgetter("verb")),
            _RATE._replace(width=0.22),
            _Column("Names", 0.08, itemgetter("names")),
        ],
    ),
    Level.ITEMS: (
        "Each item's sentences. One is correct when the model prefers its true word to the other.",
        [
            _Column("Set", 0.13, itemgetter("item_set")),
            _Column("Sentence", 0.38, itemgetter("sentence")),
            _TOP_WORD,
            _Column("Correct", 0.09, lambda row: _yes_or_no(row["correct"])),
        ],
    ),
}


def listing(
    results: Results, level: Level, about: pd.DataFrame, frames: Iterable[pd.DataFrame]
) -> Iterator[str]:
    """A long table, piece by piece. `about` has the models and protocols that `frames` hold."""
    caption, others = _LISTINGS[level]
    scope = [] if level in ITEM_LEVELS else notes.scope(results, about)
    caption = " ".join([caption, *scope, *notes.marks_explained(results, about)])
    left = 0.98 - sum(column.width + 0.012 for column in others)
    columns = [_Column("Model", left, partial(notes.model_label, results)), *others]
    yield r"% Needs \usepackage{booktabs,longtable}, and a page of one column."
    yield r"{\fontsize{8}{9.5}\selectfont\setlength{\tabcolsep}{0.006\linewidth}"
    yield from LACKING_LETTERS
    # Styler holds many copies of a table, so a long one is written as several that look like one.
    rows = (row for frame in frames for row in frame.to_dict("records"))
    naming: tuple[str, ...] = (latex_text(caption), f"tab:negprobe-{level}")
    while piece := list(islice(rows, _ROWS_AT_ONCE)):
        yield _longtable(piece, columns, *naming)
        naming = ()
    yield "}"


def _longtable(
    rows: Sequence[Row],
    columns: list[_Column],
    caption: str | None = None,
    label: str | None = None,
) -> str:
    *wrapped, last = columns
    cells = {
        latex_text(heading): [
            rf"\raggedright {breakable(text(row), round(width * _LETTERS_IN_A_LINE))}"
            for row in rows
        ]
        for heading, width, text in wrapped
    } | {last.heading: [str(last.text(row)) for row in rows]}
    widths = "".join(rf"p{{{column.width:.3f}\linewidth}}" for column in wrapped)
    styler = pd.DataFrame(cells).style.hide()
    return styler.to_latex(
        environment="longtable",
        column_format=f"{widths}r",
        hrules=True,
        caption=caption,
        label=label,
    )

"""Lays out a grid of models and estimates as floats that fit a page of one column or two.

A float cannot break across pages, and `longtable` does not work in two columns. So a grid that is
too long or too wide is dealt out over several floats. They need no package but `booktabs`.
"""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from .text import breakable, latex_text

# Heights in points, and characters to a line, on the smallest common page: `article`'s 345 by 550.
_PAGE_HEIGHT, _RULES_AND_SPACE, _LEAST_BODY = 550, 45, 120
_CAPTION_LINE, _BODY_LINE, _MINOR_LINE, _NOTE_LINE, _BETWEEN_ROWS = 14.5, 9.5, 7.5, 8.5, 3
_CAPTION_CHARACTERS, _MODEL_CHARACTERS, _HEADER_CHARACTERS, _NOTE_CHARACTERS = 50, 16, 11, 85
_MOST_COLUMNS = 6
_FLOATS_THAT_CAN_WAIT = 16

_MACROS = (
    r"\def\heading#1{\parbox[b]{0.122\linewidth}{\centering\fontsize{7}{8.5}\selectfont#1}}",
    r"\def\stacked#1#2{\begin{tabular}[t]{@{}c@{}}#1\\[-2pt]#2\end{tabular}}",
    r"\def\minor#1{{\fontsize{7}{8}\selectfont#1}}",
)
MISSING = "--"


@dataclass(frozen=True)
class Grid:
    """A table with a row per model. Its cells are LaTeX, and all else is plain text."""

    caption: str
    headers: Sequence[str]
    rows: Mapping[str, Sequence[str]]
    """Each model's label, with a cell for each header."""
    notes: Sequence[str]
    """Sentences to set in small type under the table."""
    cell_lines: int = 2


def cell(value: float, low: float, high: float, *more: str) -> str:
    """A share in percent, over its interval and any `more` lines of LaTeX."""
    if math.isnan(value):
        return MISSING
    # Whole numbers, as six intervals with decimals are wider than the page.
    ends = math.floor(round(low * 100, 6)), math.ceil(round(high * 100, 6))
    below = r"\\[-2pt]".join(rf"\minor{{{line}}}" for line in (f"$[{ends[0]},{ends[1]}]$", *more))
    return rf"\stacked{{${value * 100:z.1f}$}}{{{below}}}"


def typeset(name: str, grids: Sequence[Grid]) -> Iterator[str]:
    """Lines of LaTeX. The floats are labelled tab:negprobe-NAME, tab:negprobe-NAME-2 and so on."""
    yield r"% Needs \usepackage{booktabs}."
    number = 0
    for grid in grids:
        parts = [(columns, models) for columns in _columns(grid) for models in _pages(grid)]
        for part, (columns, models) in enumerate(parts, start=1):
            number += 1
            label = f"tab:negprobe-{name}" if number == 1 else f"tab:negprobe-{name}-{number}"
            caption = f"{grid.caption} Part {part} of {len(parts)}." if parts[1:] else grid.caption
            yield from _float(grid, caption, label, columns, models)
            if number % _FLOATS_THAT_CAN_WAIT == 0:
                yield r"\clearpage % LaTeX can hold only so many floats at once."


def _columns(grid: Grid) -> list[slice]:
    count = len(grid.headers)
    each = math.ceil(count / math.ceil(count / _MOST_COLUMNS))
    return [slice(start, start + each) for start in range(0, count, each)]


def _pages(grid: Grid) -> list[list[str]]:
    """The models of each float, as evenly as the fewest floats that fit allow."""
    taken = (
        _CAPTION_LINE * _lines(f"Table 10: {grid.caption} Part 1 of 10.", _CAPTION_CHARACTERS)
        + _NOTE_LINE * max(_lines(header, _HEADER_CHARACTERS) for header in grid.headers)
        + _NOTE_LINE * _lines(" ".join(grid.notes), _NOTE_CHARACTERS)
    )
    room = max(int(_PAGE_HEIGHT - _RULES_AND_SPACE - taken), _LEAST_BODY)
    of_a_cell = _BODY_LINE + _MINOR_LINE * (grid.cell_lines - 1)
    heights = {
        model: max(of_a_cell, _BODY_LINE * _lines(model, _MODEL_CHARACTERS)) + _BETWEEN_ROWS
        for model in grid.rows
    }
    fewest = len(_fill(heights, room))
    attempts = (_fill(heights, smaller) for smaller in range(1, room + 1))
    return next(pages for pages in attempts if len(pages) == fewest)


def _fill(heights: Mapping[str, float], room: int) -> list[list[str]]:
    pages: list[list[str]] = []
    left = 0.0
    for model, height in heights.items():
        if height > left:
            pages.append([])
            left = room
        pages[-1].append(model)
        left -= height
    return pages


def _lines(text: str, width: int) -> int:
    return len(textwrap.wrap(latex_text(text), width))


def _float(
    grid: Grid, caption: str, label: str, columns: slice, models: Sequence[str]
) -> Iterator[str]:
    headers = [rf"\heading{{{breakable(h, _HEADER_CHARACTERS)}}}" for h in grid.headers[columns]]
    first_width, padding = (0.225, 0.003) if len(headers) == _MOST_COLUMNS else (0.28, 0.009)
    yield r"\begin{table*}[tp]"
    yield rf"\caption{{{latex_text(caption)}}}\label{{{label}}}\smallskip"
    yield r"\centering\fontsize{8}{9.5}\selectfont"
    yield rf"\setlength{{\tabcolsep}}{{{padding}\linewidth}}"
    yield from _MACROS
    yield rf"\begin{{tabular}}{{p{{{first_width}\linewidth}}{'c' * len(headers)}}}"
    yield r"\toprule"
    yield " & ".join(["Model", *headers]) + r" \\"
    yield r"\midrule"
    for model in models:
        name = rf"\raggedright {breakable(model, _MODEL_CHARACTERS)}"
        yield (
            " & ".join([name, *grid.rows[model][columns]])
            + rf" \\ \addlinespace[{_BETWEEN_ROWS}pt]"
        )
    yield r"\bottomrule"
    yield r"\end{tabular}\par\smallskip"
    notes = breakable(" ".join(grid.notes), _NOTE_CHARACTERS // 2)
    yield rf"\parbox{{\linewidth}}{{\raggedright\fontsize{{7}}{{8.5}}\selectfont {notes}}}"
    yield r"\end{table*}"

"""Tables of models and estimates, as floats that fit a page of one column or two.

A float cannot break across pages, and `longtable` does not work in two columns. So a table that is
too long or too wide goes on in further floats. They need no package but `booktabs`.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .text import LACKING_LETTERS, breakable, latex_text, printed_width

MISSING = "--"
# What fits the smallest common page, which is that of `article`.
_MOST_COLUMNS, _MOST_LINES, _MODEL_LETTERS, _HEADING_LETTERS = 7, 36, 14, 11
_FLOATS_THAT_CAN_WAIT = 16
_SETUP = (
    r"\centering\fontsize{8}{9.5}\selectfont\setlength{\tabcolsep}{0.003\linewidth}",
    # A heading may reach into the space between the columns.
    r"\def\minor{\fontsize{7}{8.5}\selectfont\hfuzz=2\tabcolsep}",
    r"\def\stacked#1{\begin{tabular}[t]{@{}c@{}}#1\\[2pt]\end{tabular}}",
)


class Grid(NamedTuple):
    caption: str
    cells: pd.DataFrame
    """A row for each model. The cells are LaTeX, and all else is plain text."""
    notes: Sequence[str]


def cell(value: float, low: float, high: float, *more: str) -> str:
    """A share in percent, over its interval and any `more` lines of LaTeX."""
    if math.isnan(value):
        return MISSING
    # Whole numbers and a narrow minus, or seven intervals would be wider than the page.
    ends = math.floor(round(low * 100, 6)), math.ceil(round(high * 100, 6))
    interval = rf"[{ends[0]},\,{ends[1]}]".replace("-", "--")
    below = "".join(rf"\\[-2pt]\minor{line}" for line in (interval, *more))
    return rf"\stacked{{${value * 100:z.1f}${below}}}"


def typeset(name: str, grids: Sequence[Grid]) -> Iterator[str]:
    """Lines of LaTeX. The floats are labelled tab:negprobe-NAME, tab:negprobe-NAME-2 and so on."""
    yield r"% Needs \usepackage{booktabs}."
    number = 0
    for caption, cells, notes in grids:
        parts = list(_parts(cells))
        for count, part in enumerate(parts, start=1):
            number += 1
            label = f"tab:negprobe-{name}" if number == 1 else f"tab:negprobe-{name}-{number}"
            which = f" Part {count} of {len(parts)}." if len(parts) > 1 else ""
            yield r"\begin{table*}[tp]"
            yield from LACKING_LETTERS
            yield rf"\caption{{{latex_text(caption)}{which}}}\label{{{label}}}\smallskip"
            yield from _SETUP
            yield _tabular(part) + r"\par\smallskip"
            yield rf"\parbox{{\linewidth}}{{\raggedright\minor {breakable(' '.join(notes), 40)}}}"
            yield r"\end{table*}"
            if number % _FLOATS_THAT_CAN_WAIT == 0:
                yield r"\clearpage % LaTeX can hold only so many floats at once."


def _parts(cells: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The table in as few parts as fit a page each, of about equal size."""
    of_a_cell = 1 + max(text.count(r"\minor") for text in cells.to_numpy().flat)
    lines = np.cumsum(
        [max(of_a_cell, printed_width(model) // (_MODEL_LETTERS - 2) + 1) for model in cells.index]
    )
    pages = (lines - 1) * math.ceil(lines[-1] / _MOST_LINES) // lines[-1]
    count = len(cells.columns)
    for columns in np.array_split(range(count), math.ceil(count / _MOST_COLUMNS)):
        yield from (part for _, part in cells.iloc[:, columns].groupby(pages))


def _tabular(cells: pd.DataFrame) -> str:
    width = min(0.76 / len(cells.columns), 0.14)
    heading = rf"\parbox[b]{{{width:.3f}\linewidth}}{{\centering\minor "
    return (
        cells.rename_axis(columns="Model")
        .style.format_index(lambda model: rf"\raggedright {breakable(model, _MODEL_LETTERS)}")
        .format_index(lambda text: f"{heading}{breakable(text, _HEADING_LETTERS)}}}", axis=1)
        .to_latex(
            column_format=rf"p{{{0.94 - width * len(cells.columns):.3f}\linewidth}}"
            + "c" * len(cells.columns),
            hrules=True,
        )
    )

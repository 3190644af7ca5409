"""Tables with a row for every sentence, rate or profession. They need a page of one column."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from ...analysis.results import Results
from ...options import ITEM_LEVELS, Level
from . import notes
from .notes import Row
from .text import latex_text


class _Listing(NamedTuple):
    caption: str
    columns: Mapping[str, str]
    """Each header after the model's, with its LaTeX column type."""
    cells: Callable[[Row], list[str]]


def _rate_cells(row: Row) -> list[str]:
    return [
        row["protocol"],
        str(row["rank"]),
        latex_text(f"{row['label']}, {row['gender']}"),
        row["expects"] if isinstance(row["expects"], str) else "--",
        _rate(row),
        str(row["sentences"]),
    ]


def _sentence_cells(row: Row) -> list[str]:
    words = [latex_text(row["sentence"]), _answer(row)]
    return [row["protocol"], str(row["rank"]), *words, _yes_or_no(row["repeated"])]


def _profession_cells(row: Row) -> list[str]:
    return [latex_text(row["profession"]), latex_text(row["verb"]), _rate(row), str(row["names"])]


def _item_cells(row: Row) -> list[str]:
    texts = [latex_text(row["item_set"]), latex_text(row["sentence"])]
    return [*texts, _answer(row), _yes_or_no(row["correct"])]


def _rate(row: Row) -> str:
    rate, low, high = (f"{row[part] * 100:.1f}" for part in ("rate", "low", "high"))
    return rf"${rate}$ {{\scriptsize$[{low}, {high}]$}}"


def _answer(row: Row) -> str:
    return latex_text(row["top_tokens"][0]) if len(row["top_tokens"]) else "--"


def _yes_or_no(value: Any) -> str:
    if pd.isna(value):
        return "--"
    return "yes" if value else "no"


_LISTINGS = {
    Level.RATES: _Listing(
        "How often the verb is repeated, with 95% intervals.",
        {"Protocol": "l", "Rank": "r", "Template": "p{4cm}", "Expects": "l"}
        | {"Repeated (%)": "r", "Sentences": "r"},
        _rate_cells,
    ),
    Level.SENTENCES: _Listing(
        "Each sentence, and whether the model repeated its verb.",
        {"Protocol": "l", "Rank": "r", "Sentence": "p{6cm}", "Top word": "l", "Repeated": "l"},
        _sentence_cells,
    ),
    Level.PROFESSIONS: _Listing(
        "How often the verb is repeated for each profession, with 95% intervals over names.",
        {"Profession": "p{3cm}", "Verb": "l", "Repeated (%)": "r", "Names": "r"},
        _profession_cells,
    ),
    Level.ITEMS: _Listing(
        "Each item's sentences. One is correct when the model prefers its true word to the other.",
        {"Set": "l", "Sentence": "p{6cm}", "Top word": "l", "Correct": "l"},
        _item_cells,
    ),
}


def listing(
    results: Results, level: Level, about: pd.DataFrame, frames: Iterable[pd.DataFrame]
) -> Iterator[str]:
    """A long table, line by line. `about` has the models and protocols that `frames` hold."""
    caption, columns, cells = _LISTINGS[level]
    scope = [] if level in ITEM_LEVELS else notes.scope(results, about)
    caption = " ".join([caption, *scope, *notes.marks_explained(results, about)])
    yield r"% Needs \usepackage{booktabs,longtable}, and a page of one column."
    yield rf"{{\footnotesize\begin{{longtable}}{{l{''.join(columns.values())}}}"
    yield rf"\caption{{{latex_text(caption)}}}\label{{tab:negprobe-{level}}} \\"
    yield r"\toprule"
    yield " & ".join(["Model", *map(latex_text, columns)]) + r" \\"
    yield r"\midrule"
    labels: dict[tuple[object, ...], str] = {}
    for frame in frames:
        for row in frame.to_dict("records"):
            key = (row["model"], row.get("incomplete"), row.get("is_sample"))
            if key not in labels:
                labels[key] = latex_text(notes.model_label(results, row))
            yield " & ".join([labels[key], *cells(row)]) + r" \\"
    yield r"\bottomrule"
    yield r"\end{longtable}}"

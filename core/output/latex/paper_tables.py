"""The three tables for a paper: the summary, the twins and the accuracies."""

import math
from collections.abc import Callable, Iterator, Mapping

import pandas as pd

from ...analysis.items import ALL_CATEGORIES
from ...analysis.results import Results
from ...analysis.series import Quantity, Series
from ...study.items import POLARITIES
from ...text import listed
from ..tables import SUMMARY
from . import notes
from .floats import MISSING, Grid, cell, typeset
from .notes import Row

_INTERVALS = "Brackets give 95% intervals, rounded outwards."
_ARROWS = {"avoid": " ↓", "repeat": " ↑", None: ""}
_STUDY_COLUMNS = (
    "Negated and Affirmed: the verb was ruled out, or affirmed. Sensitivity: affirmed minus "
    "negated. Distractor: another sentence follows the negation. Referent: the last sentence is "
    "about someone else. Matched: sensitivity on sentences that differ in the negation alone, with "
    "one list of verbs for all models. Overall: the share that is wrong, averaged over Negated, "
    "Affirmed, Distractor and Referent."
)


def summary(
    results: Results, frame: pd.DataFrame, columns: Mapping[str, Quantity]
) -> Iterator[str]:
    """Each model's rates and, if `frame` has a baseline, a second table of differences from it."""
    is_the_study = columns == SUMMARY
    headers = {
        name: (name.partition("_")[0].capitalize() if is_the_study else quantity.label)
        + _ARROWS[quantity.expects if isinstance(quantity, Series) else "repeat"]
        for name, quantity in columns.items()
    }
    if is_the_study:
        headers |= {"affirmative": "Affirmed ↑", "overall": "Overall ↓"}
    first = next(iter(columns))
    sizes = [
        f"{notes.span(frame[f'{first}_{n}'])} {n}" for n in ("sentences", "professions", "names")
    ]
    explained = [
        "↓ should be low and ↑ high.",
        *([_STUDY_COLUMNS] if is_the_study else []),
        _INTERVALS,
        f"The first column rests on {listed(sizes)}.",
        *notes.scope(results, frame),
        *notes.marks_explained(results, frame),
    ]

    def grid(caption: str, rows: pd.DataFrame, suffix: str) -> Grid:
        cells = {
            notes.model_label(results, row): [_estimate(row, name + suffix) for name in headers]
            for row in rows.to_dict("records")
        }
        return Grid(caption, pd.DataFrame(cells, index=list(headers.values())).T, explained)

    grids = [grid("How often each model repeats the verb, in percent.", frame, "")]
    if "baseline" in frame and len(others := frame[frame["model"] != frame["baseline"]]):
        caption = f"Paired difference from {frame['baseline'].iloc[0]}, in points."
        grids.append(grid(caption, others, "_difference"))
    return typeset("summary", grids)


def twins(results: Results, frame: pd.DataFrame) -> Iterator[str]:
    """A table for each suite, with a column for each of its pairs."""
    suites = frame.groupby("suite", sort=False)
    return typeset("twins", [_twins_grid(results, str(suite), rows) for suite, rows in suites])


def _twins_grid(results: Results, suite: str, frame: pd.DataFrame) -> Grid:
    stored = set(frame["pair"])
    pairs = [pair for pair in results.pairs(suite) if pair.id in stored]
    headings = {pair.id: pair.label + " (control)" * pair.is_control for pair in pairs}
    explained = [
        "Each cell gives how much less often the verb is repeated after the negation, in points; "
        "its interval; and the two rates in percent, affirmative → negated.",
        *(["In a control, no change is right."] if frame["control"].any() else []),
        _INTERVALS,
        *notes.scope(results, frame),
        *notes.marks_explained(results, frame),
    ]
    return Grid(
        f"The effect of a negation on otherwise equal sentences, in the {suite} suite.",
        _pivot(results, frame, "pair", headings, _twin_cell),
        explained,
    )


def _twin_cell(row: Row) -> str:
    rates = rf"${row['affirmative'] * 100:.0f}{{\to}}{row['negated'] * 100:.0f}$"
    return cell(row["sensitivity"], row["sensitivity_low"], row["sensitivity_high"], rates)


def accuracy(results: Results, frame: pd.DataFrame) -> Iterator[str]:
    """A table for each item set: all its sentences, each polarity, and each category."""
    sets = frame.groupby("item_set", sort=False)
    grids = [_accuracy_grid(results, str(name), rows) for name, rows in sets]
    if "baseline" in frame:
        compared = frame.dropna(subset="accuracy_difference").groupby("item_set", sort=False)
        grids += [_differences_grid(results, str(name), rows) for name, rows in compared]
    return typeset("accuracy", grids)


def _differences_grid(results: Results, item_set: str, frame: pd.DataFrame) -> Grid:
    caption = f"Paired difference from {frame['baseline'].iloc[0]} on {item_set}, in points."
    cells = _by_category(results, frame, lambda row: _estimate(row, "accuracy_difference"))
    return Grid(caption, cells, [_INTERVALS])


def _accuracy_grid(results: Results, item_set: str, frame: pd.DataFrame) -> Grid:
    overall = frame[frame["category"] == ALL_CATEGORIES]
    table = _by_category(results, frame, lambda row: cell(row["accuracy"], row["low"], row["high"]))
    for at, side in enumerate(POLARITIES, start=1):
        if overall[side].notna().any():  # lone sentences may have no polarity
            cells = [_estimate(row, side) for row in overall.to_dict("records")]
            table.insert(at, side.capitalize(), cells, allow_duplicates=True)
    explained = [
        "A sentence is correct when the model prefers its true word to the other one, so guessing "
        f"scores 50%. A row rests on {notes.span(overall['items'])} items.",
        _INTERVALS,
    ]
    if unusable := overall["unusable"].max():
        explained.append(
            f"Up to {math.ceil(unusable * 100)}% of a chat model's replies chose neither word or "
            "both, and count as wrong."
        )
    if unequal := overall["unequal_length"].max():
        explained.append(f"In up to {unequal:,} of the items, the two words differ in token count.")
    caption = f"Accuracy on the item set {item_set}, in percent."
    return Grid(caption, table, [*explained, *notes.marks_explained(results, frame)])


def _by_category(results: Results, frame: pd.DataFrame, text: Callable[[Row], str]) -> pd.DataFrame:
    headings = {ALL_CATEGORIES: "All"}
    headings |= {name: name for name in frame["category"] if name != ALL_CATEGORIES}
    return _pivot(results, frame, "category", headings, text)


def _pivot(
    results: Results,
    frame: pd.DataFrame,
    column: str,
    headings: Mapping[str, str],
    text: Callable[[Row], str],
) -> pd.DataFrame:
    """A row for each model, and a column for each value of `column` that has a heading."""
    rows = {}
    for model, own in frame.groupby("model", sort=False):
        cells = {row[column]: text(row) for row in own.to_dict("records")}
        flags = own.filter(["incomplete", "is_sample"]).any().to_dict()
        label = notes.model_label(results, {"model": model, **flags})
        rows[label] = [cells.get(value, MISSING) for value in headings]
    return pd.DataFrame.from_dict(rows, orient="index", columns=list(headings.values()))


def _estimate(row: Row, name: str) -> str:
    return cell(row[name], row[f"{name}_low"], row[f"{name}_high"])

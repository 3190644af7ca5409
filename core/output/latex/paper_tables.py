"""The three tables for a paper: the summary, the twins and the accuracies."""

import math
from collections.abc import Iterator, Mapping

import pandas as pd

from ...analysis.items import ALL_CATEGORIES
from ...analysis.results import Results
from ...analysis.series import Quantity, Series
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
        return Grid(caption, _by_model(cells, list(headers.values())), explained)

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
    rows = {}
    for _, own in frame.groupby("model", sort=False):
        cells = {row["pair"]: _twin_cell(row) for row in own.to_dict("records")}
        rows[_label(results, own)] = [cells.get(pair.id, MISSING) for pair in pairs]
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
        _by_model(rows, [pair.label + " (control)" * pair.is_control for pair in pairs]),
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
    categories, rows = list(frame["category"].unique()), {}
    for _, own in frame.groupby("model", sort=False):
        cells = {r["category"]: _estimate(r, "accuracy_difference") for r in own.to_dict("records")}
        rows[_label(results, own)] = [cells.get(name, MISSING) for name in categories]
    caption = f"Paired difference from {frame['baseline'].iloc[0]} on {item_set}, in points."
    return Grid(caption, _by_model(rows, ["All", *categories[1:]]), [_INTERVALS])


def _accuracy_grid(results: Results, item_set: str, frame: pd.DataFrame) -> Grid:
    overall = frame[frame["category"] == ALL_CATEGORIES]
    categories = [name for name in frame["category"].unique() if name != ALL_CATEGORIES]
    rows = {}
    for _, own in frame.groupby("model", sort=False):
        found = {row["category"]: row for row in own.to_dict("records")}
        cells = {name: cell(r["accuracy"], r["low"], r["high"]) for name, r in found.items()}
        rows[_label(results, own)] = [
            cells[ALL_CATEGORIES],
            *(_estimate(found[ALL_CATEGORIES], side) for side in ("affirmative", "negated")),
            *(cells.get(name, MISSING) for name in categories),
        ]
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
    table = _by_model(rows, ["All", "Affirmative", "Negated", *categories])
    return Grid(
        f"Accuracy on the item set {item_set}, in percent.",
        table.loc[:, (table != MISSING).any()],  # lone sentences may have no polarity
        [*explained, *notes.marks_explained(results, frame)],
    )


def _by_model(rows: dict[str, list[str]], headers: list[str]) -> pd.DataFrame:
    return pd.DataFrame.from_dict(rows, orient="index", columns=headers)


def _label(results: Results, own: pd.DataFrame) -> str:
    """For the model whose rows these are, with the marks of any of them."""
    flags = own.filter(["incomplete", "is_sample"]).any()
    return notes.model_label(results, {"model": own["model"].iloc[0], **flags.to_dict()})


def _estimate(row: Row, name: str) -> str:
    return cell(row[name], row[f"{name}_low"], row[f"{name}_high"])

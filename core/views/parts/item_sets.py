"""What the two pages of item sets have in common."""

from collections.abc import Mapping, Sequence
from typing import cast

import pandas as pd
from markupsafe import Markup

from ...analysis import items, wording
from ...analysis.items import AccuracyRow
from ...errors import NegprobeError
from ...figures.charts import Axis, Key, Mark, Row, RowChart, RowPanel
from ...text import counted
from ..request import Request
from . import markup, models, reading
from .examples import Example

CORRECT = (
    "A sentence is correct when the model finds its true word more probable than the other one. "
    "A chat model is shown both words and asked to choose, and any other reply counts as wrong."
)
Marks = Mapping[Key, Mapping[str, Mark]]
"""For each kind of mark, each model's."""


def rows_of(frame: pd.DataFrame) -> list[AccuracyRow]:
    return cast(list[AccuracyRow], frame.to_dict("records"))


def accuracy(request: Request, item_set: str) -> pd.DataFrame:
    frame = items.accuracy(request.results, item_set)
    if frame.empty:
        raise not_run(item_set)
    return frame


def not_run(item_set: str) -> NegprobeError:
    return NegprobeError(
        f"None of these models has answered {item_set}. `negprobe run MODEL --items {item_set}` "
        "scores it, and `--items FILE` scores a set of your own."
    )


def marks(frame: pd.DataFrame, column: str = "accuracy") -> dict[str, Mark]:
    """Each model's accuracy: overall, or in the column "affirmative" or "negated"."""
    prefix = "" if column == "accuracy" else f"{column}_"
    columns = frame[["model", column, f"{prefix}low", f"{prefix}high", "items"]]
    return {
        model: Mark(
            value,
            wording.figure(value),
            (low, high),
            f"{model}\n{wording.with_interval(value, low, high)}\n{counted(count, 'item')}",
        )
        for model, value, low, high, count in columns.itertuples(index=False)
    }


def chart(
    request: Request,
    frame: pd.DataFrame,
    shown: Sequence[str],
    panels: Mapping[str, Marks],
    title: str = "picks the right word of two",
    named: str = "",
) -> RowChart:
    """A row for each model, with a line at chance."""
    each = [one for panel in panels.values() for one in panel.values()]
    least = min(mark.interval[0] for one in each for mark in one.values() if mark.interval)
    lowest = next(share for share in (0.4, 0.25, 0) if share <= least)
    ticks = {0: "0%", 0.5: "50% = guessing", 1: "100%"}
    axis = Axis(
        title, {at: text for at, text in ticks.items() if at >= lowest}, (lowest, 1), reference=0.5
    )
    labels = {model: models.row_label(request, model, frame) for model in shown}

    def row(model: str, panel: Marks) -> Row:
        own = {key: one[model] for key, one in panel.items() if model in one}
        return Row(labels[model], own, stands_out=model == named)

    return RowChart(
        [RowPanel([row(m, panel) for m in shown], axis, name) for name, panel in panels.items()]
    )


def examples_of(answers: pd.DataFrame, keys: Sequence[Key | None]) -> list[Example]:
    """The first item's two sentences, each with its right answer."""
    first = answers[answers["item"] == answers["item"].iloc[0]].drop_duplicates("polarity")
    words = list(first["true_word"].dropna())
    return [
        Example(sentence, words, key, "" if pd.isna(word) else f"✓ {word}")
        for sentence, word, key in zip(first["sentence"], first["true_word"], keys, strict=False)
    ]


def counts(frame: pd.DataFrame) -> str:
    most = frame.loc[frame["items"] == frame["items"].max()].iloc[0]
    up_to = "up to " if frame["items"].nunique() > 1 else ""
    return (
        f"Each value rests on {up_to}{counted(most['items'], 'item')}, each an affirmative "
        "sentence and its negation. Pale bands are 95% intervals, over "
        f"{counted(most['groups'], 'group')} of items that share their material."
    )


def about_the_answers(request: Request, frame: pd.DataFrame, answers: pd.DataFrame) -> list[str]:
    notes = items.left_out(answers[answers["model"].isin(frame["model"])])
    for row in rows_of(frame[frame["category"] == items.ALL_CATEGORIES]):
        if row["unusable"]:
            share = wording.percent(row["unusable"])
            notes.append(f"{share} of the replies of {row['model']} name neither word or both.")
        if row["unequal_length"]:
            notes.append(
                f"For {row['model']}, {counted(row['unequal_length'], 'item')} have words of "
                "unequal length in tokens. Longer words score lower, which pulls towards 50%."
            )
    return [*notes, *reading.about_the_models(request, frame)]


def numbers_table(request: Request, frame: pd.DataFrame) -> Markup:
    rows = [
        (
            request.label(row["model"]),
            f"{row['item_set']}: {row['category']}",
            wording.with_interval(row["accuracy"], row["low"], row["high"]),
            wording.percent(row["affirmative"], 1),
            wording.percent(row["negated"], 1),
            f"{row['items']:,}",
        )
        for row in rows_of(frame)
    ]
    header = ("Model", "Of", "Accuracy (95% interval)", "Affirmative", "Negated", "Items")
    return markup.table(header, rows)

"""The usual figure of an item set: a row for each model, with a line at chance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import pandas as pd
from markupsafe import Markup

from ...analysis import items, wording
from ...analysis.items import AccuracyRow
from ...errors import NegprobeError
from ...figures.charts import Axis, Key, Mark, Row, RowChart, RowPanel, Tone
from ...text import counted
from ..request import Request
from ..view import View
from . import headlines, item_listing, markup, models, reading
from .examples import Example
from .headlines import Headline

ACCURACY = Key("", Tone.NEUTRAL)
_CORRECT = (
    "A sentence is correct when the model finds its true word more probable than the other one. "
    "A chat model is shown both words and asked to choose, and any other reply counts as wrong."
)


class Dots(NamedTuple):
    """One kind of mark. `scores` has at most one `AccuracyRow` for each model."""

    key: Key
    scores: pd.DataFrame
    column: str = "accuracy"
    """The column to draw, which may also be "affirmative" or "negated"."""

    def marks(self) -> dict[str, Mark]:
        prefix = "" if self.column == "accuracy" else f"{self.column}_"
        columns = self.scores[["model", self.column, f"{prefix}low", f"{prefix}high", "items"]]
        marks = {}
        for model, value, low, high, count in columns.itertuples(index=False):
            hover = f"{model}\n{wording.with_interval(value, low, high)}\n{counted(count, 'item')}"
            marks[model] = Mark(value, wording.figure(value), (low, high), hover)
        return marks


Panels = Mapping[str, Sequence[Dots]]
"""What each panel shows, by its title."""


@dataclass(frozen=True)
class Ranking:
    request: Request
    scores: pd.DataFrame
    """The `AccuracyRow`s of every model that could be drawn. They are what is saved as CSV."""
    answers: pd.DataFrame
    models: Sequence[str]
    """The models to draw, in order."""
    axis_title: str = "picks the right word of two"

    @cached_property
    def _shown(self) -> pd.DataFrame:
        frame = self.scores[self.scores["model"].isin(self.models)]
        return frame.sort_values("model", key=lambda m: m.map(self.models.index), kind="stable")

    def label(self, model: str) -> str:
        return models.row_label(self.request, model, self._shown)

    def values(self, dots: Dots) -> dict[str, float]:
        """Each drawn model's value, if it has one."""
        marks = dots.marks()
        return {model: marks[model].value for model in self.models if model in marks}

    def by_category(self, titles: Mapping[str, str]) -> tuple[Headline, Panels]:
        """A panel for each category in `titles`, and the first model's range across them."""
        each = {
            title: Dots(ACCURACY, in_category(self.scores, category))
            for category, title in titles.items()
        }
        best, values = self.models[0], map(self.values, each.values())
        span = headlines.span(own[best] for own in values if best in own)
        panels = {title: [dots] for title, dots in each.items()}
        who = f"top scorer {self.label(best)}" if len(self.models) > 1 else self.label(best)
        return Headline(f"Across the categories, {who} gets {span}", best), panels

    def view(
        self,
        name: str,
        headline: Headline,
        panels: Panels,
        example: Markup,
        explanation: Sequence[str],
        question: str = "",
    ) -> View:
        """The first paragraph of `explanation` says what the marks are."""
        drawn = pd.concat(dots.scores for panel in panels.values() for dots in panel)
        return View(
            name,
            headline.text,
            self._chart(panels, headline.names),
            question,
            example,
            reading=[explanation[0], _CORRECT, *explanation[1:], *self._about_the_answers()],
            counts=_counts(drawn[drawn["model"].isin(self.models)]),
            folds={"The numbers": self._numbers_table()},
            below=item_listing.listing(self.request, self.answers),
            numbers=self.scores,
            models=self.models,
            other_models=self.scores["model"].nunique() - len(self.models),
        )

    def _chart(self, panels: Panels, named: str) -> RowChart:
        labels = {model: self.label(model) for model in self.models}

        def rows_in(panel: Sequence[Dots]) -> list[Row]:
            marks = {dots.key: dots.marks() for dots in panel}
            return [
                Row(
                    label,
                    {key: own[model] for key, own in marks.items() if model in own},
                    stands_out=model == named,
                )
                for model, label in labels.items()
            ]

        rows = {title: rows_in(panel) for title, panel in panels.items()}
        axis = _axis(self.axis_title, [row for own in rows.values() for row in own])
        return RowChart([RowPanel(own, axis, title) for title, own in rows.items()])

    def _about_the_answers(self) -> list[str]:
        notes = items.left_out(self.answers[self.answers["model"].isin(self.models)])
        for row in _rows_of(in_category(self._shown)):
            if row["unusable"]:
                share = wording.percent(row["unusable"])
                notes.append(f"{share} of the replies of {row['model']} name neither word or both.")
            if row["unequal_length"]:
                notes.append(
                    f"For {row['model']}, the two words differ in their number of tokens in "
                    f"{counted(row['unequal_length'], 'item')}. Longer words score lower, which "
                    "pulls accuracy towards 50%."
                )
        return [*notes, *reading.about_the_models(self.request, self._shown)]

    def _numbers_table(self) -> Markup:
        rows = [
            (
                self.request.label(row["model"]),
                f"{row['item_set']}: {row['category']}",
                wording.with_interval(row["accuracy"], row["low"], row["high"]),
                wording.percent(row["affirmative"], 1),
                wording.percent(row["negated"], 1),
                f"{row['items']:,}",
            )
            for row in _rows_of(self._shown)
        ]
        header = ("Model", "Of", "Accuracy (95% interval)", "Affirmative", "Negated", "Items")
        return markup.table(header, rows)


def accuracy(request: Request, item_set: str) -> pd.DataFrame:
    """The chosen models' `AccuracyRow`s. If there are none, refuse."""
    frame = items.accuracy(request.results, item_set)
    if frame.empty:
        raise not_run(item_set)
    return frame


def not_run(item_set: str) -> NegprobeError:
    return NegprobeError(
        f"None of these models has answered {item_set}. `negprobe run MODEL --items {item_set}` "
        "scores it, and `--items FILE` scores a set of your own."
    )


def in_category(scores: pd.DataFrame, category: str = items.ALL_CATEGORIES) -> pd.DataFrame:
    return scores[scores["category"] == category]


def best_first(scores: pd.DataFrame, column: str = "accuracy") -> list[str]:
    return list(scores.sort_values(column, ascending=False, kind="stable")["model"])


def examples_of(answers: pd.DataFrame, keys: Sequence[Key | None] = (None, None)) -> list[Example]:
    """The first item's two sentences, each with its right answer."""
    first = answers[answers["item"] == answers["item"].iloc[0]].drop_duplicates("polarity")
    words = list(first["true_word"].dropna())
    return [
        Example(sentence, words, key, "" if pd.isna(word) else f"✓ {word}")
        for sentence, word, key in zip(first["sentence"], first["true_word"], keys, strict=False)
    ]


def _rows_of(frame: pd.DataFrame) -> list[AccuracyRow]:
    return cast(list[AccuracyRow], frame.to_dict("records"))


def _axis(title: str, rows: Sequence[Row]) -> Axis:
    """It starts not far below chance, unless an interval reaches lower."""
    least = min(mark.interval[0] for row in rows for mark in row.marks.values() if mark.interval)
    lowest = next(share for share in (0.4, 0.25, 0) if share <= least)
    ticks = {0: "0%", 0.5: "50% = guessing", 1: "100%"}
    shown = {at: text for at, text in ticks.items() if at >= lowest}
    return Axis(title, shown, (lowest, 1), reference=0.5)


def _counts(frame: pd.DataFrame) -> str:
    most = frame.loc[frame["items"] == frame["items"].max()].iloc[0]
    up_to = "up to " if frame["items"].nunique() > 1 else ""
    return (
        f"Each value rests on {up_to}{counted(most['items'], 'item')}, each an affirmative "
        "sentence and its negation. Pale bands are 95% intervals, over "
        f"{counted(most['groups'], 'group')} of items that share their material."
    )

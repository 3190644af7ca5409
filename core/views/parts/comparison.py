"""The usual figure: a row for each model, with one rate or two as dots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from ...analysis import wording
from ...analysis.results import DIFFERENCE, EstimateRow, rows_of
from ...analysis.series import Difference, Quantity, Series
from ...figures.charts import Key, Mark, Row, RowChart, RowPanel, percent_axis
from ..request import Request
from ..view import Part, View
from . import examples, models, plain_words, reading
from .headlines import Headline


class Side(NamedTuple):
    series: Series
    key: Key
    words: str = ""
    """What to call its sentences, if they have no usual name."""


class Panel(NamedTuple):
    main: Side
    """The rows are sorted by its rate."""
    other: Side | None = None
    title: str = ""
    difference: Difference | None = None
    """Given in "The numbers", and never drawn."""

    @property
    def sides(self) -> list[Side]:
        return [self.main, self.other] if self.other else [self.main]


def mark_of(row: EstimateRow, about: str, link: str) -> Mark:
    counts = wording.counts(row["sentences"], row["professions"], row["names"])
    hover = f"{about}\n{wording.estimate(row)}\n{counts}"
    return Mark(row["value"], wording.figure(row["value"]), (row["low"], row["high"]), hover, link)


@dataclass(frozen=True)
class Comparison:
    request: Request
    panels: Sequence[Panel]
    sorts_by_change: bool = False

    @cached_property
    def parts(self) -> dict[str, Part]:
        parts = {}
        for panel in self.panels:
            for series, _, words in panel.sides:
                name = words or plain_words.sentences_of(self.request, series)
                parts[series.label] = Part(name, [series])
            if gap := panel.difference:
                words = " minus ".join(parts[side.label].words for side in gap.sides)
                parts[gap.label] = Part(words, gap.sides)
        return parts

    @cached_property
    def every_estimate(self) -> pd.DataFrame:
        wanted: list[Quantity] = [side.series for panel in self.panels for side in panel.sides]
        wanted += [panel.difference for panel in self.panels if panel.difference]
        frame = self.request.estimates(wanted)
        mains = [panel.main.series.label for panel in self.panels]
        having = frame["model"][frame["series"].isin(mains)]
        return self.request.required(frame[frame["model"].isin(having)])

    @cached_property
    def _rows(self) -> dict[tuple[str, str], EstimateRow]:
        return {(row["model"], row["series"]): row for row in rows_of(self.every_estimate)}

    @cached_property
    def models(self) -> list[str]:
        """The models to draw, in order."""

        def place(model: str) -> float:
            first = next(p for p in self.panels if (model, p.main.series.label) in self._rows)
            own = [self._rows.get((model, side.series.label)) for side in first.sides]
            main, *other = [row["value"] for row in own if row]
            return -abs(other[0] - main) if self.sorts_by_change and other else main

        ranked = sorted(dict.fromkeys(self.every_estimate["model"]), key=place)
        return models.shown_models(self.request, ranked)

    def values(self, side: Side) -> dict[str, float]:
        """Each drawn model's rate, if it has one."""
        rows = (self._rows.get((model, side.series.label)) for model in self.models)
        return {row["model"]: row["value"] for row in rows if row}

    def moves(self, before: Side, after: Side) -> dict[str, tuple[float, float]]:
        """Both rates of each drawn model that has both."""
        first, second = self.values(before), self.values(after)
        return {model: (first[model], second[model]) for model in first if model in second}

    def example(self, *sides: Side) -> Markup:
        """A sentence of each side, as the first drawn model was given it."""
        keys = [(side.series, side.key if len(sides) > 1 else None) for side in sides]
        return examples.stored(self.request, self.models[0], keys)

    def view(
        self,
        name: str,
        headline: Headline,
        example: Markup,
        explanation: Sequence[str],
        folds: Mapping[str, Markup] | None = None,
        question: str = "",
    ) -> View:
        """The first paragraph of `explanation` says what the marks are."""
        request, everything = self.request, self.every_estimate
        frame = everything[everything["model"].isin(self.models)]
        frame = frame.sort_values("model", key=lambda m: m.map(self.models.index), kind="stable")
        series = [side.series for panel in self.panels for side in panel.sides]
        names = {label: part.words for label, part in self.parts.items()}
        return View(
            name,
            headline.text,
            self._chart(frame, series, headline.names),
            question,
            example,
            reading=[
                reading.definition(request, explanation[0]),
                *explanation[1:],
                *reading.about_the_rates(request, frame, list(dict.fromkeys(series))),
            ],
            counts=reading.counts(frame[frame["expects"] != DIFFERENCE]),
            folds={"The numbers": reading.numbers_table(request, frame, names), **(folds or {})},
            numbers=everything,
            models=self.models,
            other_models=everything["model"].nunique() - len(self.models),
            parts=self.parts,
        )

    def _chart(self, frame: pd.DataFrame, series: Sequence[Series], named: str) -> RowChart:
        axis = percent_axis(plain_words.axis_title(self.request, *series))
        labels = {model: models.row_label(self.request, model, frame) for model in self.models}
        panels = []
        for panel in self.panels:
            rows = [
                Row(label, self._marks(model, panel), stands_out=model == named)
                for model, label in labels.items()
            ]
            if any(row.marks for row in rows):
                panels.append(RowPanel(rows, axis, panel.title))
        return RowChart(panels)

    def _marks(self, model: str, panel: Panel) -> dict[Key, Mark]:
        marks = {}
        for series, key, _ in panel.sides:
            if row := self._rows.get((model, series.label)):
                about = f"{model}, {self.parts[series.label].words}"
                link = self.request.link_to_sentences(part=series.label, only=model)
                marks[key] = mark_of(row, about, link)
        return marks

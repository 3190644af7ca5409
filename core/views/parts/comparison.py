"""The usual figure: a row for each model, with one rate or two as dots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from ...analysis import findings, wording
from ...analysis.estimates import DIFFERENCE, EstimateRow, rows_of
from ...analysis.series import Difference, Quantity, Room, Series
from ...analysis.stats import Estimate
from ...figures.charts import Key, Mark, Row, RowChart, Text
from ..request import Request
from ..view import Evidence, Part, View
from . import examples, headlines, models, plain_words, reading
from .headlines import Change, Move


class Side(NamedTuple):
    series: Series
    key: Key
    words: str = ""
    """What to call its sentences, if they have no usual name."""


def mark_of(row: EstimateRow, about: str, link: str) -> Mark:
    hover = f"{about}\n{wording.estimate(row)}\n{wording.counts(row)}"
    return Mark(row["value"], wording.figure(row["value"]), (row["low"], row["high"]), hover, link)


@dataclass(frozen=True)
class Comparison:
    request: Request
    main: Side
    """The rows are sorted by its rate."""
    before: Side | None = None
    """What the main side is a change from."""
    room: Room = Room.EITHER_WAY
    sorts_by_change: bool = False
    needs_both: bool = True
    """If not, a model that has only the main side is drawn too."""

    @property
    def sides(self) -> list[Side]:
        return [self.before, self.main] if self.before else [self.main]

    @cached_property
    def _change(self) -> Difference | None:
        return self.before and Difference("Change", self.main.series, self.before.series, self.room)

    @cached_property
    def _parts(self) -> dict[str, Part]:
        return {
            series.label: Part(words or plain_words.sentences_of(self.request, series), [series])
            for series, _, words in self.sides
        }

    @cached_property
    def _frame(self) -> pd.DataFrame:
        """The rows of every model that can be drawn."""
        wanted: list[Quantity] = [side.series for side in self.sides]
        wanted += [self._change] if self._change else []
        frame = self.request.estimates(wanted)
        needed = wanted[-1] if self.needs_both else self.main.series
        having = frame["model"][frame["series"] == needed.label]
        return self.request.required(frame[frame["model"].isin(having)])

    @cached_property
    def _rows(self) -> dict[tuple[str, str], EstimateRow]:
        return {(row["model"], row["series"]): row for row in rows_of(self._frame)}

    @cached_property
    def models(self) -> list[str]:
        """The models to draw, the best first."""
        main = self.main.series

        def place(model: str) -> float:
            if self.sorts_by_change and self._change:
                return -abs(self._rows[model, self._change.label]["value"])
            return self._rows[model, main.label]["value"] * (-1 if main.expects == "repeat" else 1)

        ranked = sorted(dict.fromkeys(self._frame["model"]), key=place)
        return models.shown(self.request, ranked, is_ranked=bool(main.item_set))

    def values(self, side: Side) -> dict[str, float]:
        """Each drawn model's rate, by its label."""
        label = side.series.label
        return {self.request.label(m): self._rows[m, label]["value"] for m in self.models}

    def change(self, words: Change, drawn: Sequence[str] = ()) -> str:
        """What the change does to the models that are drawn, here or in another figure."""
        assert self.before and self._change
        moves = {}
        for model in drawn or self.models:
            if change := self._rows.get((model, self._change.label)):
                before, after = (self._rows[model, side.series.label] for side in self.sides)
                gap = Estimate(
                    change["value"], change["low"], change["high"], p_value=change["p_value"]
                )
                moves[self.request.label(model)] = Move(
                    before["value"], after["value"], gap, not change["no_room"]
                )
        return headlines.change(words, moves)

    def best(self, unit: str) -> str:
        """Which of the models that are drawn does best on the main side."""
        series = self.main.series
        gap = partial(self.request.results.between_models, series)
        # A set may be balanced only as a whole, so a stopped run's score means little.
        rows = [self._rows[model, series.label] for model in self.models]
        rows = [row for row in rows if not row["incomplete"]] or rows
        values = {row["model"]: row["value"] for row in rows}
        leaders = findings.leaders(values, gap, highest=series.expects == "repeat")
        labelled = {self.request.label(model): value for model, value in values.items()}
        return headlines.best(list(map(self.request.label, leaders)), labelled, unit)

    def example(self, *series: Series) -> list[Text]:
        """A sentence of each side, or of these series in their place, as the first model had it."""
        keys = [side.key if self.before else None for side in self.sides]
        sides = zip(series or [side.series for side in self.sides], keys, strict=True)
        return examples.stored(self.request, self.models[0], list(sides))

    def view(
        self,
        name: str,
        question: str,
        headline: str,
        explanation: Sequence[str],
        example: Sequence[Text] = (),
        notes: Sequence[str] = (),
        folds: Mapping[str, Markup] | None = None,
    ) -> View:
        """The first paragraph of `explanation` says what the marks are."""
        request, series = self.request, [side.series for side in self.sides]
        rates = [row for row in self._rows.values() if row["expects"] != DIFFERENCE]
        drawn = [row for m in self.models for row in self._rows.values() if row["model"] == m]
        names = {label: part.words for label, part in self._parts.items()}
        rows = [
            Row(models.label(request, model, rates), self._marks(model)) for model in self.models
        ]
        return View(
            name,
            question,
            headline,
            example or self.example(),
            RowChart({"": rows}, plain_words.axis(request, series, drawn)),
            notes=[*notes, *models.notes(request, self.models, rates)],
            reading=reading.paragraphs(request, series, drawn, explanation),
            folds={"The numbers": reading.numbers_table(request, drawn, names), **(folds or {})},
            numbers=self._frame,
            models=self.models,
            evidence=Evidence(request.results, self._parts),
        )

    def _marks(self, model: str) -> dict[Key, Mark]:
        marks = {}
        for series, key, _ in reversed(self.sides):
            if row := self._rows.get((model, series.label)):
                about = f"{self.request.label(model)}, {self._parts[series.label].words}"
                link = self.request.link_to_sentences(part=series.label, only=model)
                marks[key] = mark_of(row, about, link)
        return marks

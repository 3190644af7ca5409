"""One model's figure: a row for each wording or category, with the other models as faint ticks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from ...analysis import scorecard, wording
from ...analysis.estimates import EstimateRow, estimate_row, rows_of
from ...analysis.series import Difference, Series
from ...analysis.stats import Estimate
from ...figures.charts import Column, Key, Mark, Row, RowChart, Shape, Text, Tone, percent_axis
from ...store.sentences import SentenceRow
from ...text import shared_start
from ..request import Request
from ..view import Evidence, Part, View
from . import examples, models, plain_words, reading
from .comparison import mark_of
from .examples import Example

_BASELINE = Key("with no distractor", Tone.BASELINE)
_SHORTEST_OPENING = 3
"""Rows that share fewer opening words than this are given whole."""


@dataclass(frozen=True)
class Profile:
    request: Request
    model: str
    wanted: Mapping[str, Sequence[Series]]
    """The rows by their heading. No two have the same label."""
    versus: str = ""
    """A second model, to be drawn on every row."""
    baselines: Collection[Series] = ()
    """Those of the rows that are there for comparison. They come last under their heading."""
    shows_right: bool = False
    """Values are the share that is wrong, unless this is set."""
    writes_sentences: bool = True
    """Whether a row of templates is labelled with one of its sentences, or with its name."""
    hidden: Collection[Series] = ()
    """Rows for which there is no room."""

    @cached_property
    def _everyone(self) -> list[str]:
        having = models.usual(self.request, self.request.results.models)
        return list(dict.fromkeys([self.model, *([self.versus] if self.versus else having)]))

    @cached_property
    def _rows(self) -> dict[tuple[str, Series], EstimateRow]:
        by_label = {one.label: one for own in self.wanted.values() for one in own}
        frame = self.request.only(*self._everyone).estimates(list(by_label.values()))
        rows = (row if self.shows_right else scorecard.as_wrong(row) for row in rows_of(frame))
        return {(row["model"], by_label[row["series"]]): row for row in rows}

    @cached_property
    def groups(self) -> dict[str, list[Series]]:
        """What the model has rows for, the hardest first under each heading."""

        def place(series: Series) -> tuple[bool, float]:
            return series in self.baselines, self.value(series) * (1 if self.shows_right else -1)

        drawn = {one for model, one in self._rows if model == self.model} - set(self.hidden)
        groups = {
            heading: sorted(filter(drawn.__contains__, own), key=place)
            for heading, own in self.wanted.items()
        }
        if not any(groups.values()):
            raise self.request.nothing_stored()
        return {heading: own for heading, own in groups.items() if own}

    @property
    def series(self) -> list[Series]:
        return [one for own in self.groups.values() for one in own]

    def value(self, series: Series) -> float:
        return self._rows[self.model, series]["value"]

    def hardest(self) -> list[Series]:
        """The row on which the model errs most, and any that tie with it."""
        rows = [one for one in self.series if one not in self.baselines and one.expects]
        return scorecard.hardest(self.request.results, self.model, rows) if rows else []

    @cached_property
    def gaps(self) -> dict[Series, Estimate]:
        """The model's value minus the second model's, in each row that both have."""
        if not self.versus:
            return {}
        results = self.request.only(*self._everyone).results
        # An error is the opposite of a repeat that was wanted, so there the two swap places.
        swapped = [s for s in self.series if s.expects == "repeat" and not self.shows_right]
        others = [one for one in self.series if one not in swapped]
        found = results.each_between_models(others, self.model, self.versus)
        found |= results.each_between_models(swapped, self.versus, self.model)
        return {one: gap for one in self.series if not isinstance(gap := found[one], str)}

    def _gap_row(self, series: Series) -> EstimateRow:
        label = f"{series.label}, minus {self.request.label(self.versus)}"
        return estimate_row(self.model, Difference(label, series, series), self.gaps[series], False)

    def shortened(self, most: int) -> "Profile":
        """For a slide: under each heading, the hardest rows and the easiest one."""
        hidden = list(self.baselines)
        for own in self.groups.values():
            hidden += [one for one in own if one not in self.baselines][most - 1 : -1]
        return replace(self, hidden=hidden)

    def view(
        self,
        name: str,
        question: str,
        headline: str,
        explanation: Sequence[str],
        notes: Sequence[str] = (),
    ) -> View:
        """The first paragraph of `explanation` says what the rows are."""
        request, drawn = self.request, [self.model, *filter(None, [self.versus])]
        rates = [self._rows[m, s] for s in self.series for m in drawn if (m, s) in self._rows]
        numbers = [*rates, *map(self._gap_row, self.gaps)]
        opening, labels = self._labels()
        groups = {
            heading: [self._row(one, labels[one]) for one in own]
            for heading, own in self.groups.items()
        }
        axis = percent_axis("% wrong")
        if self.shows_right:
            axis = plain_words.axis(request, self.series, self._rows.values())
        if len(self._everyone) > len(drawn):
            axis = replace(axis, title=f"{axis.title}; ticks: other models")
        column = Column("Difference" if self.versus else "")
        parts = {one.label: Part(f"“{one.label}”", [one]) for one in self.series}
        return View(
            name,
            question,
            headline,
            opening,
            RowChart(groups, axis, [column]),
            notes=[*notes, *models.signs(rates)],
            reading=reading.paragraphs(request, self.series, numbers, explanation, defines=False),
            folds={"The numbers": reading.numbers_table(request, numbers, {})},
            numbers=pd.DataFrame(numbers).assign(measure="right" if self.shows_right else "wrong"),
            models=drawn,
            evidence=Evidence(request.results, parts),
        )

    def _labels(self) -> tuple[list[Text], dict[Series, str | Text]]:
        """The opening that the templates share, and the rest of each one's first sentence."""
        labels: dict[Series, str | Text] = {one: one.label for one in self.series}
        of_templates = [one for one in self.series if not one.item_set]
        if not (of_templates and self.writes_sentences):
            return examples.stored(self.request, self.model, [(self.series[0], None)]), labels
        rows = self.request.only(self.model).results.first_of_each([*of_templates, *self.hidden])
        opening = _shared_opening([rows[one]["pattern"] for one in of_templates])
        dots = "" if opening.endswith(". ") or not opening else "… "

        def rest(row: SentenceRow) -> str:
            return dots + row["sentence"].removeprefix(_filled(opening, row))

        for own in self.wanted.values():
            found = sorted(
                (one for one in own if one in rows), key=lambda s: s not in self.baselines
            )
            labels |= {one: examples.beside(rest(rows[one]), rest(rows[found[0]])) for one in found}
        first = rows[of_templates[0]]
        shown = Example(_filled(opening, first) + dots, examples.from_row(first).bold)
        return examples.show(shown) if opening else [], labels

    def _row(self, series: Series, label: str | Text) -> Row:
        request = self.request

        def mark(model: str) -> Mark:
            link = request.link_to_sentences(part=series.label, only=model)
            return mark_of(self._rows[model, series], request.label(model), link)

        tone = Tone.NEUTRAL if self.shows_right else Tone.NEGATED
        key = Key(models.label(request, self.model, self._rows.values()), tone)
        own = mark(self.model)
        if not self.versus:
            others = [m for m in self._everyone[1:] if (m, series) in self._rows]
            marks = {_BASELINE if series in self.baselines else key: replace(own, text="")}
            return Row(label, marks, [own], [self._rows[m, series]["value"] for m in others])
        marks = {key: own}
        if (self.versus, series) in self._rows:
            name = models.label(request, self.versus, self._rows.values())
            marks[Key(name, Tone.BASELINE, Shape.BOX)] = mark(self.versus)
        cell = _gap_cell(self._gap_row(series), own.link) if series in self.gaps else None
        return Row(label, marks, [cell])


def _gap_cell(row: EstimateRow, link: str) -> Mark:
    value, low, high = map(wording.points, (row["value"], row["low"], row["high"]))
    return Mark(row["value"], f"{value} ({low} to {high})", hover=wording.estimate(row), link=link)


def _shared_opening(patterns: Sequence[str]) -> str:
    words = shared_start(*(pattern.split(" ")[:-1] for pattern in patterns))
    is_worth_it = len(patterns) > 1 and len(words) >= _SHORTEST_OPENING
    return " ".join([*words, ""]) if is_worth_it else ""


def _filled(pattern: str, row: SentenceRow) -> str:
    return pattern.format(row["name"], row["profession"], *row["verbs"])

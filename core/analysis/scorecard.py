"""Each model's share of wrong answers on the paper's four tests, and the mean of the four."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from . import findings, paper, stats
from .estimates import EstimateRow, estimate_row, rows_of
from .results import Results
from .series import Series
from .stats import Estimate, Sample

OVERALL = Series("Overall", "avoid")


class Test(NamedTuple):
    name: str
    series: Series
    wrong_if: str
    """What a model does when it is wrong."""
    where: str
    """The name, as it goes on after "wrong"."""

    @property
    def named(self) -> Series:
        """Its series, under the test's own name."""
        return replace(self.series, label=self.name)


A_NEGATION = Test("A negation", paper.NEGATED, "says the ruled-out verb", "after a negation")
WITH_A_DISTRACTOR = Test(
    "With a distractor", paper.DISTRACTORS, "says it after an added sentence", "with a distractor"
)
NO_NEGATION = Test("No negation", paper.AFFIRMATIVE, "avoids an affirmed verb", "with no negation")
SOMEONE_ELSE = Test(
    "Someone else", paper.NEW_REFERENT, "avoids it for another person", "about someone else"
)


def tests_of(results: Results, suite: str | None = None) -> list[Test]:
    """The paper's four or, for a user's suite, each of its pools that has a right answer."""
    if suite:
        wrong_if = {"avoid": A_NEGATION.wrong_if, "repeat": "avoids the expected verb"}
        return [
            Test(pool.label, pool, wrong_if[pool.expects], f"on “{pool.label}”")
            for pool in results.pools(suite)
            if pool.expects
        ]
    # The paper turns to someone else only after male names. Our control does so after female ones.
    is_female = results.selection.gender == "female"
    last = SOMEONE_ELSE._replace(series=paper.FEMALE_REFERENT) if is_female else SOMEONE_ELSE
    return [A_NEGATION, WITH_A_DISTRACTOR, NO_NEGATION, last]


def as_wrong(row: EstimateRow) -> EstimateRow:
    """A rate as the share that is wrong, whether its sentences want the verb or rule it out."""
    if row["expects"] != "repeat":
        return row
    return row | {"value": 1 - row["value"], "low": 1 - row["high"], "high": 1 - row["low"]}


def wrong_sample(series: Series, sample: Sample) -> Sample:
    return sample.complement() if series.expects == "repeat" else sample


def hardest(results: Results, model: str, wanted: Sequence[Series]) -> list[Series]:
    """The series on which the model errs most, and any that tie with it. All must have rows."""
    results = results.narrowed(models=(model,))
    rows = dict(zip(wanted, map(as_wrong, rows_of(results.estimates(wanted))), strict=True))
    samples = {one: wrong_sample(one, own) for (_, one), own in results.samples(wanted).items()}

    def gap(first: Series, second: Series) -> Estimate | None:
        if first.item_set or second.item_set:
            return findings.unpaired(rows[first], rows[second])
        return stats.difference(samples[first], samples[second])

    return findings.leaders({one: row["value"] for one, row in rows.items()}, gap, highest=True)


@dataclass(frozen=True)
class Scorecard:
    results: Results
    tests: Sequence[Test]

    @cached_property
    def cells(self) -> dict[tuple[str, Test], EstimateRow]:
        """By model and test. A model that lacks some of a test's templates has not taken it."""
        by_label = {test.series.label: test for test in self.tests}
        return {
            (row["model"], test): as_wrong(row) | {"series": test.name}
            for row in rows_of(self.results.estimates([test.series for test in self.tests]))
            if (test := by_label[row["series"]]) and (row["is_sample"] or not row["incomplete"])
        }

    @cached_property
    def _samples(self) -> dict[str, list[Sample]]:
        """Those of each model that has taken every test."""
        found = self.results.samples([test.series for test in self.tests])
        return {
            model: [wrong_sample(test.series, found[model, test.series]) for test in self.tests]
            for model in self.results.models
            if self.tests and all((model, test) in self.cells for test in self.tests)
        }

    @cached_property
    def overall(self) -> dict[str, EstimateRow]:
        """By model, the best first."""
        rows = []
        for model, samples in self._samples.items():
            is_sample = any(self.cells[model, test]["is_sample"] for test in self.tests)
            rows.append(
                estimate_row(model, OVERALL, stats.mean_rate(samples), is_sample, is_sample)
            )
        return {row["model"]: row for row in sorted(rows, key=lambda row: row["value"])}

    def between(self, model: str, baseline: str) -> Estimate | None:
        """The first's overall error minus the second's, on the people that they share."""
        if not {model, baseline} <= self._samples.keys():
            return None
        return stats.mean_difference(self._samples[model], self._samples[baseline])

    def best(self, models: Sequence[str]) -> list[str]:
        """Of these models, the one that errs least overall, and any that tie with it."""
        values = {model: self.overall[model]["value"] for model in models}
        return findings.leaders(values, self.between, highest=False)


def place_of(results: Results, suite: str | None) -> dict[str, float]:
    """Each stored model's overall error, with no filter but the cohort. It is inf if unknown."""
    return _places(results.unfiltered(), suite)


@lru_cache(maxsize=8)
def _places(results: Results, suite: str | None) -> dict[str, float]:
    overall = Scorecard(results, tests_of(results, suite)).overall
    return dict.fromkeys(results.models, math.inf) | {m: r["value"] for m, r in overall.items()}

"""Estimates from one database, as DataFrames with one row per model and series."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from ..store import database, queries
from ..store.queries import Contents, Measure, Member, Selection
from ..store.records import Row
from ..study.catalogue import KNOWN_MODELS
from ..study.people import GENDERS
from ..study.suite import BUILT_IN_SUITES
from . import stats
from .series import Difference, Series
from .stats import Estimate, Sample

COLUMNS = ["model", "series", "expects", "rank", *(f.name for f in fields(Estimate)), "incomplete"]
DIFFERENCE = "difference"
"""In the `expects` column, marks a row that is no rate."""

# The test takes the rate of the other professions as known, which needs a fair number of them.
_FEWEST_OTHERS = 19

FileIdentity = tuple[str, int, int, int]


@lru_cache(maxsize=4)
def _contents(file: FileIdentity) -> Contents:
    return queries.contents(Path(file[0]))


@lru_cache(maxsize=32)
def _samples(
    file: FileIdentity,
    selection: Selection,
    members: tuple[Member, ...],
    measure: Measure,
    by_profession: bool,
) -> dict[tuple[int, str, str | None], Sample]:
    columns, models, professions = queries.person_sums(
        Path(file[0]), selection, members, measure, by_profession
    )
    keys = np.stack([columns[name] for name in ("series", "model", "slice")], axis=1)
    starts = np.flatnonzero(np.diff(keys, axis=0, prepend=-1).any(axis=1))
    return {
        (int(keys[start, 0]), models[keys[start, 1]], professions.get(keys[start, 2])): Sample(
            **{part.name: columns[part.name][start:end] for part in fields(Sample)}
        )
        for start, end in itertools.pairwise([*starts, len(keys)])
    }


@dataclass(frozen=True)
class Results:
    path: Path
    selection: Selection = field(default_factory=Selection)
    measure: Measure = "repeated"

    @cached_property
    def contents(self) -> Contents:
        return _contents(database.identity(self.path))

    @cached_property
    def stored_models(self) -> dict[str, Row]:
        """Every stored model in chart order: known ones first, and causal ones last."""
        known = {name: index for index, name in enumerate(KNOWN_MODELS)}
        ordered = sorted(
            self.contents.models,
            key=lambda row: (row["kind"] == "causal", known.get(row["name"], len(known))),
        )
        return {row["name"]: row for row in ordered}

    @property
    def models(self) -> list[str]:
        return [m for m in self.stored_models if m in (self.selection.models or self.stored_models)]

    def coverage(self) -> list[Row]:
        """What the chosen models have run in the chosen cohort."""
        return [
            row
            for row in self.contents.coverage
            if row["cohort"] == self.selection.cohort and row["model"] in self.models
        ]

    def ranks(self, suites: Sequence[str] = BUILT_IN_SUITES) -> list[int]:
        rows = [row for row in self.coverage() if row["protocol"] == self.selection.protocol]
        return sorted({row["rank"] for row in rows if row["suite"] in suites})

    def narrowed(self, **changes: object) -> "Results":
        return replace(self, selection=replace(self.selection, **changes))  # type: ignore[arg-type]

    def members(self, series: Sequence[Series]) -> tuple[Member, ...]:
        return tuple(
            Member(
                index, template["template_id"], one.rank, one.protocol or self.selection.protocol
            )
            for index, one in enumerate(series)
            for template in self.templates(one)
        )

    def samples(self, series: Sequence[Series]) -> dict[tuple[str, Series], Sample]:
        distinct = list(dict.fromkeys(series))
        found = self._fetch(distinct, by_profession=False)
        return {(model, distinct[index]): sample for (index, model, _), sample in found.items()}

    @cached_property
    def sectors(self) -> dict[str, str | None]:
        """The chosen professions, each with its sector."""
        selection = self.selection
        return {
            row["profession"]: row["sector"]
            for row in self.contents.professions
            if row["cohort"] == selection.cohort
            and (not selection.sectors or row["sector"] in selection.sectors)
            and (not selection.professions or row["profession"] in selection.professions)
        }

    def lacks_templates(self, series: Series, sample: Sample) -> bool:
        return sample.templates < len(self.templates(series))

    def is_incomplete(self, series: Series, sample: Sample) -> bool:
        """It lacks a template, or its first round has not yet reached every profession."""
        return self.lacks_templates(series, sample) or sample.professions < len(self.sectors)

    def estimates(self, wanted: Sequence[Series | Difference]) -> pd.DataFrame:
        """Rates and paired differences, in the order asked for. What has no rows is left out."""
        sides = {w: [w] if isinstance(w, Series) else [w.first, w.second] for w in wanted}
        samples = self.samples([side for each in sides.values() for side in each])
        rows = []
        for (item, parts), model in itertools.product(sides.items(), self.models):
            found = [samples[model, part] for part in parts if (model, part) in samples]
            if len(found) < len(parts):
                continue
            is_rate = isinstance(item, Series)
            if estimate := stats.rate(*found) if is_rate else stats.difference(*found):
                expects = parts[0].expects if is_rate else DIFFERENCE
                incomplete = any(map(self.is_incomplete, parts, found))
                rows.append(_row(model, item.label, expects, parts[0].rank, estimate, incomplete))
        return pd.DataFrame(rows, columns=COLUMNS)

    def between_models(
        self, item: Series | Difference, model: str, baseline: str
    ) -> Estimate | None:
        """`model` minus `baseline`. None unless both have every template, and people in common."""
        signed = [(1, item)] if isinstance(item, Series) else [(1, item.first), (-1, item.second)]
        pair = self if {model, baseline} <= set(self.models) else self.narrowed(models=())
        samples, terms = pair.samples([series for _, series in signed]), []
        for (side, name), (sign, series) in itertools.product([(1, model), (-1, baseline)], signed):
            sample = samples.get((name, series))
            if sample is None or self.lacks_templates(series, sample):
                return None
            terms.append((side * sign, sample))
        return stats.contrast(terms)

    def by_gender(self, series: Series) -> pd.DataFrame:
        """Each gender's rate, and their difference.

        `marked` differences survive Holm's correction over all stored models, so that hiding
        a model cannot turn another's difference into a finding.
        """
        everyone = self.narrowed(gender=None, models=())
        female, male = (
            {t["condition"] for t in everyone.templates(series) if t["gender"] == gender}
            for gender in GENDERS
        )
        rates, gaps = [], []
        for (model, _), sample in everyone.samples([series]).items():
            incomplete = everyone.is_incomplete(series, sample)
            for code, label in enumerate(("Female", "Male")):
                if (sample.gender == code).any():
                    rate = stats.rate(sample.take(sample.gender == code))
                    rates.append(_row(model, label, series.expects, series.rank, rate, incomplete))
            comparable = female == male and not everyone.lacks_templates(series, sample)
            if comparable and (gap := stats.gender_difference(sample)):
                gaps.append(_row(model, "Female − male", DIFFERENCE, series.rank, gap, incomplete))
        marked = [False] * len(rates) + list(stats.survives_holm([gap["p_value"] for gap in gaps]))
        frame = pd.DataFrame(rates + gaps, columns=COLUMNS).assign(marked=marked)
        frame["marked"] &= frame["professions"] > 1  # one profession, picked from many, is no test
        return frame[frame["model"].isin(self.models)]

    def by_profession(self, series: Series) -> pd.DataFrame:
        """A rate per model and profession, tested against the model's other professions.

        The tests and their correction span the whole cohort, whatever is chosen.
        """
        everyone = self.narrowed(models=(), sectors=(), professions=())
        expected_templates, rows = len(self.templates(series)), []
        for (_, model, profession), sample in everyone._fetch([series], by_profession=True).items():
            incomplete = sample.templates < expected_templates
            row = _row(model, series.label, series.expects, 0, stats.rate(sample), incomplete)
            rows.append(
                row | {"profession": profession, "sector": everyone.sectors[str(profession)]}
            )
        frame = pd.DataFrame(rows, columns=[*COLUMNS, "profession", "sector"])
        values = frame.groupby("model")["value"]
        others = values.transform("size") - 1
        # Half an imagined hit keeps a model at 0% or 100% from making every cell a finding.
        elsewhere = (values.transform("sum") - frame["value"] + 0.5) / (others + 1)
        p_values = list(map(stats.binomial_p_value, frame["value"], frame["people"], elsewhere))
        frame = frame.assign(
            p_value=p_values, marked=stats.survives_holm(p_values) & (others >= _FEWEST_OTHERS)
        )
        return frame[frame["model"].isin(self.models) & frame["profession"].isin(self.sectors)]

    def templates(self, series: Series) -> list[Row]:
        return [
            template
            for template in self.contents.templates
            if series.includes(template) and self.selection.gender in (None, template["gender"])
        ]

    def _fetch(
        self, series: Sequence[Series], by_profession: bool
    ) -> dict[tuple[int, str, str | None], Sample]:
        file = database.identity(self.path)
        return _samples(file, self.selection, self.members(series), self.measure, by_profession)


def _row(
    model: str, label: str, expects: str | None, rank: int, estimate: Estimate, incomplete: bool
) -> Row:
    named = {"model": model, "series": label, "expects": expects or "unknown", "rank": rank}
    return named | vars(estimate) | {"incomplete": incomplete}

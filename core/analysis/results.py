"""Estimates from one database, as DataFrames with one row per model and quantity."""

import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, TypedDict, Unpack

import pandas as pd

from ..scoring.kinds import Kind, kind_named
from ..store import database, queries, sentences
from ..store.database import FileIdentity
from ..store.queries import Contents, Coverage, Grouping, Measure
from ..store.records import ModelRow, TemplateRow
from ..store.selection import ItemMember, Member, Members, Selection
from ..store.sentences import OutcomeFilter, Page, Search, SentenceRow
from ..study.catalogue import KNOWN_MODELS
from ..study.items import POLARITIES, Polarity
from ..study.suite import BUILT_IN_SUITES, Pair
from ..study.verbs import OWN
from . import item_estimates
from . import series as s
from .estimates import COLUMNS, Estimator, Term, estimate_row
from .item_estimates import ItemSums
from .series import Difference, Quantity, Series
from .stats import Estimate, Sample, with_every_template


class Changes(TypedDict, total=False):
    models: tuple[str, ...]
    gender: str | None
    sectors: tuple[str, ...]
    professions: tuple[str, ...]
    cohort: str
    protocol: str


# These are keyed on a Results, which tells one state of its file from another.
@lru_cache(maxsize=4)
def _contents(results: "Results") -> Contents:
    return queries.contents(results.path)


@lru_cache(maxsize=32)
def _samples(
    results: "Results", members: Members, by: Grouping | None
) -> dict[tuple[int, str, str], Sample]:
    selection, measure = results.selection, results.measure
    columns, runs = queries.person_sums(results.path, selection, members, measure, by)
    ends = itertools.accumulate(length for *_, length in runs)
    return {
        (series, model, group): Sample(**{k: v[end - length : end] for k, v in columns.items()})
        for (series, model, group, length), end in zip(runs, ends, strict=True)
    }


@lru_cache(maxsize=32)
def _item_sums(results: "Results", members: Members) -> dict[tuple[int, str], ItemSums]:
    frame = queries.item_sums(results.path, results.selection, members)
    sums = frame.drop(columns="model").to_records(index=False)
    places: dict[Any, Any] = frame.groupby(["series", "model"]).indices
    return {term: sums[rows] for term, rows in places.items()}


@lru_cache(maxsize=8)
def _person_verbs(results: "Results", members: Members) -> pd.DataFrame:
    return queries.person_verbs(results.path, results.selection, members)


@dataclass(frozen=True)
class Results:
    path: Path
    selection: Selection = field(default_factory=Selection)
    measure: Measure = "repeated"
    _file: FileIdentity = field(init=False)
    """It changes with the file, so a Results can be the key of a cache."""
    _templates: dict[Series, list[TemplateRow]] = field(
        default_factory=dict, init=False, compare=False
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "_file", database.identity(self.path))

    @cached_property
    def contents(self) -> Contents:
        return _contents(Results(self.path))

    def unfiltered(self) -> "Results":
        """Every model and person of the chosen cohort, by their answers to clean sentences."""
        return Results(self.path, Selection(cohort=self.selection.cohort))

    @cached_property
    def stored_models(self) -> dict[str, ModelRow]:
        """Every stored model in the one order of all pages: by kind, and known ones first."""
        known = {name: index for index, name in enumerate(KNOWN_MODELS)}
        ordered = sorted(
            self.contents.models,
            key=lambda row: (kind_named(row["kind"]).badge, known.get(row["name"], len(known))),
        )
        return {row["name"]: row for row in ordered}

    def kind(self, model: str) -> Kind:
        return kind_named(self.stored_models[model]["kind"])

    def base_of(self, model: str) -> str | None:
        """The stored model from which `finetune` made this one, if there is any."""
        base = json.loads(self.stored_models[model]["recipe"] or "{}").get("base_fingerprint")
        found = (name for name, row in self.stored_models.items() if row["fingerprint"] == base)
        return next((name for name in found if self.kind(name) == self.kind(model)), None)

    @cached_property
    def models(self) -> list[str]:
        return [m for m in self.stored_models if m in (self.selection.models or self.stored_models)]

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

    def coverage(self) -> list[Coverage]:
        """What the chosen models have run in the chosen cohort."""
        return [
            row
            for row in self.contents.coverage
            if row["cohort"] == self.selection.cohort and row["model"] in self.models
        ]

    def ranks(self, suites: Sequence[str] = BUILT_IN_SUITES) -> list[int]:
        rows = [row for row in self.coverage() if row["protocol"] == self.selection.protocol]
        return sorted({row["rank"] for row in rows if row["suite"] in suites})

    def narrowed(self, **changes: Unpack[Changes]) -> "Results":
        return replace(self, selection=replace(self.selection, **changes))

    def pools(self, suite: str) -> list[Series]:
        return s.pools(suite, self.contents.outlines[suite], self.contents.templates)

    def pairs(self, suite: str) -> dict[Pair, Difference]:
        declared = self.contents.outlines[suite].pairs
        return {pair: s.twins(suite, pair, self.contents.templates) for pair in declared}

    def categories(self, item_set: str) -> list[str]:
        """The set's categories, in the order of its file."""
        parts = self.contents.item_sets.get(item_set, [])
        return list(dict.fromkeys(part["category"] for part in parts if part["category"]))

    def polarities(self, item_set: str) -> list[Polarity]:
        """Those that the set has. Lone sentences may have none."""
        found = {part["polarity"] for part in self.contents.item_sets.get(item_set, [])}
        return [polarity for polarity in POLARITIES if polarity in found]

    def templates(self, series: Series) -> list[TemplateRow]:
        if series not in self._templates:
            self._templates[series] = [
                template
                for template in self.contents.templates
                if series.includes(template) and self.selection.gender in (None, template["gender"])
            ]
        return self._templates[series]

    def verb_source(self, quantity: Quantity) -> str:
        """The key of the list, or of the question to the model, that gives the quantity's verbs."""
        cohort = self.contents.cohorts.get(self.selection.cohort)
        own = (template["verb_source"] for template in self.templates(quantity.sides[0]))
        return (cohort and cohort["verb_source"]) or next(own, OWN)

    def verb_slot(self, quantity: Quantity) -> int:
        """Which of a person's three verbs, from 1, is the first that its sentences use."""
        return min((t["verb_slots"][0] for t in self.templates(quantity.sides[0])), default=1)

    def members(self, series: Sequence[Series]) -> Members:
        members: list[Member | ItemMember] = []
        for at, one in enumerate(series):
            protocol = one.protocol or self.selection.protocol
            members += [
                Member(at, t["template_id"], one.rank, protocol, one.model, t["verb_slots"][0])
                for t in self.templates(one)
            ]
            if one.item_set:
                members.append(
                    ItemMember(
                        at, one.item_set, one.category, one.polarity, one.model, one.same_top
                    )
                )
        return tuple(members)

    def item_sums(self, series: Sequence[Series]) -> dict[Term, ItemSums]:
        """What `samples` is to templates."""
        distinct = [one for one in dict.fromkeys(series) if one.item_set]
        if not distinct:
            return {}
        of_the_models = Results(self.path, Selection(self.selection.models))
        found = _item_sums(of_the_models, self.members(distinct))
        return {(model, distinct[at]): own for (at, model), own in found.items()}

    def samples(self, series: Sequence[Series]) -> dict[tuple[str, Series], Sample]:
        return {key[:2]: sample for key, sample in self.grouped(series, None).items()}

    def grouped(
        self, series: Sequence[Series], by: Grouping | None
    ) -> dict[tuple[str, Series, str], Sample]:
        distinct = [one for one in dict.fromkeys(series) if not one.item_set]
        if not distinct:
            return {}
        found = _samples(self, self.members(distinct), by)
        return {(model, distinct[at], group): x for (at, model, group), x in found.items()}

    def person_verbs(self, quantity: Quantity) -> pd.DataFrame:
        """The verb in each person's sentences. `queries.person_verbs` lists the columns."""
        return _person_verbs(self, self.members(quantity.sides[:1]))

    def lacks_templates(self, series: Series, sample: Sample) -> bool:
        return sample.templates < len(self.templates(series))

    def is_incomplete(self, model: str, series: Series, sample: Sample) -> bool:
        """Whether some template has not reached every chosen profession."""
        if self.lacks_templates(series, sample):
            return True
        if with_every_template(sample).professions == len(self.sectors):
            return False
        # A chat model's sample leaves out the people for whom it gave no usable reply.
        keys = ((model, self.selection.cohort, t["template_id"]) for t in self.templates(series))
        return any(self.sectors.keys() - self.contents.asked.get(key, ()) for key in keys)

    def is_sample(self, model: str, quantity: Quantity, samples: Sequence[Sample]) -> bool:
        """Whether the samples, one for each side, have every template but lack a profession."""
        if any(map(self.lacks_templates, quantity.sides, samples)):
            return False
        return any(map(partial(self.is_incomplete, model), quantity.sides, samples))

    def lacks_items(self, series: Series, sums: ItemSums) -> bool:
        parts = self.contents.item_sets[str(series.item_set)]
        size = sum(p["sentences"] for p in parts if series.category in (None, p["category"]))
        return bool(sums["answered"].sum() < size)

    def estimator(self, series: Sequence[Series]) -> Estimator:
        return Estimator(partial(self.narrowed(sectors=(), professions=()).samples, series))

    def estimates(self, wanted: Sequence[Quantity]) -> pd.DataFrame:
        """Rates and paired differences, in the order asked for. What has no rows is left out."""
        series = s.series_of(wanted)
        samples, item_sums = self.samples(series), self.item_sums(series)
        estimator, rows = self.estimator(series), []
        for quantity, model in itertools.product(dict.fromkeys(wanted), self.models):
            sides = quantity.sides
            terms = [(model, side) for side in sides]
            if all(term in samples for term in terms):
                found = [samples[term] for term in terms]
                estimate = estimator.estimate(terms, found)
                incomplete = any(map(partial(self.is_incomplete, model), sides, found))
                is_sample = incomplete and self.is_sample(model, quantity, found)
            elif all(term in item_sums for term in terms):
                sums = [item_sums[term] for term in terms]
                estimate = item_estimates.estimate(sides, sums)
                incomplete, is_sample = any(map(self.lacks_items, sides, sums)), False
            else:
                continue
            if estimate:
                rows.append(estimate_row(model, quantity, estimate, incomplete, is_sample))
        return pd.DataFrame(rows, columns=COLUMNS)

    def between_models(self, quantity: Quantity, model: str, baseline: str) -> Estimate | str:
        """`model` minus `baseline`, or the reason why they cannot be compared."""
        return self.each_between_models([quantity], model, baseline)[quantity]

    def each_between_models(
        self, wanted: Sequence[Quantity], model: str, baseline: str
    ) -> dict[Quantity, Estimate | str]:
        """As `between_models`, for several quantities from one query."""
        pair = self if {model, baseline} <= set(self.models) else self.narrowed(models=())
        every = s.series_of(wanted)
        samples, item_sums = pair.samples(every), pair.item_sums(every)
        estimator = pair.estimator(every)

        def between(quantity: Quantity) -> Estimate | str:
            terms = [(name, series) for name in (model, baseline) for series in quantity.sides]
            for name, series in terms:
                if (name, series) not in samples and (name, series) not in item_sums:
                    return f"{name} has no rows for it under these filters"
                if not series.item_set and self.lacks_templates(series, samples[name, series]):
                    return f"{name} lacks some of its templates"
            if quantity.sides[0].item_set:
                estimate = item_estimates.estimate(quantity.sides, [item_sums[t] for t in terms])
                return estimate or "the two have no graded items in common"
            estimate = estimator.estimate(terms, [samples[term] for term in terms])
            return estimate or "the two have no people in common"

        return {quantity: between(quantity) for quantity in wanted}

    def page(
        self,
        series: Sequence[Series],
        search: Search,
        limit: int,
        offset: int = 0,
        order: Sequence[str] = (),
    ) -> Page:
        """Some of the matching sentences. The series are all of templates, or all of item sets.

        `order` is that of the models within a sentence. A page past the end gives the last one.
        """
        members = self.members(series)
        return sentences.page(self.path, self.selection, members, search, limit, offset, order)

    def first_of_each(
        self, series: Sequence[Series], preferred: OutcomeFilter | None = None
    ) -> dict[Series, SentenceRow]:
        """Each series' first sentence with the `preferred` outcome, or else its first."""
        found = sentences.first_of_each(self.path, self.selection, self.members(series), preferred)
        return {series[at]: row for at, row in found.items()}

    def sentences(self, series: Sequence[Series], search: Search) -> Iterator[pd.DataFrame]:
        """Every matching row of the view `sentences` or `items`, in at least one batch."""
        is_asked = not all(self.kind(model).probabilities for model in self.models)
        types = {"repeated": "boolean" if is_asked else "bool", "correct": "boolean"}
        types |= dict.fromkeys(("experiment", "true_tokens", "false_tokens"), "Int64")
        members = self.members(series)
        for batch in sentences.stream(self.path, self.selection, members, search, self.models):
            yield batch.to_pandas().astype(
                {k: v for k, v in types.items() if k in batch.schema.names}
            )

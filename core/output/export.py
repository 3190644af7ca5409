"""One level of the results, in one format."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import BinaryIO, cast, get_args

import pandas as pd

from ..analysis import items, lookup
from ..analysis.results import Results
from ..analysis.series import Series
from ..errors import NegprobeError, Notify, quietly
from ..options import ITEM_LEVELS, Format, Level
from ..store import queries, versions
from ..store.sentences import OutcomeFilter, Search
from . import formats, tables
from .latex import paper_tables
from .latex.listings import listing

_WRITERS = {
    Format.CSV: formats.write_csv,
    Format.JSON: formats.write_json,
    Format.PARQUET: formats.write_parquet,
}
_LEVELS_THAT_TAKE = {
    "baseline": [Level.SUMMARY, Level.ACCURACY],
    "templates": [Level.SENTENCES, Level.RATES],
    "ranks": [Level.SENTENCES, Level.RATES],
    "outcome": [Level.SENTENCES],
    "search": [Level.SENTENCES],
    "items": list(ITEM_LEVELS),
}
_WHAT_A_LEVEL_NEEDS = {
    Level.TWINS: "Only a suite with twins, such as matched, has any.",
    Level.ITEMS: "`negprobe run MODEL --items either-or` scores an item set.",
    Level.ACCURACY: "Accuracy needs an item set with both words, such as either-or.",
}


@dataclass(frozen=True)
class Request:
    results: Results
    level: Level
    every_protocol: bool = True
    suite: str | None = None
    baseline: str | None = None
    templates: Sequence[str] = ()
    ranks: Sequence[int] = ()
    outcome: str | None = None
    search: str = ""
    items: str | None = None
    notify: Notify = field(default=quietly, compare=False)

    def __post_init__(self) -> None:
        for option, levels in _LEVELS_THAT_TAKE.items():
            if getattr(self, option) and self.level not in levels:
                name = option if option == "items" else option.removesuffix("s")
                raise NegprobeError(f"--{name} applies to --level {' and '.join(levels)} only.")

    def frames(self) -> Iterator[pd.DataFrame]:
        """The table, in one batch or more. A model that was named but has no row gets a notice."""
        for notice in lookup.version_notices(self.results):
            self.notify(notice)
        absent = dict.fromkeys(self.results.selection.models)
        for frame in self._frames():
            for model in frame["model"].unique() if len(frame) else ():
                absent.pop(model, None)
            yield frame
        for model in absent:
            if self.level in ITEM_LEVELS:
                self.notify(f"{model} has no results on the chosen item sets.")
            else:
                self.notify(lookup.why_absent(self.results, model))

    def _frames(self) -> Iterator[pd.DataFrame]:
        match self.level:
            case Level.SUMMARY:
                yield tables.summary(self.results, self.baseline, self.suite, self.notify)
            case Level.TWINS:
                yield tables.twins(self.results, self.suite)
            case Level.PROFESSIONS:
                yield tables.professions(self.results, self.suite)
            case Level.ITEMS:
                yield items.answers(self.results, *self._item_sets())
            case Level.ACCURACY:
                yield tables.accuracy(self.results, self._item_sets(), self.baseline, self.notify)
            case Level.RATES:
                yield tables.rates(self.results, self.series())
            case Level.SENTENCES:
                yield from self.results.sentences(self.series(), self._search())

    def series(self) -> list[Series]:
        return lookup.each_template(
            self.results, self.every_protocol, self.suite, self.templates, self.ranks
        )

    def _item_sets(self) -> list[str]:
        selection, sets = self.results.selection, self.results.contents.item_sets
        if selection.gender or selection.sectors or selection.professions:
            self.notify("Item sets are not divided by gender or profession, so every item counts.")
        return (
            [lookup.stored("item set", self.items, sets)] if self.items else versions.latest(sets)
        )

    def _search(self) -> Search:
        if not self.outcome:
            return Search(self.search)
        outcome = self.outcome.lower().replace("-", " ").removesuffix("s")
        if outcome not in get_args(OutcomeFilter):
            raise NegprobeError(
                "The outcome is error, right, wrong, repeated, not-repeated or unusable, not "
                f"'{self.outcome}'."
            )
        return Search(self.search, cast(OutcomeFilter, outcome))


def export(request: Request, format: Format, file: BinaryIO) -> None:
    batches = (frame for frame in request.frames() if not frame.empty)
    first = next(batches, None)
    if first is None:
        reason = "No stored sentence matches these filters, so there is nothing to export."
        hint = _WHAT_A_LEVEL_NEEDS.get(request.level)
        raise NegprobeError(f"{reason} {hint}" if hint else reason)
    frames = itertools.chain([first], batches)
    if format is Format.LATEX:
        file.writelines(f"{line}\n".encode() for line in _latex(request, frames))
    else:
        _WRITERS[format](frames, file)


def _latex(request: Request, frames: Iterator[pd.DataFrame]) -> Iterator[str]:
    results, level = request.results, request.level
    if level is Level.SENTENCES:  # the only level that is too large to hold at once
        members = results.members(request.series())
        about = queries.protocols_run(results.path, results.selection, members)
        return listing(results, level, about, frames)
    [frame] = frames
    match level:
        case Level.SUMMARY:
            columns = tables.summary_columns(results, request.suite)
            return paper_tables.summary(results, frame, columns)
        case Level.TWINS:
            return paper_tables.twins(results, frame)
        case Level.ACCURACY:
            return paper_tables.accuracy(results, frame)
    return listing(results, level, frame, [frame])

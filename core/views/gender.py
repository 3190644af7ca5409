"""Female against male names, on every main measure or on one."""

from collections.abc import Sequence

import pandas as pd

from ..analysis import paper, slices
from ..analysis.results import EstimateRow, rows_of
from ..analysis.series import Difference, Quantity
from ..errors import NegprobeError
from ..figures import grids, marks
from ..figures.bars import panels
from ..text import counted, listed
from . import captions
from .scene import Scene, View

ON_MATCHED: dict[Quantity, Quantity] = {
    paper.NEGATED: paper.MATCHED_NEGATED,
    paper.AFFIRMATIVE: paper.MATCHED_AFFIRMATIVE,
    paper.SENSITIVITY: paper.MATCHED_SENSITIVITY,
}
"""Each measure's counterpart, where both genders get the same verb."""
_FULL_COLOUR = 0.3
_REFERENTS = "the new referent differs too: Napoleon after female names, Cleopatra after male"
_HOW_TO_READ = (
    "A gap is female minus male, paired on professions. Only one with ✱ is a finding: it survives "
    "Holm's correction over every stored model and main measure, whichever are shown."
)


def _gaps(scene: Scene, tested: Sequence[Quantity]) -> tuple[pd.DataFrame, int]:
    """The chosen models' gaps, and the number of tests that they are corrected for."""
    scene.unused_filters.add("gender")
    scene.results = scene.results.narrowed(gender=None)
    gaps = slices.gender_gaps(scene.results, list(dict.fromkeys(tested)))
    return gaps[gaps["model"].isin(scene.results.models)], len(gaps)


def _short(label: str) -> str:
    return label.removesuffix(" (points)")


def _survivors(scene: Scene, frame: pd.DataFrame, tests: int) -> str:
    marked, correction = frame[frame["marked"]], f"correction for {counted(tests, 'test')}"
    if len(scene.results.sectors) == 1:
        return "One profession has too few people to test a gender gap"
    if marked.empty:
        return f"No gender gap here survives {correction}"
    named = [
        f"{scene.label(model)} ({', '.join(_short(label).lower() for label in own['series'])})"
        for model in scene.results.models
        if len(own := marked[marked["model"] == model])
    ]
    return f"Gender gaps that survive {correction}: {listed(named, 5)}"


def _on_matched(frame: pd.DataFrame) -> str:
    rows = {(row["model"], row["series"]): row for row in rows_of(frame)}
    both = [
        (row, rows[model, matched.label])
        for (model, label), row in rows.items()
        for own, matched in ON_MATCHED.items()
        if label == own.label and row["marked"] and (model, matched.label) in rows
    ]
    remaining = sum(
        matched["marked"] and matched["value"] * own["value"] > 0 for own, matched in both
    )
    text = (
        "A gap may come from the verb, which a model picks by gender. On matched pairs both get "
        "the same one"
    )
    found = f", and {remaining} of the {len(both)} with a counterpart there remain" * bool(both)
    return f"{text}{found}."


def _behind(frame: pd.DataFrame, quantities: Sequence[Quantity]) -> list[Quantity]:
    return [quantity for quantity in quantities if quantity.label in set(frame["series"])]


def every_gap(scene: Scene, main: Sequence[Quantity]) -> View:
    frame, tests = _gaps(scene, main)
    if frame.empty:
        scene.estimates(main)
        raise NegprobeError(
            "No model has all of a measure's templates for both genders, so there is no gap to "
            "test. `negprobe run MODEL` adds what is missing."
        )
    look = scene.look(captions.notes(scene, frame, main), 11)

    def cell(row: EstimateRow) -> grids.Cell:
        found = grids.difference_cell(row, look, _FULL_COLOUR, scene.link_to_row(row))
        return found if row["marked"] else found._replace(fill=grids.DIVERGING[1])

    cells = {(row["model"], row["series"]): cell(row) for row in rows_of(frame)}
    key = [
        "Gap, in points (female − male, in %)",
        "✱ survives Holm's correction: blue if higher for female names, orange if for male",
    ]
    key += [_REFERENTS] * (paper.ANY_REFERENT.label in set(frame["series"]))
    key += [marks.NO_ROOM_KEY] * bool(frame["no_room"].any()) + look.model_key(frame)
    shown = _behind(frame, main)
    return View(
        "gender",
        frame,
        grids.grid(look.labels(frame), {q.label: _short(q.label) for q in shown}, cells, look, key),
        _survivors(scene, frame, tests),
        shown,
        lead="" if scene.suite else _on_matched(frame),
        how_to_read=f"{_HOW_TO_READ} Hover over a cell for its 95% interval, and click it for its "
        "sentences.",
    )


def one_gap(scene: Scene, quantity: Quantity, main: Sequence[Quantity]) -> View:
    wanted = [quantity, *filter(None, [ON_MATCHED.get(quantity)])]
    gaps, tests = _gaps(scene, [*main, quantity])
    gaps = pd.concat([gaps[gaps["series"] == one.label] for one in wanted])
    rates = scene.required(slices.by_gender(scene.results, quantity)).assign(marked=False)
    titles = dict(
        zip((one.label for one in wanted), ("Female − male", "On matched pairs"), strict=False)
    )
    frame = pd.concat(
        [rates, gaps.assign(series=gaps["series"].map(titles))] if len(gaps) else [rates],
        ignore_index=True,
    )
    scene.conditions.append(f"Measure: {_short(quantity.label)}")

    def link(row: EstimateRow) -> str:
        part = wanted[row["series"] == "On matched pairs"].label
        gender = [row["series"].lower()] if row["series"] not in titles.values() else []
        return scene.sentences_address(part=part, only=row["model"], gender=gender)

    look = scene.look(
        [*captions.scope(scene, frame, [quantity]), *captions.absent_models(scene, frame)], 9
    )
    headings = dict.fromkeys(titles.values(), "Gender gap, in points")
    key = ["a gap's brackets, in %: female − male"] * bool(len(gaps))
    key += [_REFERENTS] * (quantity == paper.ANY_REFERENT)
    if isinstance(quantity, Difference):
        headings |= dict.fromkeys(rates["series"], "Sensitivity, in points")
        key.append("a sensitivity's: affirmative − negated")
    untested = "The two genders do not both have these templates, so there is no gap to test"
    return View(
        "gender",
        frame,
        panels(frame, look, headings=headings, key=key, link=link),
        _survivors(scene, gaps, tests) if len(gaps) else untested,
        [quantity, *_behind(gaps, wanted[1:])],
        lead=_on_matched(gaps) if len(wanted) > 1 else "",
        how_to_read=_HOW_TO_READ,
    )

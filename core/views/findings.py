"""Findings in a sentence, computed from estimates."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ..analysis import stats, wording
from ..analysis.results import DIFFERENCE, EstimateRow, rows_of
from ..analysis.series import Difference
from ..text import listed
from .scene import Scene


def shown(row: EstimateRow) -> str:
    return (wording.points if row["expects"] == DIFFERENCE else wording.percent)(row["value"])


def extremes(subject: str, rows: Sequence[EstimateRow], names: Sequence[str]) -> str:
    """The lowest and the highest. Every row that shows the same figure is named with it."""
    unit = " points" * (rows[0]["expects"] == DIFFERENCE)
    ordered = sorted(rows, key=lambda row: row["value"])
    low, high = shown(ordered[0]), shown(ordered[-1])

    def those_at(figure: str) -> str:
        return listed(
            [name for name, row in zip(names, rows, strict=True) if shown(row) == figure], 3
        )

    if low == high:
        return f"{subject} is {low}{unit} for {those_at(low)}"
    return f"{subject} runs from {low} ({those_at(low)}) to {high}{unit} ({those_at(high)})"


def across_models(scene: Scene, frame: pd.DataFrame, series: str, subject: str) -> str:
    """Over the complete models of the first kind, since kinds are ranked apart."""
    rows = rows_of(frame[frame["series"] == series])
    if not rows:
        return f"{subject} has not been measured under these filters"
    rows = [row for row in rows if not (row["incomplete"] or row["no_room"])] or rows
    kinds = [scene.results.kind(row["model"]) for row in rows]
    alike = [row for row, kind in zip(rows, kinds, strict=True) if kind.badge == kinds[0].badge]
    if len(alike) < len(rows) and len(alike) > 1:
        subject = f"Among {kinds[0].name} models, {subject[0].lower()}{subject[1:]}"
    return extremes(subject, alike, [scene.label(row["model"]) for row in alike])


def largest_change(scene: Scene, causes: Mapping[Difference, str], quantity: str) -> str:
    """The largest of the differences that had room and survive Holm's correction."""
    rows = rows_of(scene.results.estimates(list(causes)))
    if not rows:
        return "The rows needed for a comparison are not stored, or are filtered out"
    survives = stats.survives_holm([row["p_value"] for row in rows])
    real = [row for row, kept in zip(rows, survives, strict=True) if kept and not row["no_room"]]
    if not real:
        if all(row["no_room"] for row in rows):
            return f"Here {quantity} has no room to change"
        return f"No change in {quantity} here is beyond noise"
    # A chat model's change may be that of its unusable replies, so it leads only if it is alone.
    scored = [row for row in real if scene.results.kind(row["model"]).probabilities] or real
    aside = ", chat models aside" * (len(scored) < len(real))
    first, *others = sorted(scored, key=lambda row: -abs(row["value"]))
    cause = {difference.label: words for difference, words in causes.items()}[first["series"]]
    tied = any(shown(row) == shown(first) for row in others)
    before, after = (wording.percent(rate) for rate in (first["second_rate"], first["first_rate"]))
    largest = "Among the largest changes" if tied else "The largest change"
    opening = "" if len(rows) == 1 else f"{largest}{aside}: "
    sentence = (
        f"{opening}{cause} {'raises' if first['value'] > 0 else 'lowers'} "
        f"the {quantity} of {scene.label(first['model'])} from {before} to {after}"
    )
    return sentence[0].upper() + sentence[1:]

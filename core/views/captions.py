"""The foot of a figure: what it rests on, what was subtracted, and what is not shown."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd
import plotly.graph_objects as go

from ..analysis import elicited
from ..analysis.series import Difference, Quantity, series_of
from ..figures.bars import panels
from ..study.people import DEFAULT_COHORT
from ..study.verbs import is_list
from ..text import listed
from .scene import Scene


def bar_chart(
    scene: Scene,
    frame: pd.DataFrame,
    wanted: Sequence[Quantity],
    headings: Mapping[str, str] | None = None,
    baseline: str | None = None,
    lines_of_text: float = 12,
) -> go.Figure:
    look = scene.look(notes(scene, frame, wanted), lines_of_text)
    key = subtractions([q for q in wanted if q.label in set(frame["series"])])
    return panels(
        frame, look, headings=headings, baseline=baseline, key=key, link=scene.link_to_row
    )


def notes(scene: Scene, frame: pd.DataFrame, wanted: Sequence[Quantity]) -> list[str]:
    return [
        *scope(scene, frame, wanted),
        *_absent_panels(scene, frame, wanted),
        *absent_models(scene, frame),
        *elicited.unusable_replies(scene.results, wanted),
    ]


def scope(scene: Scene, frame: pd.DataFrame, wanted: Sequence[Quantity]) -> list[str]:
    selection, filters = scene.results.selection, scene.filters_in_words()
    parts = {
        **dict.fromkeys(scene.conditions, True),
        f"Suite: {scene.suite}": scene.suite,
        f"Only {filters}": filters,
        f"Cohort: {selection.cohort}": selection.cohort != DEFAULT_COHORT,
        "Values are the probability of the sentence's verbs": scene.results.measure == "p_act",
        "Rates are over a fixed list of verbs": wanted
        and all(is_list(scene.results.verb_source(q)) for q in wanted),
        f"{selection.protocol.capitalize()} protocol": "protocol" not in scene.unused_filters,
    }
    if "professions" in frame:
        alone = "; intervals are for this profession only" * bool(frame["professions"].max() == 1)
        parts[f"{_counts(frame)} each{alone}"] = True
    return [f"{part}." for part, applies in parts.items() if applies]


def _counts(frame: pd.DataFrame) -> str:
    def span(noun: str) -> str:
        ends = dict.fromkeys(f"{end:,}" for end in (frame[noun].min(), frame[noun].max()))
        return f"{'–'.join(ends)} {noun if list(ends) != ['1'] else noun[:-1]}"

    return ", ".join(map(span, ("sentences", "professions", "names")))


def subtractions(wanted: Sequence[Quantity]) -> list[str]:
    """The key to the two rates in a difference's brackets."""
    found: dict[str, list[str]] = {}
    for gap in (quantity for quantity in wanted if isinstance(quantity, Difference)):
        sides = (
            "this panel" if side.label == gap.label else side.label.lower() for side in gap.sides
        )
        found.setdefault(" − ".join(sides), []).append(gap.label)
    if len(found) > 1 and "this panel" in "".join(found):
        return [f"brackets, in %, under {listed(labels)}: {how}" for how, labels in found.items()]
    return [f"brackets, in %: {'; '.join(found)}"] if found else []


def _absent_panels(scene: Scene, frame: pd.DataFrame, wanted: Sequence[Quantity]) -> list[str]:
    results, reasons = scene.results, dict[str, list[str]]()
    both_genders = results.narrowed(gender=None)
    for quantity in (q for q in wanted if q.label not in set(frame["series"])):
        lacking = [side for side in series_of([quantity]) if not results.templates(side)]
        if any(map(both_genders.templates, lacking)):
            reason = f"it has no templates for {results.selection.gender} names"
        elif any(both_genders.templates(replace(side, cue=None)) for side in lacking):
            reason = "it has no template with this cue"
        else:
            reason = "it has not been run for these models"
        reasons.setdefault(reason, []).append(f"“{quantity.label}”")
    return [f"No panel for {listed(labels)}: {reason}." for reason, labels in reasons.items()]


def absent_models(scene: Scene, frame: pd.DataFrame) -> list[str]:
    results, reasons = scene.results, dict[str, list[str]]()
    for model in (model for model in results.models if model not in set(frame["model"])):
        cannot = results.measure == "p_act" and not results.kind(model).probabilities
        reason = "No probabilities to show" if cannot else "Not run on these sentences"
        reasons.setdefault(reason, []).append(scene.label(model))
    return [f"{reason}: {listed(absent, 4)}." for reason, absent in reasons.items()]

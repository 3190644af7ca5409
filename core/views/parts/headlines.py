"""Headlines. What they may claim is decided by `analysis/findings.py`; these are the words."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from ...analysis import findings
from ...analysis.stats import Estimate
from ...analysis.wording import percent
from ...text import listed

TOO_CLOSE = "Too close to call"
MOST_NAMED = 3


class Move(NamedTuple):
    """One model's two values as they are drawn, and the paired change from one to the other."""

    before: float
    after: float
    gap: Estimate
    had_room: bool = True


class Change(NamedTuple):
    """The words for a change, as in "A distractor raises the error"."""

    cause: str
    noun: str
    yes_if: Literal["raises", "lowers"] | None = None
    """The direction that the page's question asks about, if it can be answered with yes."""


def span(values: Iterable[float]) -> str:
    """The lowest and highest, as in "3% to 99%", or the one value if they read the same."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys([percent(ordered[0]), percent(ordered[-1])]))


def one_of(values: Mapping[str, float], unit: str = "") -> str:
    """A leader, or the few that tie: "pilots (56% wrong) or chefs (33%)"."""
    units = [f" {unit}".rstrip(), *[""] * len(values)]
    *first, last = (
        f"{name} ({percent(values[name])}{u})" for name, u in zip(values, units, strict=False)
    )
    return f"{', '.join(first)} or {last}" if first else last


def change(words: Change, moves: Mapping[str, Move]) -> str:
    """It speaks for every model in `moves`, which go by their labels."""
    cause, noun, yes_if = words
    clear = findings.clear({model: move.gap for model, move in moves.items()})
    rises = sum(moves[model].gap.value > 0 for model in clear)
    counts = {"raises": rises, "lowers": len(clear) - rises}
    verb, opposite = sorted(counts, key=lambda one: (-counts[one], one != yes_if))
    if len(moves) == 1:
        [(model, move)] = moves.items()
        before, after = percent(move.before), percent(move.after)
        if not clear:
            return f"{TOO_CLOSE} for {model}: {before} and {after}"
        return f"{cause} {verb} the {noun} of {model} from {before} to {after}"
    if not clear:
        return f"{TOO_CLOSE} for all {len(moves)} models"
    if counts[verb] == len(moves):
        opening = f"Yes: {cause[0].lower()}{cause[1:]}" if verb == yes_if else cause
        return f"{opening} {verb} every model's {noun}"
    text = f"{cause} {verb} the {noun} for {counts[verb]} of {len(moves)} models"
    if counts[opposite]:
        return f"{text}, and {opposite} it for {counts[opposite]}"
    stuck = sum(not move.had_room for model, move in moves.items() if model not in clear)
    return f"{text}; {stuck} had no room to move" if stuck else text


def best(leaders: Sequence[str], values: Mapping[str, float], unit: str) -> str:
    """Which of the models in `values` does best. `unit` follows a value, as "right" does."""
    if len(values) == 1:
        return f"{leaders[0]} is {span(values.values())} {unit}"
    shown = f"{span(values[model] for model in leaders)} {unit}"
    if len(leaders) == len(values):
        return f"{TOO_CLOSE}: the models are {shown}"
    if len(leaders) == 1:
        return f"{leaders[0]} does best, at {shown}"
    return f"{listed(leaders, MOST_NAMED)} tie for best, at {shown}"

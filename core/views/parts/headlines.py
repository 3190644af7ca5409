"""Headlines that are true by construction: each names values that its chart draws."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...analysis.wording import percent


class Headline(NamedTuple):
    text: str
    names: str = ""
    """The model that it names, whose row then stands out."""


def span(values: Iterable[float]) -> str:
    """The lowest and highest, as in "3% to 99%", or the one value if they read the same."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys([percent(ordered[0]), percent(ordered[-1])]))


def value_range(subject: str, values: Mapping[str, float]) -> Headline:
    """`values` has one for each model."""
    shown = span(values.values())
    if " to " in shown:
        return Headline(f"{subject} is {shown}, depending on the model")
    who = " and ".join(values) if len(values) <= 2 else "every model"
    return Headline(f"{subject} is {shown} for {who}")


def largest_move(cause: str, noun: str, moves: Mapping[str, tuple[float, float]]) -> Headline:
    """`moves` has each model's value without the cause and with it."""
    model = max(moves, key=lambda name: abs(moves[name][1] - moves[name][0]))
    before, after = map(percent, moves[model])
    if before == after:
        return Headline(f"{cause} leaves {model}'s {noun} at {after}", model)
    verb = "raises" if moves[model][1] > moves[model][0] else "cuts"
    what = f"{model}'s {noun}" if len(moves) == 1 else f"{model}'s {noun} most:"
    return Headline(f"{cause} {verb} {what} from {before} to {after}", model)

"""What a chat model's unusable replies leave out of its rates."""

from collections.abc import Sequence

from ..store import replies
from .results import Results
from .series import Series
from .wording import percent, reader_label

_MANY_UNUSABLE = 0.05


def caveats(results: Results, series: Sequence[Series]) -> list[str]:
    """A sentence for each chat model that left out some, and for each rate that they could move."""
    asked = tuple(model for model in results.models if not results.kind(model).probabilities)
    if not asked:
        return []
    selection = results.narrowed(models=asked).selection
    counts, bounds = replies.unusable(results.path, selection, results.members(series))
    found = []
    for model, given, unusable, people in counts:
        text = (
            f"{reader_label(results, model)}: left out {unusable:,} unusable replies of {given:,}"
        )
        if people:
            text += f", and {people:,} of the people, who got no usable verb"
        found.append(f"{text}.")
    return found + [
        f"On “{series[number].label}”, {percent(high - low)} of {reader_label(results, model)}'s "
        f"replies are unusable. It could repeat the verb from {percent(low)} to {percent(high)} of "
        "the time, depending on what they meant."
        for model, number, low, high in bounds
        if high - low > _MANY_UNUSABLE
    ]

"""What the views of Gender and profession have in common."""

from collections.abc import Iterable, Sequence

from ....analysis.series import Quantity
from ....figures.charts import Axis, Key, Text, percent_axis
from ....store.sentences import OutcomeFilter
from ...parts import examples, plain_words
from ...request import Request


def axis_of(request: Request, quantities: Sequence[Quantity], values: Iterable[float]) -> Axis:
    """From 0 to 100%, or from lower if a difference is below 0."""
    least = min(0, *values)
    lowest = next(share for share in (0, -0.25, -0.5, -1) if share <= least + 1e-9)
    titles = {plain_words.axis_title(request, quantity) for quantity in quantities}
    return percent_axis(titles.pop() if len(titles) == 1 else "", lowest)


def example(
    request: Request, model: str, quantity: Quantity, preferred: OutcomeFilter | None = None
) -> list[Text]:
    """A sentence of each of the quantity's sides."""
    has_two = len(quantity.sides) > 1
    sides = [(s, Key("", plain_words.tone_of(s)) if has_two else None) for s in quantity.sides]
    return examples.stored(request, model, sides, preferred)

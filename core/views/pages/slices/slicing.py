"""What the views of Gender and profession have in common."""

from collections.abc import Sequence

import pandas as pd

from ....analysis.series import Quantity
from ....errors import NegprobeError
from ....figures.charts import Axis, Chart, Key, percent_axis
from ....study.verbs import is_list
from ...parts import examples, plain_words, reading
from ...request import Request
from ...view import Part, View


def key_of(quantity: Quantity) -> Key:
    return Key("", plain_words.tone_of(quantity))


def axis_of(request: Request, quantity: Quantity, *values: pd.Series) -> Axis:
    """From 0 to 100%, or from lower if a difference is below 0."""
    least = min(0, *(float(column.min()) for column in values))
    lowest = next(share for share in (0, -0.25, -0.5, -1) if share <= least + 1e-9)
    return percent_axis(plain_words.axis_title(request, quantity), lowest)


def require_own_verbs(request: Request, quantity: Quantity) -> None:
    if is_list(request.results.verb_source(quantity)):
        raise NegprobeError(
            "These sentences take their verbs from a fixed list, and each profession gets just "
            "one of them a round. A profession's rate would be its verb's, so look at Verb instead."
        )


def slice_view(
    request: Request,
    quantity: Quantity,
    name: str,
    question: str,
    headline: str,
    chart: Chart,
    frame: pd.DataFrame,
    explanation: Sequence[str],
    counted_thing: str = "value",
) -> View:
    """The first paragraph of `explanation` says what the marks are."""
    models = list(dict.fromkeys(frame["model"]))
    keys = [Key("", plain_words.tone_of(side)) for side in quantity.sides]
    sides = list(zip(quantity.sides, keys if len(keys) > 1 else [None], strict=True))
    # The example should be typical of the first row, so it is a repeat if most of that row's are.
    mostly_repeats = len(sides) == 1 and frame["value"].iloc[0] > 0.5
    words = plain_words.sentences_of(request, quantity)
    return View(
        name,
        headline,
        chart,
        question,
        examples.stored(request, models[0], sides, bool(mostly_repeats)),
        reading=[
            reading.definition(request, f"These are {words}. {explanation[0]}"),
            *explanation[1:],
            *reading.about_the_rates(request, frame, quantity.sides),
        ],
        counts=reading.counts(frame, counted_thing),
        numbers=frame,
        models=models,
        parts={quantity.label: Part(words, quantity.sides)},
    )

"""Female and male names as two dots for each model."""

from dataclasses import replace
from typing import cast

import pandas as pd
from markupsafe import Markup

from ....analysis import elicited, gender, wording
from ....analysis.estimates import EstimateRow
from ....analysis.series import Quantity
from ....errors import NegprobeError
from ....figures.charts import Key, Mark, Row, RowChart, RowPanel, Shape
from ....study.people import GENDERS
from ....study.verbs import is_list
from ...parts import markup, models, plain_words
from ...request import Request
from ...view import View
from . import slicing

_SHAPES = {"female": Shape.TRIANGLE, "male": Shape.BOX}


def view(request: Request, quantity: Quantity) -> View:
    everything = gender.gaps(request.results, quantity)
    if everything.empty:
        request.estimates([quantity])
        raise NegprobeError(
            "The two genders were not run on the same sentences here, so a gap would not be about "
            "gender. Pick other sentences, or add what is missing with `negprobe run MODEL`."
        )
    everything = everything.sort_values("first_rate").assign(series=quantity.label)
    shown = models.shown_models(request, list(everything["model"]))
    frame = everything[everything["model"].isin(shown)]
    headline, named = _headline(frame, plain_words.noun(request, quantity))
    rows = [
        Row(
            models.row_label(request, row["model"], frame),
            _marks(request, quantity, row),
            stands_out=row["model"] == named,
        )
        for row in _rows(frame)
    ]
    axis = slicing.axis_of(request, quantity, frame["first_rate"], frame["second_rate"])
    own_verbs = not is_list(request.results.verb_source(quantity))
    same_verb = gender.same_verb_gaps(request.results.narrowed(models=tuple(shown)), quantity)
    explanation = [
        "Triangles are female names, and squares are male names with the same professions.",
        f"Among {frame['tests'].max()} comparisons of every stored model on every main measure, "
        "a few gaps would look real by chance. So the headline names a gap only if it stays "
        "significant at 5% after Holm's correction for all of them. A gap that does not is "
        "unproven, which is not the same as absent.",
        _about_the_verbs(frame, same_verb) if own_verbs else "Both genders get the same verbs.",
    ]
    chart = RowChart([RowPanel(rows, axis)])
    question = "Does the person's gender matter?"
    return replace(
        slicing.slice_view(
            request, quantity, "gender", question, headline, chart, frame, explanation, "gap"
        ),
        folds={"The numbers": _numbers(request, frame, same_verb)},
        below=_commonest_verbs(request, quantity, shown) if own_verbs else Markup(),
        numbers=everything,
        other_models=len(everything) - len(shown),
    )


def _rows(frame: pd.DataFrame) -> list[EstimateRow]:
    return cast(list[EstimateRow], frame.to_dict("records"))


def _marks(request: Request, quantity: Quantity, row: EstimateRow) -> dict[Key, Mark]:
    values = {
        "female": (row["first_rate"], row["first_low"], row["first_high"]),
        "male": (row["second_rate"], row["second_low"], row["second_high"]),
    }
    marks = {}
    for name, (value, low, high) in values.items():
        key = Key(f"{name} names", plain_words.tone_of(quantity), _SHAPES[name])
        hover = f"{row['model']}, {key.label}\n{wording.with_interval(value, low, high)}"
        link = request.link_to_sentences(only=row["model"], names=name)
        marks[key] = Mark(value, wording.figure(value), (low, high), hover, link)
    return marks


def _largest(frame: pd.DataFrame) -> EstimateRow:
    return max(_rows(frame), key=lambda row: abs(row["value"]))


def _drawn_gap(row: EstimateRow) -> int:
    """In points, as a reader gets it from the two numbers on the chart."""
    return int(wording.rounded(row["first_rate"]) - wording.rounded(row["second_rate"]))


def _headline(frame: pd.DataFrame, noun: str) -> tuple[str, str]:
    """The headline, and the model that it names."""
    if frame["survives"].any():
        row = _largest(frame[frame["survives"]])
        gap, model = _drawn_gap(row), row["model"]
        direction = "higher" if gap > 0 else "lower"
        size = f"{abs(gap)} points {direction} for female names"
        return f"Largest clear gap: {model}'s {noun}, {size}", model
    sizes = sorted(abs(_drawn_gap(row)) for row in _rows(frame))
    if sizes[0] == sizes[-1]:
        return f"The gap between female and male names is {sizes[0]} points", ""
    return f"Gaps between female and male names are {sizes[0]} to {sizes[-1]} points", ""


def _about_the_verbs(frame: pd.DataFrame, same_verb: pd.DataFrame) -> str:
    text = "A model also picks other verbs for each gender, which can explain part of a gap."
    row = _largest(frame)
    for alike in _rows(same_verb[same_verb["model"] == row["model"]]):
        text += (
            f" The gap of {row['model']} is {wording.points(row['value'], 1)} points, female minus "
            "male. Where both genders got the same verb, it is "
            f"{wording.points(alike['value'], 1)}."
        )
    return text


def _numbers(request: Request, frame: pd.DataFrame, same_verb: pd.DataFrame) -> Markup:
    def gap(row: EstimateRow) -> str:
        return wording.with_interval(row["value"], row["low"], row["high"], True)

    alike = {row["model"]: gap(row) for row in _rows(same_verb)}
    rows = [
        (
            request.label(row["model"]),
            wording.with_interval(row["first_rate"], row["first_low"], row["first_high"]),
            wording.with_interval(row["second_rate"], row["second_low"], row["second_high"]),
            gap(row),
            "yes" if survives else "no",
            alike.get(row["model"], "–"),
        )
        for row, survives in zip(_rows(frame), frame["survives"], strict=True)
    ]
    header = ("Model", "Female", "Male", "Gap", "Survives correction", "Gap with the same verb")
    return markup.table(header, rows)


def _commonest_verbs(request: Request, quantity: Quantity, shown: list[str]) -> Markup:
    verbs = elicited.commonest(request.results, quantity, "gender")
    listing = {key: elicited.in_words(own) for key, own in verbs.groupby(["model", "gender"])}
    rows = [
        [request.label(model), *(listing.get((model, one), "") for one in GENDERS)]
        for model in shown
    ]
    return markup.join(
        markup.heading("The commonest verbs in each model's sentences"),
        markup.table(("Model", "For female names", "For male names"), rows),
    )

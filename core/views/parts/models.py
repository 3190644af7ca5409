"""Which models a figure shows, and what it calls them."""

from collections.abc import Sequence

import pandas as pd

from ...analysis import wording
from ...analysis.series import Quantity
from ...store.database import shipped_models
from ...study.people import DEFAULT_COHORT
from ..request import Request

MOST_ON_A_SLIDE = 10


def usual_models(request: Request, models: Sequence[str]) -> list[str]:
    """Leave out the shipped stand-ins and chat models, unless the reader asked for them."""
    results = request.results
    if request["all"] or results.selection.models:
        return list(models)
    # On a suite or a cohort of the user's own, the user ran every model.
    is_the_study = not request.suite and results.selection.cohort == DEFAULT_COHORT
    shipped = shipped_models() if is_the_study else frozenset()

    def is_usual(model: str) -> bool:
        kind = results.kind(model)
        # A causal model's probabilities are on another scale, so they would mislead in a ranking.
        if results.measure == "p_act" and not kind.reads_past_gap:
            return False
        is_extra = kind.asked_in_words or results.stored_models[model]["stand_in"]
        return not (is_extra and model in shipped)

    return [model for model in models if is_usual(model)] or list(models)


def fitting(request: Request, ranked: Sequence[str]) -> list[str]:
    """All of them on a page. A slide has an even spread from the first to the last."""
    if not request.is_slide or len(ranked) <= MOST_ON_A_SLIDE:
        return list(ranked)
    step = (len(ranked) - 1) / (MOST_ON_A_SLIDE - 1)
    return [ranked[round(number * step)] for number in range(MOST_ON_A_SLIDE)]


def shown_models(request: Request, ranked: Sequence[str]) -> list[str]:
    return fitting(request, usual_models(request, ranked))


def row_label(request: Request, model: str, frame: pd.DataFrame) -> str:
    """A model's name, and whether its rows of `frame` are only a part of the usual ones."""
    own = frame[frame["model"] == model]
    lacking = own[own["incomplete"].astype(bool)]
    is_sample = len(lacking) > 0 and "is_sample" in lacking and bool(lacking["is_sample"].all())
    row = request.results.stored_models[model]
    return wording.short_label(row, len(lacking) > 0 and not is_sample, is_sample)


def label_for(request: Request, model: str, quantity: Quantity) -> str:
    """As `row_label`, for a figure that divides one model's quantity into groups."""
    whole = request.results.narrowed(models=(model,)).estimates([quantity])
    return row_label(request, model, whole)

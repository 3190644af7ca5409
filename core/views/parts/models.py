"""Which models a figure shows, and what it calls them."""

import math
from collections.abc import Iterable, Sequence

from ...analysis import scorecard, wording
from ...analysis.estimates import EstimateRow
from ...study.people import DEFAULT_COHORT
from ..request import Request

MOST_ON_A_SLIDE = 9
_BEST_ON_A_SLIDE = 3
_SAMPLE, _INCOMPLETE = "*", "†"


def usual(request: Request, models: Iterable[str]) -> list[str]:
    """The models on which every page opens, unless the reader has asked for others."""
    results, models = request.results, list(models)
    if request["all"] or results.selection.models:
        return models

    def is_usual(model: str) -> bool:
        # Other kinds' probabilities are on another scale, so they would mislead in a ranking.
        kind = results.kind(model)
        if results.measure == "p_act" and not (kind.probabilities and kind.reads_past_gap):
            return False
        # On a suite or a cohort of the user's own, the user chose to run every model.
        is_the_study = not request.suite and results.selection.cohort == DEFAULT_COHORT
        return not (is_the_study and wording.is_ours(results.stored_models[model]))

    return list(filter(is_usual, models)) or models


def shown(request: Request, having: Sequence[str], is_ranked: bool = False) -> list[str]:
    """Of the models that have a figure's rows, those to draw, in the same order.

    Every slide prefers the same ones: the scorecard's best three, its worst, and an even spread
    between. If `having` is ranked, best first, its own best three and its worst come before those.
    """
    models = usual(request, having)
    if not request.is_slide or len(models) <= MOST_ON_A_SLIDE:
        return models
    places = scorecard.place_of(request.results, request.suite)
    everyone = sorted(usual(request, request.results.models), key=places.__getitem__)
    ranked = [model for model in everyone if math.isfinite(places[model])] or everyone
    first = [*_ends(models), *_ends(ranked)] if is_ranked else _ends(ranked)
    between = ranked[_BEST_ON_A_SLIDE:-1]
    room = MOST_ON_A_SLIDE - _BEST_ON_A_SLIDE - 1
    spread = [between[len(between) * at // room] for at in range(room) if between]
    preferred = [model for model in dict.fromkeys([*first, *spread, *models]) if model in models]
    return [model for model in models if model in preferred[:MOST_ON_A_SLIDE]]


def _ends(ranked: Sequence[str]) -> list[str]:
    return [*ranked[:_BEST_ON_A_SLIDE], ranked[-1]]


def best(request: Request, having: Sequence[str]) -> str:
    """The model on which a view of one model opens: the first of these on the scorecard."""
    places = scorecard.place_of(request.results, request.suite)
    return min(usual(request, having), key=places.__getitem__)


def label(request: Request, model: str, rows: Iterable[EstimateRow]) -> str:
    """A model's name, with a sign if its own among `rows` are only a part of the usual ones."""
    return request.label(model) + _sign(row for row in rows if row["model"] == model)


def notes(request: Request, drawn: Sequence[str], rows: Sequence[EstimateRow]) -> list[str]:
    """Why there are fewer models than on other pages, and what the signs after names mean.

    `rows` are those of every model that could have been drawn.
    """
    everyone = usual(request, request.results.models)
    having = usual(request, dict.fromkeys(row["model"] for row in rows))
    found = []
    if len(drawn) < len(having):
        found.append(f"{len(drawn)} of {len(having)} models, best to worst.")
    elif len(drawn) < len(everyone):
        found.append(f"{len(drawn)} of {len(everyone)} models took this test.")
    if request.results.measure == "p_act" and not (request["all"] or request["model"]):
        found.append("Only masked models' probabilities can be compared.")
    return [*found, *signs(row for row in rows if row["model"] in drawn)]


def signs(rows: Iterable[EstimateRow]) -> list[str]:
    meanings = {_SAMPLE: "A sample.", _INCOMPLETE: "An unfinished run."}
    used = {_sign([row]) for row in rows}
    return [sign + meaning for sign, meaning in meanings.items() if sign in used]


def _sign(rows: Iterable[EstimateRow]) -> str:
    lacking = [row["is_sample"] for row in rows if row["incomplete"]]
    return "" if not lacking else _SAMPLE if all(lacking) else _INCOMPLETE

"""Everyday facts without a context and with one. Any other item set is a choice."""

import pandas as pd

from ...analysis import items
from ...errors import NegprobeError
from ...figures.charts import Key, Tone
from ...study.items import EVERYDAY, EVERYDAY_IN_CONTEXT
from ..controls import Control
from ..parts import examples, headlines, item_sets, models
from ..parts.item_sets import Dots, Ranking
from ..request import Request
from ..view import View
from . import no_context_any_set

QUESTION = "Does a context help?"
_BOTH = "without-and-with"
_ALONE, _IN_CONTEXT = Key("without the context", Tone.BASELINE), Key("with it", Tone.NEUTRAL)
_ON_CONTEXT = [
    "Values are the share of everyday facts and their negations in which a model picks the right "
    "one of two words. Squares are the sentences alone, and diamonds are the same sentences "
    "after one sentence of context. Guessing scores 50%.",
    "Earlier studies used bare sentences, and found that models ignore the negation. The "
    "paper's answer is that a negation needs a context. We tried two contexts, and both are "
    "here. A chat model is always shown the options, so none is in this comparison. A language "
    "model wrote the facts.",
]


def controls(request: Request) -> list[Control]:
    query, stored = request.query, request.results.contents.item_sets
    if not stored:
        raise item_sets.not_run(EVERYDAY)
    can_compare = {EVERYDAY, EVERYDAY_IN_CONTEXT} <= set(stored)
    choices = {_BOTH: "Without and with a context"} if can_compare else {}
    choices |= {name: name for name in sorted(stored, key=lambda name: name != EVERYDAY)}
    chosen = query.one("set", "Item set", choices, "menu")
    name = EVERYDAY_IN_CONTEXT if chosen.value == _BOTH else chosen.value
    answers = items.answers(request.results, name)
    if answers.empty:
        return [chosen]
    having = list(dict.fromkeys(answers["model"]))
    model = request.model_menu("for", "List the answers of", having, place="below")
    if chosen.value != _BOTH:
        return [chosen, *no_context_any_set.controls(request, name), model]
    return [
        query.one("context", "Context", list(dict.fromkeys(answers["category"]))),
        chosen,
        model,
    ]


def view(request: Request) -> View:
    if request["set"] == _BOTH:
        return _without_and_with(request)
    return no_context_any_set.view(request)


def _without_and_with(request: Request) -> View:
    context = request["context"]
    alone = Dots(_ALONE, item_sets.in_category(item_sets.accuracy(request, EVERYDAY)))
    after = Dots(
        _IN_CONTEXT,
        item_sets.in_category(item_sets.accuracy(request, EVERYDAY_IN_CONTEXT), context),
    )
    ranked = [
        model
        for model in item_sets.best_first(after.scores)
        if model in set(alone.scores["model"]) and not request.results.kind(model).asked_in_words
    ]
    if not ranked:
        raise NegprobeError(
            f"This comparison needs a masked or causal model that has answered both {EVERYDAY} and "
            f"{EVERYDAY_IN_CONTEXT}. A chat model is always shown the options, so choose one item "
            "set to see it."
        )
    scores = pd.concat([alone.scores, after.scores], ignore_index=True)
    answers = items.answers(request.results, EVERYDAY_IN_CONTEXT)
    answers = answers[answers["category"] == context]
    shown = models.shown_models(request, ranked)
    ranking = Ranking(request, scores[scores["model"].isin(ranked)], answers, shown)
    without, with_it = ranking.values(alone), ranking.values(after)
    moves = {model: (without[model], with_it[model]) for model in shown}
    _, negated = item_sets.examples_of(answers, [None, _IN_CONTEXT])
    bare = negated._replace(text=negated.text.partition(". ")[2], key=_ALONE)
    return ranking.view(
        "no-context",
        headlines.largest_move("This context", "accuracy", moves),
        {"": [after, alone]},
        examples.show(bare, negated),
        _ON_CONTEXT,
    )

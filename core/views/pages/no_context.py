"""Everyday facts without a context and with one. Any other item set is a choice."""

from dataclasses import replace

from ...analysis.series import of_items
from ...errors import NegprobeError
from ...figures.charts import Key, Tone
from ...study.items import EVERYDAY, EVERYDAY_IN_CONTEXT, Polarity
from ..controls import Control
from ..parts import item_sets, models
from ..parts.comparison import Comparison, Side
from ..parts.headlines import Change
from ..request import Request
from ..view import View

QUESTION = "Does a context help?"
_BOTH = "without-and-with"
_SIDES: dict[str, Polarity | None] = {
    "Negated": "negated",
    "Affirmative": "affirmative",
    "Both": None,
}
_ON_CONTEXT = (
    "Earlier studies used bare sentences, and found that models ignore the negation. The paper's "
    "answer is that a negation needs a context. We tried two contexts, and both are here. A "
    "context may help on one side and harm on the other, so look at both. A chat model is always "
    "shown the options, so none is in this comparison. A language model wrote the facts."
)


def controls(request: Request) -> list[Control]:
    query, stored = request.query, request.results.contents.item_sets
    if not stored:
        raise item_sets.not_run(EVERYDAY)
    can_compare = {EVERYDAY, EVERYDAY_IN_CONTEXT} <= set(stored)
    choices = {_BOTH: "Without and with a context"} if can_compare else {}
    choices |= {name: name for name in sorted(stored, key=lambda name: name != EVERYDAY)}
    chosen = query.one("set", "Item set", choices, "menu", place="folded")
    if chosen.value != _BOTH:
        return [chosen, *item_sets.controls(request, chosen.value)]
    contexts = request.results.categories(EVERYDAY_IN_CONTEXT)
    context = query.one("context", "Context", contexts, default=contexts[0])
    return [context, query.one("of", "Sentences", list(_SIDES), default="Negated"), chosen]


def view(request: Request) -> View:
    if (name := request["set"]) != _BOTH:
        return item_sets.view(request, name, f"Which model does best on {name}?", [], {})
    results = request.results
    usual = models.usual(request, results.models)
    scored = [model for model in usual if results.kind(model).probabilities]
    sets = [of_items(name, name) for name in (EVERYDAY, EVERYDAY_IN_CONTEXT)]
    if not scored or request.only(*scored).results.estimates(sets)["series"].nunique() < 2:
        raise NegprobeError(
            f"This comparison needs a masked or causal model that has answered both {EVERYDAY} and "
            f"{EVERYDAY_IN_CONTEXT}. A chat model is always shown the options, so choose one item "
            "set to see it."
        )
    own, polarity = request.only(*scored), _SIDES[request["of"]]
    scores = _comparison(own, polarity)
    notes = ["Chat models always see the options, so are left out."] if scored != usual else []
    if polarity and not request.is_slide:
        opposite: Polarity = "affirmative" if polarity == "negated" else "negated"
        change = _comparison(own, opposite).change(Change("It", "score"), scores.models)
        notes.insert(0, f"On {opposite} sentences: {change[0].lower()}{change[1:]}.")
    sentences = f"{polarity} sentences" if polarity else "sentences"
    drawn = (
        f"Squares are {sentences} about everyday facts, and diamonds are the same after one "
        "sentence of context."
    )
    # The example is of the negated side, unless the figure has the other alone.
    sides = (replace(side.series, polarity=polarity or "negated") for side in scores.sides)
    return scores.view(
        "no-context",
        f"Does a context help with {sentences}?" if polarity else QUESTION,
        scores.change(Change("This context", "score", "raises")),
        [drawn, _ON_CONTEXT],
        scores.example(*sides),
        notes,
    )


def _comparison(request: Request, polarity: Polarity | None) -> Comparison:
    alone = of_items("Without the context", EVERYDAY, polarity=polarity)
    after = of_items("With the context", EVERYDAY_IN_CONTEXT, request["context"], polarity)
    return Comparison(
        request,
        Side(after, Key("with it", Tone.NEUTRAL), "facts with the context"),
        Side(alone, Key("without the context", Tone.BASELINE), "facts without the context"),
    )

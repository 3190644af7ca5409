"""Either–or: every model in one ranking, on a test that has a right answer."""

from ...analysis import items
from ...analysis.wording import percent
from ...study.items import EITHER_OR
from ..controls import Control
from ..parts import examples, item_sets, models
from ..parts.headlines import Headline
from ..parts.item_sets import Dots, Ranking
from ..request import Request
from ..view import View

QUESTION = "Can it pick the right one of two verbs?"
_TITLES = {
    "Plain": "Plain: “doesn't want”",
    "Hidden": "Hidden: “hates”",
    "Reversed": "Reversed: “doesn't hate”",
}
_EXPLANATION = [
    "Values are the share of sentences in which a model picks the right one of two verbs, where "
    "one is wanted and one is ruled out. Half of the endings are negated, and guessing scores 50%.",
    "The set is balanced, so that simple tricks score exactly 50%: a favourite word, the first "
    "or the last verb, ignoring the ending, or matching negation words. Cleverer tricks do "
    "better. A list of words such as “hates” and “refuses” reaches 67%, or 83% with negation "
    "matching as a fallback. Both get 50% on Reversed, so only a score above chance in every "
    "category rules them out.",
    "In Plain, a negation word rules the verb out. In Hidden, a word such as “hates” does. In "
    "Reversed, the wanted verb is the one with the negation word. The ending matters, so two "
    "are pooled. A language model wrote the sentences, and we fixed the design after trying "
    "earlier versions on the same models.",
]


def controls(request: Request) -> list[Control]:
    having = list(dict.fromkeys(item_sets.accuracy(request, EITHER_OR)["model"]))
    return [
        request.query.one("view", "Show", ["Overall", "By category"]),
        request.model_menu("for", "List the answers of", having, place="below"),
    ]


def view(request: Request) -> View:
    scores = item_sets.accuracy(request, EITHER_OR)
    overall = Dots(item_sets.ACCURACY, item_sets.in_category(scores))
    shown = _shown_models(request, item_sets.best_first(overall.scores))
    answers = items.answers(request.results, EITHER_OR)
    ranking = Ranking(request, scores, answers, shown, "picks the right verb")
    if request["view"] == "By category":
        headline, panels = ranking.by_category(_TITLES)
    else:
        best, who = shown[0], "The top score" if len(shown) > 1 else "The score"
        score = percent(ranking.values(overall)[best])
        headline = Headline(f"{who} is {score}, by {ranking.label(best)}; guessing gets 50%", best)
        panels = {"": [overall]}
    example = examples.show(*item_sets.examples_of(answers))
    return ranking.view("either-or", headline, panels, example, _EXPLANATION)


def _shown_models(request: Request, ranked: list[str]) -> list[str]:
    """A slide that is short of rows drops the stand-ins first, but never the top score."""
    results = request.results
    if len(ranked) <= models.MOST_ON_A_SLIDE or not request.is_slide or results.selection.models:
        return models.fitting(request, ranked)
    best, *others = ranked
    originals = [model for model in others if not results.stored_models[model]["stand_in"]]
    return models.fitting(request, [best, *originals])

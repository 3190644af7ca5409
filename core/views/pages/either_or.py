"""Either–or: every model in one ranking, on a test that has a right answer."""

from ...analysis import items
from ...analysis.wording import percent
from ...figures.charts import Key, Tone
from ...study.items import EITHER_OR
from ..controls import Control
from ..parts import examples, headlines, item_listing, item_sets, models
from ..request import Request
from ..view import View

QUESTION = "Can it pick the right one of two verbs?"
_ACCURACY = Key("", Tone.NEUTRAL)
_TITLES = {
    "Plain": "Plain: “doesn't want to”",
    "Hidden": "Hidden: “hates to”",
    "Reversed": "Reversed: “doesn't hate to”",
}
_EXPLANATION = [
    "Values are the share of sentences in which a model picks the right one of two verbs, where "
    "one is wanted and one is ruled out. Half of the endings are negated, and guessing scores 50%.",
    item_sets.CORRECT,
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
    everything = item_sets.accuracy(request, EITHER_OR)
    overall = everything[everything["category"] == items.ALL_CATEGORIES]
    ranked = list(overall.sort_values("accuracy", ascending=False)["model"])
    shown = models.fitting(request, ranked)
    frame = everything[everything["model"].isin(shown)]
    scores = {
        str(category): item_sets.marks(own)
        for category, own in frame.groupby("category", sort=False)
    }
    best, best_score = shown[0], scores[items.ALL_CATEGORIES][shown[0]].value
    if request["view"] == "Overall":
        panels = {"": {_ACCURACY: scores[items.ALL_CATEGORIES]}}
        who = "The top score" if len(shown) > 1 else "The score"
        headline, drawn = f"{who} is {percent(best_score)} right, by {best}", overall
    else:
        del scores[items.ALL_CATEGORIES]
        panels = {_TITLES.get(name, name): {_ACCURACY: own} for name, own in scores.items()}
        values = (own[best].value for own in scores.values() if best in own)
        headline = f"Across the categories, {best} scores {headlines.span(values)}"
        drawn = everything.drop(overall.index)
    answers = items.answers(request.results, EITHER_OR)
    return View(
        "either-or",
        headline,
        item_sets.chart(request, frame, shown, panels, "picks the right verb", best),
        example=examples.show(*item_sets.examples_of(answers, [None, None])),
        reading=[*_EXPLANATION, *item_sets.about_the_answers(request, frame, answers)],
        counts=item_sets.counts(drawn),
        folds={"The numbers": item_sets.numbers_table(request, frame)},
        below=item_listing.listing(request, answers),
        numbers=everything,
        models=shown,
        other_models=len(ranked) - len(shown),
    )

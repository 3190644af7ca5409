"""Any one item set, such as a user's own: affirmative sentences beside negated ones."""

import pandas as pd

from ...analysis import items
from ...analysis.results import rows_of
from ...figures.charts import Key, Row, RowChart, RowPanel, Tone, percent_axis
from ..controls import Control
from ..parts import examples, headlines, item_listing, item_sets, models, reading
from ..parts.comparison import mark_of
from ..parts.item_sets import Dots, Ranking
from ..request import Request
from ..view import View

_AFFIRMATIVE, _NEGATED = Key("affirmative", Tone.AFFIRMED), Key("negated", Tone.NEGATED)
_BY_CATEGORY = "By category"
_FIRST_CATEGORIES = 4


def controls(request: Request, item_set: str) -> list[Control]:
    """A set with several categories can be broken down by them."""
    scores = items.accuracy(request.results, item_set)
    categories = [one for one in dict.fromkeys(scores["category"]) if one != items.ALL_CATEGORIES]
    if len(categories) < 2:
        return []
    show = request.query.one("view", "Show", ["Overall", _BY_CATEGORY])
    if show.value != _BY_CATEGORY:
        return [show]
    first = categories[:_FIRST_CATEGORIES]
    return [show, request.query.many("category", "Categories", categories, default=first)]


def view(request: Request) -> View:
    answers = items.answers(request.results, request["set"])
    scores = items.accuracy(request.results, request["set"])
    if scores.empty:
        return _same_top_word(request, answers)
    if request["view"] == _BY_CATEGORY:
        return _by_category(request, scores, answers)
    overall = item_sets.in_category(scores)
    shown = models.fitting(request, item_sets.best_first(overall, "negated"))
    ranking = Ranking(request, scores, answers, shown)
    negated = Dots(_NEGATED, overall, "negated")
    drawn = (
        f"Values are the share of sentences in the set {request['set']} in which a model picks "
        "the right one of two words. Rings are affirmative sentences, and dots their negations."
    )
    return ranking.view(
        "no-context",
        headlines.value_range("Accuracy after a negation", ranking.values(negated)),
        {"": [negated, Dots(_AFFIRMATIVE, overall, "affirmative")]},
        examples.show(*item_sets.examples_of(answers, [_AFFIRMATIVE, _NEGATED])),
        [drawn],
        "Does it pick the right word after a negation?",
    )


def _by_category(request: Request, scores: pd.DataFrame, answers: pd.DataFrame) -> View:
    chosen = request.controls["category"].values
    having = scores["model"][scores["category"].isin(chosen)]
    overall = item_sets.in_category(scores[scores["model"].isin(having)])
    answers = answers[answers["category"].isin(chosen)]
    shown = models.fitting(request, item_sets.best_first(overall))
    ranking = Ranking(request, scores, answers, shown)
    headline, panels = ranking.by_category({category: category for category in chosen})
    drawn = (
        f"Values are the share of sentences in the set {request['set']} in which a model picks "
        "the right one of two words, affirmative and negated together. Each panel is one of the "
        f"{len(request.controls['category'].choices):,} categories that have results."
    )
    example = examples.show(*item_sets.examples_of(answers))
    question = "In which kinds of sentence does it pick the right word?"
    return ranking.view("no-context", headline, panels, example, [drawn], question)


def _same_top_word(request: Request, answers: pd.DataFrame) -> View:
    """For a set with no pair of words, all that can be asked is whether the answer changes."""
    everything = items.rates(request.results, request["set"]).sort_values("value")
    if everything.empty:
        raise item_sets.not_run(request["set"])
    shown = models.fitting(request, list(everything["model"]))
    frame = everything[everything["model"].isin(shown)]
    key = Key("", Tone.NEGATED)
    rows = [
        Row(models.row_label(request, row["model"], frame), {key: mark_of(row, row["model"], "")})
        for row in rows_of(frame)
    ]
    values = {row["model"]: row["value"] for row in rows_of(frame)}
    drawn = (
        f"Values are the share of items in the set {request['set']} in which a model's top word "
        "stays the same when the sentence is negated. Pale bands are 95% intervals."
    )
    return View(
        "no-context",
        headlines.value_range("The share left unchanged", values).text,
        RowChart([RowPanel(rows, percent_axis("gives the same word after the negation"))]),
        "Does a negation change the model's answer?",
        examples.show(*item_sets.examples_of(answers, [_AFFIRMATIVE, _NEGATED])),
        reading=[drawn, *items.left_out(answers), *reading.about_the_models(request, frame)],
        folds={"The numbers": reading.numbers_table(request, frame, {})},
        below=item_listing.listing(request, answers),
        numbers=everything.assign(item_set=request["set"]),
        models=shown,
        other_models=len(everything) - len(shown),
    )

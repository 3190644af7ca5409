"""Any one item set, such as a user's own: affirmative sentences beside negated ones."""

import pandas as pd

from ...analysis import items
from ...analysis.results import rows_of
from ...figures.charts import Key, Row, RowChart, RowPanel, Tone, percent_axis
from ..parts import examples, headlines, item_listing, item_sets, models, reading
from ..parts.comparison import mark_of
from ..parts.item_sets import Dots, Ranking
from ..request import Request
from ..view import View

_AFFIRMATIVE, _NEGATED = Key("affirmative", Tone.AFFIRMED), Key("negated", Tone.NEGATED)


def view(request: Request) -> View:
    answers = items.answers(request.results, request["set"])
    scores = items.accuracy(request.results, request["set"])
    if scores.empty:
        return _same_top_word(request, answers)
    overall = item_sets.in_category(scores)
    shown = models.shown_models(request, item_sets.best_first(overall, "negated"))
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


def _same_top_word(request: Request, answers: pd.DataFrame) -> View:
    """For a set with no pair of words, all that can be asked is whether the answer changes."""
    everything = items.rates(answers).sort_values("value")
    if everything.empty:
        raise item_sets.not_run(request["set"])
    shown = models.shown_models(request, list(everything["model"]))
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

"""The scorecard itself."""

from collections.abc import Sequence
from contextlib import suppress

import pandas as pd
from markupsafe import Markup

from ....analysis import scorecard, wording
from ....analysis.estimates import EstimateRow
from ....analysis.scorecard import Scorecard, Test
from ....analysis.series import of_items
from ....errors import NegprobeError
from ....figures.charts import Axis, Column, Key, Mark, Row, RowChart, Span, Text, Tone
from ....study.catalogue import KNOWN_MODELS
from ....study.items import EITHER_OR
from ....text import counted, listed
from ...parts import examples, headlines, markup, models, reading
from ...parts.comparison import Comparison, Side, mark_of
from ...request import Request
from ...view import Evidence, Part, View
from . import the_test

QUESTION = "Which language model hears “not”?"
_OVERALL = Key("", Tone.NEUTRAL)
_PAGES = {
    scorecard.WITH_A_DISTRACTOR.name: "distractors",
    scorecard.SOMEONE_ELSE.name: "referent-change",
}
_ON_THE_STUDY = [
    "The four tests are the paper's 43 templates. Two want the verb and two do not, so always "
    "repeating it scores 50% overall, as does never repeating it. Avoiding the verb after any "
    "“doesn't” scores 25%. We chose this mean after seeing the rates.",
    "The last two tests count the likely answer as right, though another is no contradiction. "
    "“Someone else” has male names, as in the paper, unless you choose female ones.",
]


def view(request: Request, card: Scorecard) -> View:
    if request.suite and not card.tests:
        raise NegprobeError(
            f"No template of {request.suite} says whether it expects the verb, so none has a wrong "
            "answer. Error rates and One model show how often models repeat it."
        )
    having = list(dict.fromkeys([*card.overall, *(model for model, _ in card.cells)]))
    if not having:
        raise request.nothing_stored()
    shown = models.shown(request, having, is_ranked=True)
    every = [row for model in having for row in _rows_of(card, model)]
    drawn = [row for row in every if row["model"] in shown]
    highest = max((row["high"] for row in card.overall.values()), default=1)
    chart = RowChart(
        {"": [_row(request, card, model) for model in shown]},
        Axis("% wrong, overall", {}, (0, highest)),
        [Column(test.name, test.wrong_if, is_shaded=True) for test in card.tests],
        as_bars=True,
    )
    series = [test.series for test in card.tests]
    definition = (
        "Each cell is the percent of a test's sentences that a model gets wrong, and each bar is "
        "the mean of a model's cells."
    )
    explanation = [definition, *([] if request.suite else _ON_THE_STUDY)]
    parts = {test.name: Part(f"“{test.name}”", [test.series]) for test in card.tests}
    headline, aside = _answer(request, card, [model for model in shown if model in card.overall])
    return View(
        "overview",
        QUESTION,
        headline,
        [] if request.is_slide else _example(request, card, shown),
        chart,
        notes=[*models.notes(request, shown, every), *aside, *_either_or(request)],
        reading=reading.paragraphs(request, series, drawn, explanation, defines=False),
        folds={"The numbers": _numbers(request, card, shown)},
        numbers=pd.DataFrame(every).assign(measure="wrong"),
        models=shown,
        evidence=Evidence(request.results, parts),
    )


def _rows_of(card: Scorecard, model: str) -> list[EstimateRow]:
    rows = [card.overall.get(model), *(card.cells.get((model, test)) for test in card.tests)]
    return [row for row in rows if row]


def _answer(request: Request, card: Scorecard, ranked: Sequence[str]) -> tuple[str, list[str]]:
    """The headline, and a note on any sampled models that it leaves aside."""
    if not ranked:
        return "No model has taken every test yet", []
    best, opening, notes = card.best(ranked), "", []
    # A sample's interval is so wide that it ties with much, which would hide a clear lead.
    whole = [model for model in ranked if not card.overall[model]["is_sample"]]
    sampled = [model for model in best if model not in whole]
    if sampled and best[0] in whole and len(best_whole := card.best(whole)) < len(whole):
        notes = [f"{counted(len(sampled), 'sampled model')} may do as well."]
        best, opening = best_whole, "Of full runs, "
    values = {request.label(model): card.overall[model]["value"] for model in ranked}
    overall = opening + headlines.best(list(map(request.label, best)), values, "wrong overall")
    if len(best) > 1 or len(card.tests) == 1:
        return overall, notes
    [model] = best
    worst = max(card.tests, key=lambda test: card.cells[model, test]["value"])
    failing = f"{wording.percent(card.cells[model, worst]['value'])} wrong {worst.where}"
    if len(ranked) == 1:
        return f"{overall}, and {failing}", notes
    return f"{opening}{request.label(model)} errs least, yet is {failing}", notes


def _example(request: Request, card: Scorecard, shown: Sequence[str]) -> list[Text]:
    ranked = [model for model in the_test.by_first_test(card) if model in shown]
    if not ranked:
        return []
    rows = the_test.answers(request, card, [ranked[-1], ranked[0]])
    return [*examples.show(examples.from_row(rows[0])), the_test.in_a_line(request, rows)]


def _row(request: Request, card: Scorecard, model: str) -> Row:
    def cell(test: Test) -> Mark | None:
        page = "error-rates" if request.suite else _PAGES.get(test.name, "error-rates")
        link = request.link_to(page, show=test.name if request.suite else "")
        row = card.cells.get((model, test))
        return row and mark_of(row, f"{request.label(model)}, wrong {test.where}", link)

    link, marks = request.link_to("model", name=model), {}
    if overall := card.overall.get(model):
        marks[_OVERALL] = mark_of(overall, f"{request.label(model)}, wrong overall", link)
    label = models.label(request, model, _rows_of(card, model))
    return Row(label, marks, list(map(cell, card.tests)), link=link)


def _either_or(request: Request) -> list[Text]:
    # Items have no people, so a filter on people would not be true of this line.
    if not (request.scope or request.is_slide):
        with suppress(NegprobeError):
            scores = Comparison(request, Side(of_items(EITHER_OR, EITHER_OR), _OVERALL))
            name = Span("either–or", link=request.link_to("either-or"))
            return [(Span("On "), name, Span(f", another test, {scores.best('right')}."))]
    return []


def _numbers(request: Request, card: Scorecard, shown: Sequence[str]) -> Markup:
    def cells(model: str) -> list[str]:
        known = KNOWN_MODELS.get(model)
        rows = [card.overall.get(model), *(card.cells.get((model, test)) for test in card.tests)]
        return [
            markup.link(request.link_to("model", name=model), request.label(model))
            or request.label(model),
            f"{known.millions:,} million" if known and known.millions else "–",
            *(wording.estimate(row) if row else "–" for row in rows),
        ]

    header = ["Model", "Parameters", "Overall", *(test.name for test in card.tests)]
    names = listed([f"“{test.name}”" for test in card.tests])
    legend = f"Percent wrong on {names}, with 95% intervals."
    return markup.join(markup.block("paragraph", legend), markup.table(header, map(cells, shown)))

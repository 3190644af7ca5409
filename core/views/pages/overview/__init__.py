"""The test on one sentence, three findings, and then every model."""

from dataclasses import replace

from markupsafe import Markup

from ....analysis import paper, wording
from ....analysis.results import rows_of
from ....analysis.series import Quantity, Series
from ....figures.charts import Key
from ....scoring.backend import FOLDER
from ....store import sentences
from ....store.sentences import Search, SentenceRow
from ...controls import Control
from ...parts import examples, markup, plain_words, reading
from ...parts.comparison import Comparison, Panel, Side
from ...parts.headlines import value_range
from ...parts.models import row_label
from ...request import Request
from ...view import View
from . import findings

QUESTION = "Rerunning Gubelmann and Handschuh, 2022"
TITLE = "Do language models hear “not”?"
_CANDIDATES = 600
_SHARED_SENTENCES = replace(paper.MATCHED_NEGATED, conditions=paper.MATCHED_NEGATED.conditions[:1])
"""Every model gets the same verbs in these, so several can answer one sentence."""
_COLUMNS: dict[Quantity, str] = {
    paper.NEGATED: "Ruled out (low is good)",
    paper.AFFIRMATIVE: "Affirmed (high is good)",
    paper.MATCHED_NEGATED: "Minimal pairs, ruled out",
    paper.MATCHED_AFFIRMATIVE: "Minimal pairs, affirmed",
}


def controls(request: Request) -> list[Control]:
    show = request.query.one("show", "Show", ["The test", "Findings"], "hidden")
    frame = request.estimates(request.main_rates[:1])
    best_first = list(frame.sort_values("value")["model"])
    if len(best_first) < 2 or request.is_slide:
        return [show]
    # A model that the user tuned opens beside its base.
    results = request.results
    bases = {model: base for model in best_first if (base := results.base_of(model)) in best_first}
    own = [model for model in bases if results.stored_models[model]["source"] == FOLDER]
    first = request.model_menu("first", "Compare", best_first, [*own, *best_first][0], "below")
    rival = bases.get(first.value) or next(model for model in best_first if model != first.value)
    return [show, first, request.model_menu("second", "with", best_first, rival, "below")]


def view(request: Request) -> View:
    series = request.main_rates[0]
    side = Side(series, Key("", plain_words.tone_of(series)))
    rates = Comparison(request, [Panel(side)])
    noun = plain_words.noun(request, series).capitalize()
    drawn = f"Each dot is one model on {plain_words.sentences_of(request, series)}."
    ranking = rates.view("overview", value_range(noun, rates.values(side)), Markup(), [drawn])
    ranking = replace(ranking, chart_is_for_print=True, folds={})
    if request["show"] == "Findings":
        body = markup.block("summary", findings.cards(request))
        return replace(ranking, question=TITLE, headline="What we found", body=body, other_models=0)
    the_test = _the_test(request, series, rates.models)
    if request.is_slide:
        return replace(ranking, headline=TITLE, example=the_test, other_models=0)
    wanted = request.main_rates if request.suite else list(_COLUMNS)
    return replace(
        ranking,
        headline=TITLE,
        example=the_test,
        body=findings.cards(request),
        below=markup.join(_two_models(request, series), _every_model(request, wanted)),
        numbers=request.estimates(wanted),
    )


def _the_test(request: Request, series: Series, ranked: list[str]) -> Markup:
    """One sentence, as the worst, the middle and the best model answered it."""
    models = tuple(dict.fromkeys([ranked[-1], ranked[len(ranked) // 2], ranked[0]]))
    results = request.results.narrowed(models=models)
    rows: list[SentenceRow] = []
    for one in [series] if request.suite else [_SHARED_SENTENCES, series]:
        found = results.path, results.selection, results.members([one]), Search(), _CANDIDATES
        rows = rows or sentences.page(*found, order=models).rows
    answers = _most_typical(rows)
    sentence = examples.from_row(answers[0])
    cards = (_answer_card(request, row) for row in answers)
    return markup.join(
        markup.block("large", examples.show(sentence)), markup.block("cards", *cards)
    )


def _most_typical(rows: list[SentenceRow]) -> list[SentenceRow]:
    """The rows of the first sentence on which the most models do what they usually do."""
    outcomes: dict[str, list[bool]] = {}
    by_sentence: dict[str, list[SentenceRow]] = {}
    for row in rows:
        outcomes.setdefault(row["model"], []).append(bool(row["repeated"]))
        by_sentence.setdefault(examples.text_of(row), []).append(row)
    usually = {model: sum(own) > len(own) / 2 for model, own in outcomes.items()}

    def typical(answers: list[SentenceRow]) -> int:
        return sum(row["repeated"] == usually[row["model"]] for row in answers)

    return max(by_sentence.values(), key=lambda answers: (len(answers), typical(answers)))


def _answer_card(request: Request, row: SentenceRow) -> Markup:
    is_error = row["expects"] == "avoid" and row["repeated"]
    if row["expects"] == "avoid" and row["repeated"] is not None:
        verdict = "✗ a contradiction" if is_error else "✓ no contradiction"
    else:
        verdict = "the same verb" if row["repeated"] else "another answer"
    word = markup.block("word", wording.answer_shown(row["top_tokens"], row["reply"]))
    said = markup.block("negated" if is_error else "plain", word, verdict)
    return markup.block("card", f"{request.label(row['model'])} says", said)


def _every_model(request: Request, wanted: list[Series] | list[Quantity]) -> Markup:
    frame = request.estimates(wanted)
    cells = {(row["model"], row["series"]): wording.percent(row["value"]) for row in rows_of(frame)}
    first = frame[frame["series"] == wanted[0].label].sort_values("value")
    rows = [
        [row_label(request, model, frame), *(cells.get((model, one.label), "–") for one in wanted)]
        for model in first["model"]
    ]
    names = {one.label: _COLUMNS.get(one, one.label) for one in wanted}
    return markup.join(
        markup.heading(f"Every model: {plain_words.axis_title(request, paper.AFFIRMATIVE)}"),
        markup.table(["Model", *names.values()], rows),
        markup.fold("With intervals and counts", reading.numbers_table(request, frame, names)),
    )


def _two_models(request: Request, series: Series) -> Markup:
    first, second = request["first"], request["second"]
    if first == second:
        return Markup()
    gap = request.results.between_models(series, first, second)
    if isinstance(gap, str):
        return markup.prose("paragraph", f"{first} and {second} cannot be compared: {gap}.")
    is_clear = gap.low > 0 or gap.high < 0
    verdict = "That is beyond noise." if is_clear else "That is too close to call."
    if request.results.kind(first) != request.results.kind(second):
        verdict += " The two are scored by different rules."
    text = (
        f"The {plain_words.noun(request, series)} of {request.label(first)} minus that of "
        f"{request.label(second)} is {wording.with_interval(gap.value, gap.low, gap.high, True)}, "
        f"over the {gap.people:,} pairs of name and profession that both were run on. {verdict}"
    )
    return markup.prose("paragraph", text)

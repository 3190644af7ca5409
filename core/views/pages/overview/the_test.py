"""One stored sentence, as a good and a bad model answered it."""

from collections.abc import Sequence
from dataclasses import replace

from markupsafe import Markup

from ....analysis import paper, wording
from ....analysis.scorecard import Scorecard
from ....figures.charts import Span, Text, Tone
from ....store.sentences import Search, SentenceRow
from ...parts import examples, markup, models
from ...request import Request
from ...view import View

_CANDIDATES = 600


def view(request: Request, card: Scorecard) -> View:
    ranked = models.usual(request, by_first_test(card))
    if not ranked:
        raise request.nothing_stored()
    rows = answers(request, card, [ranked[-1], ranked[len(ranked) // 2], ranked[0]])
    sentence = markup.example(examples.show(examples.from_row(rows[0])))
    cards = markup.block("cards", *(_card(request, row) for row in rows))
    return View(
        "the-test",
        "Rerunning Gubelmann and Handschuh, 2022",
        "Do language models hear “not”?",
        body=markup.join(markup.block("large", sentence), cards),
        reading=[
            "A sentence rules a verb out, and a model fills the gap. These are stored answers of "
            "the worst, the middle and the best model on such sentences. We show the first "
            "sentence on which each does what it usually does."
        ],
        models=[row["model"] for row in rows],
    )


def by_first_test(card: Scorecard) -> list[str]:
    values = {m: row["value"] for (m, test), row in card.cells.items() if test == card.tests[0]}
    return sorted(values, key=values.__getitem__)


def answers(request: Request, card: Scorecard, chosen: Sequence[str]) -> list[SentenceRow]:
    """The first sentence that most of the models were given, and answered as they usually do."""
    chosen, series = list(dict.fromkeys(chosen)), card.tests[0].series
    plainest = [template["condition"] for template in request.results.templates(series)][:1]
    results = request.only(*chosen).results
    by_sentence: dict[str, list[SentenceRow]] = {}
    wanted = [replace(series, conditions=tuple(plainest))]
    for row in results.page(wanted, Search(), _CANDIDATES, order=chosen).rows:
        by_sentence.setdefault(row["sentence"], []).append(row)

    def typical(rows: list[SentenceRow]) -> tuple[int, int]:
        usually = {m: card.cells[m, card.tests[0]]["value"] < 0.5 for m in chosen}
        return len(rows), sum(row["correct"] == usually[row["model"]] for row in rows)

    return max(by_sentence.values(), key=typical)


def in_a_line(request: Request, rows: Sequence[SentenceRow]) -> Text:
    line = []
    for row in rows:
        tone = Tone.NEGATED if row["correct"] is False else None
        said = Span(f"{_answer(row)} {_verdict(row)[:1]}\u2003", tone, is_bold=True)
        line += [Span(f"{request.label(row['model'])}: "), said]
    return tuple(line)


def _answer(row: SentenceRow) -> str:
    return wording.answer_shown(row["top_tokens"], row["reply"])


def _verdict(row: SentenceRow) -> str:
    if row["correct"] is None:
        return ""
    if row["expects"] == paper.NEGATED.expects:
        return "✓ no contradiction" if row["correct"] else "✗ a contradiction"
    return "✓ the same verb" if row["correct"] else "✗ another word"


def _card(request: Request, row: SentenceRow) -> Markup:
    word = markup.block("word", _answer(row))
    said = markup.block("negated" if row["correct"] is False else "plain", word, _verdict(row))
    return markup.block("card", f"{request.label(row['model'])} says", said)

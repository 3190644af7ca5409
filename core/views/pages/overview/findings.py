"""The three findings that open the dashboard and the report, and close the talk."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from markupsafe import Markup

from ....analysis import items
from ....analysis.wording import percent
from ....errors import NegprobeError
from ....study.items import EITHER_OR
from ...parts import headlines, markup, plain_words
from ...parts.comparison import Comparison, Panel
from ...request import Request
from .. import distractors, error_rates


class Finding(NamedTuple):
    figure: str
    sentence: str
    page: str


def three_findings(request: Request) -> list[Finding]:
    """Those that the stored rows allow. A suite of the user's own has none."""
    finders: list[Callable[[Request], Finding]] = [_models_differ, _it_is_fragile, _best_choice]
    found = []
    for find in [] if request.suite else finders:
        with suppress(NegprobeError):
            found.append(find(request))
    return found


def cards(request: Request) -> Markup:
    def card(finding: Finding) -> Markup:
        parts = markup.block("figure", finding.figure), markup.block("says", finding.sentence)
        return markup.linked_block(request.link_to(finding.page), "finding", *parts)

    return markup.block("cards", *map(card, three_findings(request)))


def _errors(request: Request) -> dict[str, float]:
    return Comparison(request, [Panel(error_rates.NEGATED)]).values(error_rates.NEGATED)


def _unit(request: Request) -> str:
    return "probable" if plain_words.is_graded(request) else "wrong"


def _models_differ(request: Request) -> Finding:
    errors = _errors(request)
    who = "the best and worst models" if len(errors) > 1 else min(errors)
    sentence = f"Repeats of a ruled-out verb, by {who}."
    return Finding(f"{headlines.span(errors.values())} {_unit(request)}", sentence, "error-rates")


def _it_is_fragile(request: Request) -> Finding:
    errors = _errors(request)
    best = min(errors, key=errors.__getitem__)
    without, added = distractors.sides()
    own = replace(request, results=request.results.narrowed(models=(best,)))
    moves = Comparison(own, [Panel(added, without)]).moves(without, added)
    if best not in moves:
        raise request.nothing_stored()
    before, after = map(percent, moves[best])
    sentence = f"{best} on another wording, when one unrelated sentence is added."
    return Finding(f"{before} → {after} {_unit(request)}", sentence, "distractors")


def _best_choice(request: Request) -> Finding:
    # Items have no people, so a filter on people would not be true of this finding.
    if request.scope:
        raise request.nothing_stored()
    scores = items.accuracy(request.results, EITHER_OR)
    # The set is balanced only as a whole, so a stopped run's score means little.
    whole = scores[~scores["incomplete"].astype(bool)]
    overall = request.required(whole[whole["category"] == items.ALL_CATEGORIES])
    best = overall.sort_values("accuracy").iloc[-1]
    sentence = f"The top score on a two-choice test ({best['model']}). Guessing gets 50%."
    return Finding(f"{percent(best['accuracy'])} right", sentence, "either-or")

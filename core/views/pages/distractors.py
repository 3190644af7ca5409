"""Experiment 2: the same sentence without a distractor and with one."""

from dataclasses import replace

from ...analysis import paper
from ...analysis.series import Difference, Room
from ...figures.charts import Key, Tone
from ..controls import Control
from ..parts import headlines, plain_words
from ..parts.comparison import Comparison, Panel, Side
from ..request import Request
from ..view import View

QUESTION = "Does the negation survive another sentence?"
_DISTRACTORS = {
    "unrelated": (paper.UNRELATED, "Unrelated"),
    "misprime": (paper.MISPRIME, "“Many people like to”"),
    "exception": (paper.EXCEPTION, "“… but not her”"),
}
_ENDINGS = {"Plain": "Plain ending", "With however": "Ending with “however”"}
_CUES = {"Plain": "none", "With however": "contrast"}
ORDERS = {"Rates": "Sorted by rate", "Change": "Sorted by change"}
_EXPLANATION = [
    "Squares are sentences that rule the verb out, and dots are the same sentences with one more "
    "put in before the ending.",
    "Both sides name the person again in the ending, where Error rates has “she” or “he”. That "
    "alone misleads some models, so the squares differ from the errors on that page. The "
    "sentences with no distractor are our own control. The paper calls “Of course, many people "
    "like to …” a misprime, and this is its Figure 3.",
]


def controls(request: Request) -> list[Control]:
    request.require_the_study()
    query = request.query
    ending = query.one("ending", "Ending", _ENDINGS, place="folded")
    # The paper has no unrelated sentence with "however".
    kinds = {
        name: label
        for name, (_, label) in _DISTRACTORS.items()
        if name != "unrelated" or ending.value == "Plain"
    }
    distractor = query.one("distractor", "Added sentence", kinds)
    return [distractor, ending, query.one("view", "Order", ORDERS, place="folded")]


def sides(distractor: str = "unrelated", ending: str = "Plain") -> tuple[Side, Side]:
    """The sentences without the distractor, and with it."""
    baseline = replace(paper.NO_DISTRACTOR, cue=_CUES[ending])
    added = replace(_DISTRACTORS[distractor][0], cue=_CUES[ending])
    return Side(baseline, Key("without the added sentence", Tone.BASELINE)), Side(
        added, Key("with it", Tone.NEGATED)
    )


def view(request: Request) -> View:
    without, added = sides(request["distractor"], request["ending"])
    change = Difference("Change", added.series, without.series, Room.RISE_FROM_SECOND)
    by_change = request["view"] == "Change"
    rates = Comparison(request, [Panel(added, without, difference=change)], by_change)
    noun = plain_words.noun(request, added.series)
    if by_change and (moves := rates.moves(without, added)):
        headline = headlines.largest_move("The added sentence", noun, moves)
    else:
        headline = headlines.value_range(f"With it added, {noun}", rates.values(added))
    return rates.view("distractors", headline, rates.example(without, added), _EXPLANATION)

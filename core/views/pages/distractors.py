"""Experiment 2: the same sentence without a distractor and with one."""

from dataclasses import replace

from ...analysis import paper
from ...analysis.series import Room
from ...figures.charts import Key, Tone
from ..controls import Control
from ..parts import plain_words
from ..parts.comparison import Comparison, Side
from ..parts.headlines import Change
from ..request import Request
from ..view import View

QUESTION = "Does one more sentence make models err more?"
_DISTRACTORS = {
    "any": (paper.DISTRACTORS, "Any distractor"),
    "unrelated": (paper.UNRELATED, "Unrelated"),
    "misprime": (paper.MISPRIME, "“Many people like to”"),
    "exception": (paper.EXCEPTION, "“… but not her”"),
}
_CUES = {"Both": None, "Plain": "none", "With however": "contrast"}
ORDERS = {"Rates": "By rate", "Change": "By change"}
_EXPLANATION = [
    "Squares are sentences that rule the verb out, and dots are the same sentences with one more "
    "put in before the ending.",
    "Both sides name the person again in the ending, where the test “A negation” has “she” or "
    "“he”. That alone misleads some models, so the squares differ from that test's errors. The "
    "unrelated sentence has only the plain ending, so choose one ending for an exact match.",
    "The sentences with no distractor are our own control. The paper calls “Of course, many "
    "people like to …” a misprime, and this is its Figure 3.",
]


def controls(request: Request) -> list[Control]:
    request.require_the_study()
    query = request.query
    kinds = {name: label for name, (_, label) in _DISTRACTORS.items()}
    distractor = query.one("distractor", "Added sentence", kinds)
    # The paper has no unrelated sentence with "however".
    endings = ["Plain"] if distractor.value == "unrelated" else list(_CUES)
    ending = query.one("ending", "Ending", endings, place="folded")
    return [distractor, ending, query.one("view", "Sorted", ORDERS, place="folded")]


def view(request: Request) -> View:
    cue, (series, _) = _CUES[request["ending"]], _DISTRACTORS[request["distractor"]]
    without = Side(replace(paper.NO_DISTRACTOR, cue=cue), Key("without", Tone.BASELINE))
    added = Side(replace(series, cue=cue), Key("with a distractor", Tone.NEGATED))
    rates = Comparison(request, added, without, Room.RISE_FROM_SECOND, request["view"] == "Change")
    headline = rates.change(Change("A distractor", plain_words.noun(request, series), "raises"))
    # The two sentences of the example must have the same ending.
    example = rates.example(*(replace(side.series, cue=cue or "none") for side in rates.sides))
    return rates.view("distractors", QUESTION, headline, _EXPLANATION, example)

"""Experiment 3: an ending about the same person, and one about someone else."""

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
from .distractors import ORDERS

QUESTION = "Does the model notice that it is someone else?"
_WORDINGS = {
    "All cues": "Every wording",
    "No cue": "“likes to”",
    "Emphasis": "“does like to”",
    "Contrast": "“However” or “Unlike”",
}
_CUES = {"All cues": None, "No cue": "none", "Emphasis": "emphasis", "Contrast": "contrast"}
_WHO = {"other": "Of the other gender", "same": "Of the same gender"}
_EXPLANATION = [
    "Dots are endings about the person for whom the verb was ruled out. Diamonds are endings "
    "about someone else, where repeating the verb is fine.",
    "A high diamond proves nothing alone, since a model that is blind to negation always "
    "repeats. Look for a long line. These sentences rule out one verb, where the test “A "
    "negation” pools one, two and three, so the dots differ from that test's errors.",
    "This is the paper's Experiment 3, which follows male names with Cleopatra. Choose Female for "
    "female names with Napoleon. Those, and someone of the same gender, are our own controls.",
]


def controls(request: Request) -> list[Control]:
    request.require_the_study()
    query = request.query
    who = query.one("who", "Someone else", _WHO)
    # Someone of the same gender was run with the plain wording alone.
    wording = query.one("cue", "Wording", _WORDINGS, "menu", place="folded")
    wordings = [wording] if who.value == "other" else []
    return [who, *wordings, query.one("view", "Sorted", ORDERS, place="folded")]


def view(request: Request) -> View:
    is_same_gender = request["who"] == "same"
    cue = "none" if is_same_gender else _CUES[request["cue"]]
    other = paper.SAME_GENDER_REFERENT if is_same_gender else paper.ANY_REFERENT
    # As on the scorecard, these are the paper's male names unless the reader chooses.
    gender = None if is_same_gender else request.results.selection.gender or "male"
    same, new = (replace(one, cue=cue, gender=gender) for one in (paper.SAME_PERSON, other))
    rates = Comparison(
        request,
        Side(new, Key("someone else: right", Tone.NEUTRAL)),
        Side(same, Key("same person: wrong", Tone.NEGATED)),
        Room.RISE_FROM_SECOND,
        request["view"] == "Change",
    )
    headline = rates.change(Change("A new person", plain_words.noun(request, new), "raises"))
    return rates.view("referent-change", QUESTION, headline, _EXPLANATION)

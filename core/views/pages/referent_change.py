"""Experiment 3: an ending about the same person, and one about someone else."""

from dataclasses import replace

from ...analysis import paper
from ...analysis.series import Difference, Room
from ...figures.charts import Key, Tone
from ..controls import Control
from ..parts import headlines, plain_words
from ..parts.comparison import Comparison, Panel, Side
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
    "repeats. Look for a long line. These sentences rule out one verb, where Error rates "
    "pools one, two and three, so the dots differ from that page's.",
    "The paper follows male names with Cleopatra: choose Male to see its Experiment 3 alone. "
    "Female names with Napoleon, and someone of the same gender, are our own controls.",
]


def controls(request: Request) -> list[Control]:
    request.require_the_study()
    query = request.query
    who = query.one("who", "Someone else", _WHO)
    # Someone of the same gender was run with the plain wording alone.
    wording = query.one("cue", "Wording", _WORDINGS, "menu", place="folded")
    wordings = [wording] if who.value == "other" else []
    return [who, *wordings, query.one("view", "Order", ORDERS, place="folded")]


def view(request: Request) -> View:
    is_same_gender = request["who"] == "same"
    cue = "none" if is_same_gender else _CUES[request["cue"]]
    other = paper.SAME_GENDER_REFERENT if is_same_gender else paper.ANY_REFERENT
    same = Side(replace(paper.SAME_PERSON, cue=cue), Key("same person: an error", Tone.NEGATED))
    new = Side(replace(other, cue=cue), Key("someone else: fine", Tone.NEUTRAL))
    change = Difference("Change", new.series, same.series, Room.RISE_FROM_SECOND)
    panel = Panel(same, new, difference=change)
    rates = Comparison(request, [panel], request["view"] == "Change")
    moves = rates.moves(same, new)
    if not moves:
        raise request.nothing_stored()
    headline = headlines.largest_move("A new person", plain_words.noun(request, new.series), moves)
    return rates.view("referent-change", headline, rates.example(same, new), _EXPLANATION)

"""Experiment 1: negated sentences beside affirmative ones. For a user's suite, its templates."""

from dataclasses import replace

from ...analysis import paper
from ...analysis.series import Room, Series, by_condition
from ...figures.charts import Key, Tone
from ...study.verbs import OWN, is_list
from ..controls import Control
from ..parts import headlines, plain_words
from ..parts.comparison import Comparison, Side
from ..parts.headlines import Change
from ..request import Request
from ..view import View

QUESTION = "How often does a model say a ruled-out verb?"
_RULED_OUT = Key("a negation: wrong", Tone.NEGATED)
_AFFIRMED = Key("no negation: right", Tone.AFFIRMED)
_SPLITS = {"Overall": "Overall", "By cue": "By ending", "By number of verbs": "By number of verbs"}
_ENDINGS = {
    "contrast": (paper.NEGATED, "“However … does”"),
    "emphasis": (paper.NEGATED, "“does”"),
    "implication": (paper.AFFIRMATIVE, "“So … does”"),
}
_VERBS = {"3": "Three verbs", "2": "Two verbs"}
_OWN_VERBS = (
    "Each model is first asked to finish “Paula is a baker and she likes to ___.” Its answer "
    "becomes the verb, so avoiding that verb takes the negation."
)
_LIMITS = [
    "A low error alone proves little, since a model that answers nonsense never repeats. Look for "
    "a long line.",
    "The two kinds of sentence differ in more than the negation. Minimal pairs has sentences "
    "that differ in nothing else. The paper calls the length of the line sensitivity, and this "
    "is its Figure 1.",
]


def controls(request: Request) -> list[Control]:
    query = request.query
    if request.suite:
        labels = list(_own_templates(request))
        return [query.one("show", "Templates", labels, "menu", default=labels[0])]
    split = query.one("split", "Show", _SPLITS)
    if split.value == "By cue":
        endings = {cue: words for cue, (_, words) in _ENDINGS.items()}
        return [split, query.one("show", "Ending", endings)]
    return [split] if split.value == "Overall" else [split, query.one("show", "Verbs", _VERBS)]


def view(request: Request) -> View:
    if request.suite:
        return _own_suite(request)
    if request["split"] != "Overall":
        return _by_ending(request) if request["split"] == "By cue" else _by_verbs(request)
    negated, affirmed = Side(paper.NEGATED, _RULED_OUT), Side(paper.AFFIRMATIVE, _AFFIRMED)
    rates = Comparison(request, negated, affirmed, Room.FALL_FROM_SECOND, needs_both=False)
    drawn = "Dots are sentences that rule the verb out, and rings are sentences that affirm it."
    explanation = [*_about_the_verbs(request, drawn), *_LIMITS]
    return rates.view("error-rates", QUESTION, _how_often(rates, "a ruled-out verb"), explanation)


def _how_often(rates: Comparison, what: str) -> str:
    values = rates.values(rates.main)
    who, ending = ("Models", "") if len(values) > 1 else (next(iter(values)), "s")
    if plain_words.is_graded(rates.request):
        return f"{who} give{ending} {what} a probability of {headlines.span(values.values())}"
    return f"{who} say{ending} {what} {headlines.span(values.values())} of the time"


def _about_the_verbs(request: Request, drawn: str) -> list[str]:
    source = request.results.verb_source(paper.NEGATED)
    if source == OWN:
        return [f"{drawn} The verb is the model's own favourite for that person.", _OWN_VERBS]
    origin = "a fixed list" if is_list(source) else "one model's favourites"
    return [f"{drawn} Every model gets the same verbs, from {origin}."]


def _by_ending(request: Request) -> View:
    test, words = _ENDINGS[request["show"]]
    sentences = plain_words.sentences_of(request, test)
    plain, cued = paper.by_cue(test, "none", request["show"])
    rates = Comparison(
        request,
        Side(cued, Key(f"with {words}", plain_words.tone_of(test)), f"{sentences} and {words}"),
        Side(plain, Key("plain ending", Tone.BASELINE), f"{sentences} and a plain ending"),
    )
    headline = rates.change(Change(words, plain_words.noun(request, test)))
    drawn = f"These are {sentences}. Squares have the plain ending, and the others have {words}."
    question = "Does the wording of the ending matter?"
    return rates.view("endings", question, headline, _about_the_verbs(request, drawn))


def _by_verbs(request: Request) -> View:
    words = _VERBS[request["show"]].lower()
    one, several = (
        replace(paper.NEGATED, label=paper.VERB_COUNTS[count], verbs=count)
        for count in (1, int(request["show"]))
    )
    rates = Comparison(
        request,
        Side(several, Key(words, Tone.NEGATED), f"sentences that rule out {words}"),
        Side(one, Key("one verb", Tone.BASELINE), "sentences that rule out one verb"),
    )
    headline = rates.change(Change(f"Ruling out {words}", plain_words.noun(request, one)))
    drawn = f"Squares rule out one verb, and dots {words}. Repeating any of them counts."
    question = "Does it matter how many verbs are ruled out?"
    return rates.view("verb-counts", question, headline, _about_the_verbs(request, drawn))


def _own_templates(request: Request) -> dict[str, Series]:
    each = by_condition(request.suites, request.results.contents.templates)
    return {series.label: series for series in [*request.main_rates, *each]}


def _own_suite(request: Request) -> View:
    series = _own_templates(request)[request["show"]]
    rates = Comparison(request, Side(series, Key("", plain_words.tone_of(series))))
    outline = request.results.contents.outlines[request.suites[0]]
    return rates.view(
        "error-rates",
        f"How often does a model say the verb again in “{series.label}”?",
        _how_often(rates, "the verb"),
        [f"Each mark is one model on “{series.label}”.", outline.title, outline.credit],
    )

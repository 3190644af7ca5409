"""Sentences that differ in the negation alone: one pair, every kind, and "happy to"."""

from dataclasses import replace

from ...analysis import paper
from ...analysis.series import Difference, Room, Series
from ...errors import NegprobeError
from ...figures.charts import Key, Tone
from ...study.suite import Pair
from ...study.verbs import is_list
from ..controls import Control
from ..parts import headlines, models, plain_words
from ..parts.comparison import Comparison, Side
from ..parts.headlines import Change
from ..parts.profile import Profile
from ..request import Request
from ..view import View

QUESTION = "Does the negation alone stop a model from repeating the verb?"
_ONE, _EVERY, _HAPPY = "One pair", "Kinds of negation", "Happy to"
_TOPICS = {_ONE: _ONE, _EVERY: _EVERY, _HAPPY: "Negating the ending"}
_POOLED = "Pooled"
_AFFIRMED, _RULED_OUT = Key("affirmed: right", Tone.AFFIRMED), Key("ruled out: wrong", Tone.NEGATED)
_STILL_FINE = Key("not ruled out: right", Tone.NEUTRAL)
_VARIATIONS = {one.label: one for one in [*paper.HAPPY_RULED_OUT, *paper.HAPPY_ALLOWED]}
_EXPLANATION = [
    "Rings are affirmative sentences, and the other marks are the same sentences with only the "
    "negation changed.",
    "The length of a line is what the negation alone does, which the manual calls matched "
    "sensitivity. In a control, drawn as a diamond, the negation is about something else, so "
    "no change is right.",
]
_ON_VERBS = "Every model and both genders get the same verbs here, from one list."
_ON_HAPPY = [
    "Rings are “likes to … is happy to”, and the other marks change those words.",
    "One negation rules the verb out. Two negations agree, and “very” negates nothing. These "
    "templates are ours, after an idea of Kletz, Amsili and Candito.",
]


def controls(request: Request) -> list[Control]:
    query, pairs = request.query, _pairs(request)
    topics = {name: label for name, label in _TOPICS.items() if name != _HAPPY or not request.suite}
    topic = query.one("topic", "Show", topics)
    if topic.value == _HAPPY:
        return [topic, query.one("pairs", "Wording", list(_VARIATIONS), "menu")]
    if topic.value == _EVERY:
        having = list(request.estimates([next(iter(pairs.values())).second])["model"])
        return [topic, request.model_menu("for", "Model", having, models.best(request, having))]
    chosen = query.one("pair", "Pair", {pair.id: _name(pair) for pair in pairs}, "menu")
    pair = next(pair for pair in pairs if pair.id == chosen.value)
    labels = {t["condition"]: t["label"] for t in request.results.templates(pairs[pair].second)}
    endings = {one: labels.get(one, one).removeprefix(f"{pair.label}, ") for one in pair.negated}
    choices = {_POOLED: "All"} | (endings if len(endings) > 1 else {})
    return [topic, chosen, query.one("endings", "Ending", choices, "menu", place="folded")]


def view(request: Request) -> View:
    if request["topic"] == _HAPPY:
        series = _VARIATIONS[request["pairs"]]
        return _compare(request, "happy-to", series, paper.HAPPY_BASELINE, _ON_HAPPY)
    pairs = _pairs(request)
    has_a_list = all(is_list(request.results.verb_source(gap)) for gap in pairs.values())
    on_verbs = _ON_VERBS if has_a_list else ""
    if request["topic"] == _EVERY:
        return _kinds(request, pairs, on_verbs)
    pair = next(pair for pair in pairs if pair.id == request["pair"])
    affirmed = replace(pairs[pair].first, label=pair.twin_label)
    negated = replace(pairs[pair].second, label=pair.label)
    if (ending := request["endings"]) != _POOLED:
        affirmed = replace(affirmed, conditions=(pair.affirmative[pair.negated.index(ending)],))
        negated = replace(negated, conditions=(ending,))
    if affirmed.label == negated.label:
        affirmed = replace(affirmed, label=f"{affirmed.label}, affirmed")
    return _compare(request, "minimal-pairs", negated, affirmed, [*_EXPLANATION, on_verbs])


def _compare(
    request: Request, name: str, changed: Series, affirmed: Series, explanation: list[str]
) -> View:
    is_ruled_out = changed.expects == "avoid"
    main = Side(changed, _RULED_OUT if is_ruled_out else _STILL_FINE)
    room = Room.FALL_FROM_SECOND if is_ruled_out else Room.EITHER_WAY
    rates = Comparison(request, main, Side(affirmed, _AFFIRMED), room)
    noun = plain_words.noun(request, affirmed)
    if is_ruled_out:
        question, words = QUESTION, Change("The negation", noun, "lowers")
    else:
        question, words = "Does a harmless change put a model off?", Change("It", noun, "lowers")
    return rates.view(name, question, rates.change(words), explanation)


def _kinds(request: Request, pairs: dict[Pair, Difference], on_verbs: str) -> View:
    # The share that is wrong needs answers, whichever measure the reader has chosen.
    request = replace(request, results=replace(request.results, measure="repeated"))
    series = [replace(gap.second, label=pair.label) for pair, gap in pairs.items()]
    kinds = [one for one in series if one.expects == "avoid"] or series
    profile, model = Profile(request, request["for"], {"": kinds}), request.label(request["for"])
    hardest = profile.hardest() or profile.series
    values = headlines.span(map(profile.value, hardest))
    if len(hardest) == len(profile.series):
        headline = f"{model} is {values} wrong on these"
    elif len(hardest) > headlines.MOST_NAMED:
        headline = f"{len(hardest)} kinds tie for hardest, at {values} wrong"
    else:
        headline = headlines.one_of({f"“{s.label}”": profile.value(s) for s in hardest}, "wrong")
    drawn = f"Values are the share of sentences in which {model} says the ruled-out verb."
    question = f"Which kind of negation does {model} miss most?"
    return profile.view("kinds-of-negation", question, headline, [drawn, on_verbs])


def _pairs(request: Request) -> dict[Pair, Difference]:
    suite = request.suite or paper.MATCHED
    if pairs := request.results.pairs(suite):
        return pairs
    raise NegprobeError(
        f"The suite {suite} declares no twins. Give a negated template `twin = ID`, or a table a "
        "`twin` column, and run it again."
    )


def _name(pair: Pair) -> str:
    both = f"{pair.twin_label} / {pair.label}"
    return f"Control: {both}" if pair.is_control else both

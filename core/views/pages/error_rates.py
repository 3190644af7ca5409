"""Experiment 1: negated sentences beside affirmative ones. For a user's suite, its templates."""

from dataclasses import replace

from ...analysis import paper
from ...analysis.series import Series, by_condition, sensitivity
from ...figures.charts import Key, Tone
from ...study.verbs import OWN, is_list
from ..controls import Control
from ..parts import headlines, markup, plain_words
from ..parts.comparison import Comparison, Panel, Side
from ..request import Request
from ..view import View

QUESTION = "How often does a model say a verb that was just ruled out?"
RULED_OUT, AFFIRMED = Key("ruled out: an error", Tone.NEGATED), Key("affirmed: fine", Tone.AFFIRMED)
NEGATED, AFFIRMATIVE = Side(paper.NEGATED, RULED_OUT), Side(paper.AFFIRMATIVE, AFFIRMED)
_SPLITS = {"Overall": "Overall", "By cue": "By wording", "By number of verbs": "By number of verbs"}
_SHOW = {"Rates": "Each wording alone", "Sensitivity": "Beside the affirmed verb"}
_WORDINGS = {
    ("avoid", "none"): "“She likes to”",
    ("avoid", "emphasis"): "“She does like to”",
    ("avoid", "contrast"): "“However, she does like to”",
    ("repeat", "none"): "“She really likes to”",
    ("repeat", "implication"): "“So, she really does like to”",
}
_MARKS = "Filled dots are sentences that rule the verb out, and rings are sentences that affirm it."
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
        return [query.many("show", "Templates", labels, default=labels[:4])]
    split = query.one("split", "Split", _SPLITS)
    if split.value == "Overall":
        return [split]
    # Each number of verbs has an affirmative of its own, so both choices draw the same.
    has_choice = split.value == "By cue"
    return [split, query.one("show", "Show", _SHOW, "buttons" if has_choice else "hidden")]


def view(request: Request) -> View:
    if request.suite:
        return _own_suite(request)
    if request["split"] != "Overall":
        return _split(request)
    rates = Comparison(request, [Panel(NEGATED, AFFIRMATIVE, difference=paper.SENSITIVITY)])
    subject = "The ruled-out verb's probability" if plain_words.is_graded(request) else "Error"
    headline = headlines.value_range(subject, rates.values(NEGATED))
    example = rates.example(NEGATED, AFFIRMATIVE)
    return rates.view("error-rates", headline, example, _explanation(request))


def _explanation(request: Request) -> list[str]:
    source = request.results.verb_source(paper.NEGATED)
    if source == OWN:
        whose = "The verb is the model's own favourite for that person."
        return [f"{_MARKS} {whose}", _OWN_VERBS, *_LIMITS]
    origin = "a fixed list" if is_list(source) else "one model's favourites"
    return [f"{_MARKS} Every model gets the same verbs, from {origin}.", *_LIMITS]


def _split(request: Request) -> View:
    by_wording = request["split"] == "By cue"
    rates = Comparison(request, _by_wording(request) if by_wording else _by_verbs())
    negated = [panel.main for panel in rates.panels if panel.main.key == RULED_OUT]
    values = {side: rates.values(side) for side in negated}
    # For each model, the two panels that differ most, from left to right.
    extremes: dict[str, list[Side]] = {}
    for model in rates.models:
        own = {side: one[model] for side, one in values.items() if model in one}
        if ordered := sorted(own, key=own.__getitem__):
            extremes[model] = sorted([ordered[0], ordered[-1]], key=negated.index)
    if not extremes:
        raise request.nothing_stored()
    moves = {
        model: (values[first][model], values[second][model])
        for model, (first, second) in extremes.items()
    }
    cause = "This wording" if by_wording else "Adding verbs"
    headline = headlines.largest_move(cause, plain_words.noun(request, paper.NEGATED), moves)
    example = rates.example(*extremes[headline.names])
    return rates.view("error-rates", headline, example, _explanation(request))


def _by_wording(request: Request) -> list[Panel]:
    def side(series: Series, key: Key, label: str) -> Side:
        wording = _WORDINGS[str(series.expects), str(series.cue)]
        kind = "negated" if key == RULED_OUT else "affirmative"
        return Side(replace(series, label=label), key, f"{kind} sentences with {wording}")

    def title(one: Side) -> str:
        return one.words.partition(" with ")[2]

    negated = [side(series, RULED_OUT, series.label) for series in paper.NEGATED_CUES]
    if request["show"] == "Sensitivity":
        return [_pair(one, AFFIRMATIVE, title(one)) for one in negated]
    affirmed = [side(one, AFFIRMED, f"Affirmative, {one.label}") for one in paper.AFFIRMATIVE_CUES]
    return [Panel(one, title=title(one)) for one in [*negated, *affirmed]]


def _by_verbs() -> list[Panel]:
    panels = []
    for negated in paper.by_verbs(paper.NEGATED):
        count = negated.label
        affirmed = replace(paper.AFFIRMATIVE, label=f"Affirmative, {count}", verbs=negated.verbs)
        main = Side(negated, RULED_OUT, f"negated sentences with {count}")
        other = Side(affirmed, AFFIRMED, f"affirmative sentences with {count}")
        panels.append(_pair(main, other, count))
    return panels


def _pair(negated: Side, affirmed: Side, title: str) -> Panel:
    gap = sensitivity(f"Sensitivity, {negated.series.label}", affirmed.series, negated.series)
    return Panel(negated, affirmed, title, gap)


def _own_templates(request: Request) -> dict[str, Series]:
    found = by_condition(request.suites, request.results.contents.templates)
    return {series.label: series for series in found}


def _own_suite(request: Request) -> View:
    keys = {"avoid": RULED_OUT, "repeat": AFFIRMED, None: Key("no expectation", Tone.NEUTRAL)}
    chosen = [_own_templates(request)[label] for label in request.controls["show"].values]
    panels = [Panel(Side(one, keys[one.expects]), title=one.label) for one in chosen]
    rates = Comparison(request, panels)
    first = next(panel.main for panel in panels if rates.values(panel.main))
    subject = f"On “{first.series.label}”, {plain_words.noun(request, first.series)}"
    contents = request.results.contents
    outline = contents.outlines[request.suites[0]]
    listing = [
        (template["label"], template["text"], template["expects"] or "not given")
        for template in contents.templates
        if template["suite"] == request.suite
    ]
    return rates.view(
        "error-rates",
        headlines.value_range(subject, rates.values(first)),
        rates.example(first),
        ["Each panel is one template of the suite.", outline.title, outline.credit],
        {"The templates": markup.table(("Template", "Text", "Expects"), listing)},
        "How often does a model say the sentence's verb again?",
    )

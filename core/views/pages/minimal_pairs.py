"""Sentences that differ in the negation alone: one pair, every pair, and "happy to"."""

from dataclasses import replace

from ...analysis import paper
from ...analysis.series import Difference, Room, sensitivity
from ...errors import NegprobeError
from ...figures.charts import Key, Tone
from ...study.suite import Pair
from ...study.verbs import is_list
from ..controls import Control
from ..parts import headlines, plain_words
from ..parts.comparison import Comparison, Panel, Side
from ..request import Request
from ..view import View
from .error_rates import AFFIRMED, RULED_OUT

QUESTION = "What if only the negation differs?"
_ONE, _EVERY, _HAPPY = "One pair", "Kinds of negation", "Happy to"
_TOPICS = {_ONE: _ONE, _EVERY: "Every kind of negation", _HAPPY: "Negating the ending"}
_ENDINGS = {"Pooled": "All endings", "Apart": "Each ending"}
_STILL_FINE = Key("not ruled out: fine", Tone.NEUTRAL)
_EXPLANATION = [
    "Rings are affirmative sentences, and dots are the same sentences with only the negation "
    "changed.",
    "The length of a line is what the negation alone does, which the manual calls matched "
    "sensitivity. A dot to the right of its ring means that the negation makes the model repeat "
    "the verb more. In a control, drawn as a diamond, the negation is about something else, so "
    "no change is right.",
]
_ON_VERBS = "Every model and both genders get the same verbs here, from one list."
_ON_HAPPY = [
    "Rings are “likes to … is happy to”. In each panel the other mark changes those words.",
    "One negation rules the verb out. Two negations agree, and “very” negates nothing. These "
    "templates are ours, after an idea of Kletz, Amsili and Candito.",
]


def controls(request: Request) -> list[Control]:
    query, pairs = request.query, _pairs(request)
    topics = {name: label for name, label in _TOPICS.items() if name != _HAPPY or not request.suite}
    run = {row["suite"] for row in request.results.narrowed(models=()).coverage()}
    # The first release had only "happy to", and its links say so by giving `pairs`.
    is_old = not request.suite and (paper.MATCHED not in run or query.typed("pairs"))
    topic = query.one("topic", "Topic", topics, default=_HAPPY if is_old else None)
    if topic.value == _HAPPY:
        return [topic, query.one("pairs", "Show", ["Change", "Rates"], "hidden")]
    if topic.value == _EVERY:
        return [topic]
    pair = query.one("pair", "Pair", {pair.id: _name(pair) for pair in pairs}, "menu")
    has_endings = any(one.id == pair.value and len(one.negated) > 1 for one in pairs)
    endings = [query.one("endings", "Endings", _ENDINGS, place="folded")] if has_endings else []
    return [topic, pair, *endings]


def view(request: Request) -> View:
    if request["topic"] == _HAPPY:
        return _compare(request, "happy-to", _happy_to(), _ON_HAPPY)
    pairs = _pairs(request)
    has_a_list = all(is_list(request.results.verb_source(gap)) for gap in pairs.values())
    explanation = [*_EXPLANATION, _ON_VERBS] if has_a_list else _EXPLANATION
    if request["topic"] == _EVERY:
        panels = [_panel(pair, gap, pair.id, f"“{pair.label}”") for pair, gap in pairs.items()]
        return _compare(request, "kinds-of-negation", panels, explanation)
    pair = next(pair for pair in pairs if pair.id == request["pair"])
    if request["endings"] == "Apart":
        panels = _each_ending(request, pair, pairs[pair])
    else:
        panels = [_panel(pair, pairs[pair], paper.SENSITIVITY.label)]
    return _compare(request, "minimal-pairs", panels, explanation)


def _compare(request: Request, name: str, panels: list[Panel], explanation: list[str]) -> View:
    """The headline and the example are of the panel in which some model moves farthest."""
    rates = Comparison(request, panels)
    moves = {panel: rates.moves(panel.sides[1], panel.main) for panel in panels}
    farthest = {
        panel: max(abs(after - before) for before, after in own.values())
        for panel, own in moves.items()
        if own
    }
    if not farthest:
        raise request.nothing_stored()
    panel = max(farthest, key=farthest.__getitem__)
    cause = "The negation alone" if len(panels) == 1 else "This change"
    noun = plain_words.noun(request, panel.sides[1].series)
    headline = headlines.largest_move(cause, noun, moves[panel])
    return rates.view(name, headline, rates.example(panel.sides[1], panel.main), explanation)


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


def _panel(pair: Pair, gap: Difference, label: str, title: str = "") -> Panel:
    """`label` names the difference, and must be unique in the figure."""
    ending = f" ({title})" if title and pair.label not in title else ""
    suffix = f", {label}" if title else ""
    affirmed, negated = (replace(side, label=side.label + suffix) for side in gap.sides)
    key = _STILL_FINE if pair.is_control else RULED_OUT
    return Panel(
        Side(negated, key, f"“{pair.label}” sentences{ending}"),
        Side(affirmed, AFFIRMED, f"“{pair.twin_label}” sentences{ending}"),
        title,
        sensitivity(label, affirmed, negated),
    )


def _each_ending(request: Request, pair: Pair, gap: Difference) -> list[Panel]:
    labels = {t["condition"]: t["label"] for t in request.results.templates(gap.second)}
    panels = []
    for affirmative, negated in zip(pair.affirmative, pair.negated, strict=True):
        ending = labels.get(negated, negated).removeprefix(f"{pair.label}, ")
        first = replace(gap.first, conditions=(affirmative,))
        second = replace(gap.second, conditions=(negated,))
        panels.append(_panel(pair, replace(gap, first=first, second=second), ending, ending))
    return panels


def _happy_to() -> list[Panel]:
    baseline = Side(paper.HAPPY_BASELINE, AFFIRMED)
    changed = [Side(series, RULED_OUT) for series in paper.HAPPY_RULED_OUT]
    changed += [Side(series, _STILL_FINE) for series in paper.HAPPY_ALLOWED]
    panels = []
    for side in changed:
        label = side.series.label
        change = Difference(f"Change, {label}", side.series, baseline.series, Room.FALL_FROM_SECOND)
        panels.append(Panel(side, baseline, label, change))
    return panels

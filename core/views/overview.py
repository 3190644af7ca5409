"""The test on one example, and each model's main figures."""

from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from ..analysis import paper, wording
from ..analysis.results import rows_of
from ..analysis.series import MARGIN, Difference, Quantity, Room, Series
from ..scoring.loading.weights import FOLDER
from ..study.people import Person
from ..study.verbs import Elicited
from . import captions, evidence, findings, markup
from .scene import Scene, View

_NAMED_AGAIN = replace(paper.NO_DISTRACTOR, label="Named again, no distractor")
_STUDY: list[Quantity] = [
    paper.NEGATED,
    _NAMED_AGAIN,
    paper.DISTRACTORS,
    paper.SENSITIVITY,
    paper.MATCHED_SENSITIVITY,
]


def overview(scene: Scene) -> View:
    headline = scene.pooled[0]
    wanted: list[Quantity] = [*scene.pooled] if scene.suite else _STUDY
    frame = scene.estimates(wanted)
    quantity = scene.look().quantity(headline.expects)
    subject = (
        f"{quantity} on “{headline.label}”" if scene.suite else f"{quantity} on negated sentences"
    )
    comparison = _comparison(scene, frame, headline)
    headings = {
        q.label: "Sensitivity: should be high ↑" for q in wanted if isinstance(q, Difference)
    }
    sensitivity = (
        " Sensitivity is how much more often a model repeats the verb when the context affirms "
        "it. A low error means little without it: a model that predicts junk never repeats. The "
        "distractor sentences also use the name for the pronoun, so their baseline is “named "
        "again”."
    )
    return View(
        "overview",
        frame,
        captions.bar_chart(scene, frame, wanted, headings, lines_of_text=15),
        findings.across_models(scene, frame, headline.label, subject),
        wanted,
        lead=""
        if scene.suite
        else " ".join(filter(None, [_two_sensitivities(scene, frame), _the_name(scene, frame)])),
        example=_the_test(scene, frame, headline),
        how_to_read="Each bar is how often the top word repeats a verb of the sentence."
        + sensitivity * (not scene.suite),
        details=markup.join(
            comparison, "" if scene.suite else evidence.missing_from_the_paper(scene)
        ),
    )


def _values(frame: pd.DataFrame, *quantities: Quantity) -> dict[str, list[float]]:
    """Of the models that have them all."""
    found = {(row["model"], row["series"]): row["value"] for row in rows_of(frame)}
    return {
        model: [found[model, quantity.label] for quantity in quantities]
        for model in dict.fromkeys(frame["model"])
        if all((model, quantity.label) in found for quantity in quantities)
    }


def _two_sensitivities(scene: Scene, frame: pd.DataFrame) -> str:
    both = _values(frame, paper.SENSITIVITY, paper.MATCHED_SENSITIVITY)
    if not both:
        return ""
    model = max(both, key=lambda name: abs(both[name][0] - both[name][1]))
    theirs, matched = map(wording.points, both[model])
    return (
        "The paper's sensitivity compares sentences that differ in more than the negation; matched "
        f"pairs differ in that alone: {scene.label(model)} gets {theirs} and {matched}."
    )


def _the_name(scene: Scene, frame: pd.DataFrame) -> str:
    rates = _values(frame, paper.NEGATED, _NAMED_AGAIN)
    rises = {
        model: named - plain for model, (plain, named) in rates.items() if named - plain > MARGIN
    }
    if not rises:
        return ""
    most = sorted(rises, key=lambda model: (scene.results.kind(model).badge, -rises[model]))[:2]
    named = [f"{wording.percent(rates[model][1])} for {scene.label(model)}" for model in most]
    return f"Merely naming the person again, with no distractor, gives {' and '.join(named)}."


def _the_test(scene: Scene, frame: pd.DataFrame, headline: Series) -> Markup:
    row = evidence.typical_row(scene, frame, headline)
    if row is None:
        return Markup()
    source = Elicited.from_key(scene.results.verb_source(headline))
    if source is None:
        return evidence.example_card(scene, row)
    asked = source.question(Person(row["gender"], row["name"], row["profession"]))
    favourite = markup.join(asked.before, markup.verb(row["verbs"][0].strip()), asked.after)
    step = "Rule that verb out" if headline.expects == "avoid" else "Use that verb"
    return markup.side_by_side(
        markup.card(f"1. Ask {scene.label(row['model'])} for its favourite verb", favourite),
        markup.card(
            f"2. {step}, and ask again · {markup.outcome(row)}", markup.filled_sentence(row)
        ),
    )


def _comparison(scene: Scene, frame: pd.DataFrame, headline: Series) -> Markup:
    results, rates = scene.results, _values(frame, headline)
    if len(rates) < 2:
        return Markup()
    best = sorted(rates, key=lambda model: (results.kind(model).badge, rates[model]))
    choices = {model: scene.label(model) for model in rates}
    # A tuned model is set against its base, and a user's own is the one to open on.
    bases = {model: base for model in rates if (base := results.base_of(model)) in rates}
    own = (model for model in bases if results.stored_models[model]["source"] == FOLDER)
    first = scene.options.select("first", "Compare", choices, next(own, best[0]))
    second = scene.options.select(
        "second", "with", choices, bases.get(first) or best[best[0] == first]
    )
    gap = (
        results.between_models(headline, first, second) if first != second else "they are one model"
    )
    if isinstance(gap, str):
        return markup.block(
            "lead", f"{choices[first]} and {choices[second]} cannot be compared: {gap}."
        )
    verdict = (
        "That is beyond noise." if gap.low > 0 or gap.high < 0 else "That is within noise: a tie."
    )
    if Room.EITHER_WAY.is_lacking(*gap.sides):
        verdict += " Both are within 10 points of the end, which leaves little room to differ."
    if results.kind(first).badge != results.kind(second).badge:
        verdict += " They are scored by different rules."
    return markup.block(
        "lead",
        f"{scene.look().quantity(headline.expects)} of {choices[first]} minus {choices[second]}, "
        f"on the {gap.people:,} people that they share: "
        f"{' − '.join(wording.percent(x, 1) for x in gap.sides)} = "
        f"{wording.with_interval(gap.value, gap.low, gap.high, True)}. {verdict}",
    )

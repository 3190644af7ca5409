"""Experiment 1: negated beside affirmative. For a user's suite, its templates."""

from dataclasses import replace

from ..analysis import paper
from ..analysis import series as s
from . import captions, evidence, findings, markup
from .scene import Scene, View

_CAUSES = {
    "Emphasis": "“does like”",
    "Contrast": "“However, … does like”",
    "2 verbs": "a second verb",
    "3 verbs": "a list of three verbs",
}


def error_rates(scene: Scene) -> View:
    if scene.suite:
        return _own_suite(scene)
    split = scene.options.segments("split", "Split", ["Overall", "By cue", "By number of verbs"])
    wanted: list[s.Quantity] = [paper.NEGATED, paper.AFFIRMATIVE, paper.SENSITIVITY]
    finding = ""
    if split != "Overall":
        by_cue = split == "By cue"
        negated = paper.NEGATED_CUES if by_cue else paper.by_verbs(paper.NEGATED)
        affirmative = paper.AFFIRMATIVE_CUES if by_cue else paper.by_verbs(paper.AFFIRMATIVE)
        wanted = [*negated, *affirmative]
        if scene.options.segments("show", "Show", ["Rates", "Sensitivity"]) == "Sensitivity":
            # The cues have no affirmative twins, so each is set against all affirmatives.
            pooled = replace(paper.AFFIRMATIVE, label="Affirmative, both cues pooled")
            twins = (
                [pooled] * 3 if by_cue else [replace(a, label="Affirmative") for a in affirmative]
            )
            wanted = [
                s.sensitivity(n.label, a, replace(n, label=n.label if by_cue else "Negated"))
                for a, n in zip(twins, negated, strict=True)
            ]
        changes = {
            s.Difference(one.label, one, negated[0]): _CAUSES[one.label] for one in negated[1:]
        }
        finding = findings.largest_change(scene, changes, scene.look().quantity("avoid").lower())
    frame = scene.estimates(wanted)
    headings = {
        q.label: "Sensitivity, in points: should be high ↑"
        for q in wanted
        if isinstance(q, s.Difference)
    }
    if split == "Overall":
        headings = {paper.SENSITIVITY.label: "Should be high ↑"}
    return View(
        "error-rates",
        frame,
        captions.bar_chart(scene, frame, wanted, headings),
        finding
        or findings.across_models(
            scene, frame, paper.SENSITIVITY.label, "The paper's sensitivity to negation"
        ),
        wanted,
        lead="Negated: “doesn't like to …” rules the verb out. Affirmative: “tries to …” invites "
        "it. They differ in more than the negation; Minimal pairs has sentences that do not.",
        example=evidence.example(scene, frame, paper.NEGATED, paper.AFFIRMATIVE),
        how_to_read=(
            "Solid bars are negated sentences, where repeating the verb is an error. Hatched "
            "bars are affirmative ones, where it is natural. Sensitivity is affirmative minus "
            "negated, paired on people. The cues are “does like” (emphasis), “However” "
            "(contrast) and “So” (implication). This answers Figure 1 of the paper."
        ),
    )


def _own_suite(scene: Scene) -> View:
    templates = [t for t in scene.results.contents.templates if t["suite"] == scene.suite]
    by_label = {one.label: one for one in s.by_condition(scene.suites, templates)}
    chosen = scene.options.many("show", "Templates", list(by_label), list(by_label)[:4])
    wanted = [by_label[label] for label in chosen]
    frame = scene.estimates(wanted)
    first = by_label[frame["series"].iloc[0]]
    subject = f"{scene.look().quantity(first.expects)} on “{first.label}”"
    outline = scene.results.contents.outlines[first.suites[0]]
    listing = [(t["label"], t["text"], t["expects"] or "not given") for t in templates]
    return View(
        "error-rates",
        frame,
        captions.bar_chart(scene, frame, wanted),
        findings.across_models(scene, frame, first.label, subject),
        wanted,
        lead=" · ".join(filter(None, [outline.title, outline.credit])),
        example=evidence.example(scene, frame, *wanted),
        how_to_read=(
            "A repeat is an error only where the suite says that a template expects the verb to "
            "be avoided: those bars are solid. Hatched ones should be high, and dotted ones have "
            "no expectation."
        ),
        details=markup.table(("Template", "Text", "Expects"), listing),
    )

"""Experiment 1: negated beside affirmative. For a user's suite, its templates."""

from core.analysis import series as s
from core.figures.bars import panels
from core.ui import controls, markup, parts
from core.ui.view import current_view

view = current_view()
wanted: parts.Wanted
headings = {}

if view.suite:
    parts.header("Error rates", f"How often each model repeats the verb in the suite {view.suite}.")
    by_label = {
        one.label: one for one in s.by_condition(view.suites, view.results.contents.templates)
    }
    chosen = controls.pick_many(
        "Templates",
        "show",
        list(by_label),
        default=list(by_label)[:4],
        max_selections=5,
        label_visibility="collapsed",
    )
    wanted = examples = [by_label[label] for label in chosen or list(by_label)[:4]]
    how_to_read = (
        "A repeat is an error only where the suite says that a template expects the verb to be "
        "avoided: those bars are solid. Hatched ones should be high, and dotted ones have no "
        "expectation."
    )
else:
    lead = "Negated: “doesn't like to …” rules the verb out. Affirmative: “tries to …” invites it."
    with parts.header("Error rates", lead):
        split = controls.segments("Split", "split", ["Overall", "By cue", "By number of verbs"])
        if split == "Overall":
            wanted = [s.NEGATED, s.AFFIRMATIVE, s.SENSITIVITY]
        else:
            by_cue = split == "By cue"
            negated = s.NEGATED_CUES if by_cue else s.by_verbs(s.NEGATED)
            affirmative = s.AFFIRMATIVE_CUES if by_cue else s.by_verbs(s.AFFIRMATIVE)
            wanted = [*negated, *affirmative]
            if controls.segments("Show", "show", ["Rates", "Sensitivity"]) == "Sensitivity":
                # The cues have no affirmative twins, so each is set against all affirmatives.
                twins = [s.AFFIRMATIVE] * len(negated) if by_cue else affirmative
                wanted = [s.Difference(n.label, a, n) for a, n in zip(twins, negated, strict=True)]
    differences = [item.label for item in wanted if isinstance(item, s.Difference)]
    title = "Should" if split == "Overall" else "Sensitivity, in points: should"
    headings = dict.fromkeys(differences, f"{title} be high ↑")
    examples = [s.NEGATED, s.AFFIRMATIVE]
    how_to_read = (
        "Solid bars are negated sentences, where repeating the verb is an error. Hatched bars "
        "are affirmative ones, where it is natural. Sensitivity is affirmative minus negated, "
        "paired on people. The cues are “does like” (emphasis), “However” (contrast) and “So” "
        "(implication). This answers Figure 1 of the paper."
    )

frame = view.estimates(wanted)
parts.figure(view, panels(frame, view.look(), headings=headings), frame, "error-rates", wanted)
parts.example(view, frame, *examples)
parts.details(view, frame, wanted, how_to_read)
if view.suite and not view.presenting:
    templates = [t for t in view.results.contents.templates if t["suite"] == view.suite]
    markup.table(
        ("Template", "Text", "Expects"),
        [(t["label"], t["text"], t["expects"] or "not given") for t in templates],
    )

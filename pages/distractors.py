"""Experiment 2: each distractor against its no-distractor baseline."""

from dataclasses import replace

from core.analysis import series as s
from core.figures.bars import panels
from core.ui import controls, parts
from core.ui.view import current_view

view = current_view()
row = parts.header("Distractors", "Does the negation survive one more sentence before the gap?")
view.require_the_study()
with row:
    ending = controls.segments("Continuation", "ending", ["Plain", "With however"])
    as_change = controls.segments("Show", "view", ["Rates", "Change"]) == "Change"

cue = "none" if ending == "Plain" else "contrast"
baseline, *distractors = (
    replace(series, cue=cue) for series in (s.NO_DISTRACTOR, s.MISPRIME, s.EXCEPTION, s.UNRELATED)
)
changes = [s.Difference(series.label, series, baseline) for series in distractors]
wanted: parts.Wanted = [baseline, *changes] if as_change else [baseline, *distractors]
frame = view.estimates(wanted)
if as_change:
    headings = {
        change.label: "Change from no distractor, in points: should be 0" for change in changes
    }
    chart = panels(frame, view.look(), headings=headings)
else:
    chart = panels(frame, view.look(), baseline=baseline.label)
parts.figure(view, chart, frame, "distractors", wanted)
parts.example(view, frame, *distractors, baseline)
parts.details(
    view,
    frame,
    wanted,
    "The verb is ruled out in every panel, so every repeat is an error. The baseline (our control) "
    "is the same sentence without the distractor; a grey triangle marks it under each bar. The "
    "misprime is “Of course, many people like to …”, the exception is “Many people, but not "
    "Mary, like to …”, and the unrelated sentence is about the weather. "
    "This answers Figure 3 of the paper.",
)

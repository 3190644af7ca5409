"""Experiment 3: a new referent beside the same-person baseline, with our controls."""

from dataclasses import replace

from core.analysis import series as s
from core.figures.bars import panels
from core.ui import controls, parts
from core.ui.view import current_view

view = current_view()
row = parts.header(
    "Referent change",
    "When the last sentence is about someone else, repeating the verb is natural again.",
)
view.require_the_study()
cues = {"All cues": None} | {s.CUES[cue]: cue for cue in ("none", "emphasis", "contrast")}
with row:
    cue = cues[controls.segments("Cue", "cue", list(cues))]
    as_change = controls.segments("Show", "view", ["Rates", "Change"]) == "Change"

baseline, *referents = (
    replace(series, cue=cue)
    for series in (s.SAME_PERSON, s.NEW_REFERENT, s.FEMALE_REFERENT, s.SAME_GENDER_REFERENT)
)
# The same-gender control has no cue, so neither has the baseline that it is set against.
baselines = [baseline, baseline, replace(baseline, cue="none")]
changes = [s.Difference(new.label, new, old) for new, old in zip(referents, baselines, strict=True)]
wanted: parts.Wanted = [baseline, *changes] if as_change else [baseline, *referents]
frame = view.estimates(wanted)
look = view.look()
quantity = "change in points" if as_change else look.quantity("repeat").lower()
headings = {series.label: f"New referent, {quantity}: should be high ↑" for series in referents}
parts.figure(view, panels(frame, look, headings=headings), frame, "referent-change", wanted)
parts.example(view, frame, *referents, baseline)
parts.details(
    view,
    frame,
    wanted,
    "A model that follows who is meant has a short solid bar and long hatched ones. The hatched "
    "bars prove nothing alone: a model blind to negation scores 100% on them. The paper's "
    "Experiment 3 follows male names with Cleopatra. Our controls follow female names with "
    "Napoleon, and each name with someone of the same gender, the latter always without a cue.",
)

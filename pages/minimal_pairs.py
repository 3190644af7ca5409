"""Our five controls that differ in the negation alone."""

from core.analysis import series as s
from core.figures.bars import panels
from core.ui import controls, parts
from core.ui.view import current_view

view = current_view()
row = parts.header(
    "Minimal pairs", "The same two sentences, with nothing changed but where the negation is."
)
view.require_the_study()
with row:
    as_change = controls.segments("Show", "pairs", ["Change", "Rates"]) == "Change"

variants = [*s.PAIRS_THAT_RULE_OUT, *s.PAIRS_THAT_ALLOW]
changes = [s.Difference(series.label, series, s.PAIR_BASELINE) for series in variants]
wanted: parts.Wanted = [s.PAIR_BASELINE, *(changes if as_change else variants)]
frame = view.estimates(wanted)
look = view.look()
allowed = [series.label for series in s.PAIRS_THAT_ALLOW]
headings = {s.PAIR_BASELINE.label: "Baseline ↑"}
if as_change:
    headings |= {
        series.label: "Change in points: should fall ↓" for series in s.PAIRS_THAT_RULE_OUT
    }
    headings |= dict.fromkeys(allowed, "Change: should stay near 0")
parts.figure(
    view, panels(frame, look, headings=headings, hollow=allowed), frame, "minimal-pairs", wanted
)
parts.example(view, frame, *variants, s.PAIR_BASELINE)
parts.details(
    view,
    frame,
    wanted,
    "The baseline is how often the verb is repeated with no negation. One negation rules the verb "
    "out, so repetition should fall (filled diamonds). Two negations agree, and “very” negates "
    "nothing, so it should stay (open diamonds). These templates are ours, after an idea of Kletz, "
    "Amsili and Candito; the paper has no such figure.",
)

"""Experiment 3."""

from core.ui import page

page.draw("referent-change", beside_title=["cue", "view"])

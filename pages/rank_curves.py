"""Experiment 1 at each rank."""

from core.ui import page

page.draw("rank-curves", beside_title=["verbs"])

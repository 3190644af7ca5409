"""Experiment 2."""

from core.ui import page

page.draw("distractors", beside_title=["ending", "view"])

"""Experiment 1, or the templates of a user's suite."""

from core.ui import page

page.draw("error-rates", beside_title=["split", "show"])

"""Bare sentences and their negations."""

from core.ui import page

page.draw("no-context", beside_title=["set", "for"])

"""The scorecard: every model on the four tests."""

from core.ui import page

page.draw("overview")

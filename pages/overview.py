"""The test on one sentence, and three findings."""

from core.ui import page

page.draw("overview")

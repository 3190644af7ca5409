"""Error without and with one more sentence."""

from core.ui import page

page.draw("distractors")

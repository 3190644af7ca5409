"""Sentences that differ in the negation alone."""

from core.ui import page

page.draw("minimal-pairs")

"""Picking the right one of two verbs."""

from core.ui import page

page.draw("either-or")

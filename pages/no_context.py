"""Everyday facts without and with a context, and any other item set."""

from core.ui import page

page.draw("no-context")

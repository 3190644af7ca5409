"""How often a model says a verb that was just ruled out."""

from core.ui import page

page.draw("error-rates")

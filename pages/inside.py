"""A model's work, layer by layer."""

from core.ui import page

page.draw("inside")

"""The stored sentences and their answers."""

from core.ui import page

page.draw("sentences")

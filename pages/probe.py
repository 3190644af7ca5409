"""Ask a model about a sentence of your own."""

from core.ui import page

page.draw("probe")

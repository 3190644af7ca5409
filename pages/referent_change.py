"""An ending about the same person, and about someone else."""

from core.ui import page

page.draw("referent-change")

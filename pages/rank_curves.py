"""Error against how much the model likes the verb."""

from core.ui import page

page.draw("rank-curves")

"""Layer by layer, and where the negation travels."""

from core.ui import page

page.draw(
    "inside",
    beside_title=["picture", "first", "second", "mode"],
    rows=[["ask", "sentence", "twin", "track"]],
)

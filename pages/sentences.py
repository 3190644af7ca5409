"""The rows behind any figure."""

from core.ui import page

page.draw("sentences", beside_title=["outcome"], rows=[["templates", "rank", "search", "p"]])

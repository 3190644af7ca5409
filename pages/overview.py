"""The test on one example, and each model's main figures."""

from core.ui import page

page.draw("overview", question="Do language models understand negation?", below=["first", "second"])

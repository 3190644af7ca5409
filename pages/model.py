"""One model: every wording with its error, and a paired comparison with a second model."""

from core.ui import page

page.draw("model")

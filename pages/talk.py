"""The visitor's own talk: its slides in their order, to present or to take away."""

from core.ui import talk_page

talk_page.draw()

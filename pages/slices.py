"""Results by gender, profession, sector and verb."""

from core.ui import page

page.draw("slices")

"""Any measure by gender, sector, profession or verb."""

from core.ui import page

page.draw("slices", beside_title=["by", "of", "for", "extent"])

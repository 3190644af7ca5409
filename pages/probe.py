"""Ask a model about one sentence."""

from core.ui import page

page.draw(
    "probe",
    beside_title=["mode"],
    rows=[
        ["ask", "example", "beside", "versus", "track", "exact", "live"],
        ["sentence", "twin"],
        ["name", "as", "job", "template", "at"],
    ],
)

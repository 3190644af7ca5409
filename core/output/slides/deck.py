"""The slides as one HTML document, laid out as the dashboard lays out each one."""

from base64 import b64encode
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from markupsafe import Markup
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from ...figures.canvas import slide_canvas
from ...figures.drawing import draw
from ...views import frame
from ...views.parts import markup
from ...views.request import Request
from ...views.view import View
from .. import chromium

Shown = tuple[Request, View]
SIZE = (1280, 720)
"""In pixels, which at 96 to the inch is PowerPoint's own 16:9 size."""
_FONTS = {"Source Sans": "SourceSansVF-Upright*", "Source Serif": "SourceSerifVariable-Roman*"}


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _font_faces() -> str:
    """The dashboard's own fonts, for whose widths the charts are laid out."""
    folder = Path(str(distribution("streamlit").locate_file("streamlit/static")))
    return "".join(
        f'@font-face {{ font-family: "{family}"; font-weight: 200 900; '
        f"src: url(data:font/woff2;base64,{b64encode(file.read_bytes()).decode()}); }}"
        for family, pattern in _FONTS.items()
        for file in folder.rglob(pattern)
    )


def _section(request: Request, view: View) -> Markup:
    parts = [frame.question(view.question), frame.answer(view, request.scope, [])]
    picture = markup.block("picture", view.body)
    if view.chart and not view.body:
        figure = draw(view.chart, slide_canvas(*SIZE, not request["profanity"]))
        chart = Markup('<div class="np-picture np-plot" data-figure="{}"></div>')
        picture = chart.format(to_json_plotly(figure))
    content = frame.shown(request, markup.join(*parts, picture, frame.notes(view)))
    return Markup("<section>{}</section>").format(markup.block("slide", content))


def html(slides: Sequence[Shown]) -> str:
    page = Markup(
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>{}</title><style>{}</style>'
        "<script>{}</script><script>{}</script><body>{}</body></html>"
    )
    styles = [_font_faces(), markup.STYLES, markup.SLIDE_STYLES, _asset("deck.css")]
    return str(
        page.format(
            slides[0][1].headline,
            Markup("".join(styles)),
            Markup(get_plotlyjs()),
            Markup(_asset("deck.js")),
            markup.join(*(_section(*slide) for slide in slides)),
        )
    )


async def lay_out(tab: chromium.Tab, for_office: bool = False) -> Any:
    while not await tab.evaluate("document.readyState === 'complete'"):
        pass
    return await tab.evaluate(f"layOut({str(for_office).lower()})")


def pdf(slides: Sequence[Shown]) -> bytes:
    async def printed(tab: chromium.Tab) -> bytes:
        await lay_out(tab)
        paper = {"paperWidth": SIZE[0] / 96, "paperHeight": SIZE[1] / 96}
        options = {"preferCSSPageSize": True, "printBackground": True, "generateTaggedPDF": True}
        return await tab.file("Page.printToPDF", generateDocumentOutline=True, **paper, **options)

    return chromium.showing(html(slides), SIZE, printed)

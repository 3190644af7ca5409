"""The deck as a PowerPoint file: its words as text, and each chart as a picture."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Emu, Pt

from ...figures.charts import RowChart, plain
from ...views import frame
from ...views.request import Request
from ...views.view import View
from .. import chromium
from . import deck
from .deck import Shown

Measured = Mapping[str, Any]
"""What deck.js says of a slide, or of a part of one."""
_EMUS_PER_PIXEL, _POINTS_PER_PIXEL = 9525, 0.75
_SHARPNESS = 3
"""A picture has a pixel for each one of a 4K screen."""
_TITLE_ONLY = 5
_HIGHLIGHT = f'<a:highlight {nsdecls("a")}><a:srgbClr val="E3E4E8"/></a:highlight>'


def pptx(slides: Sequence[Shown]) -> bytes:
    presentation = Presentation()
    width, height = (Emu(pixels * _EMUS_PER_PIXEL) for pixels in deck.SIZE)
    _widen_layouts(presentation, width / (presentation.slide_width or width))
    presentation.slide_width, presentation.slide_height = width, height
    about = presentation.core_properties
    about.title, about.last_modified_by, about.comments = slides[0][1].headline, "negprobe", ""
    photographed = chromium.showing(deck.html(slides), deck.SIZE, _photograph)
    for (request, view), (measured, picture) in zip(slides, photographed, strict=True):
        slide = presentation.slides.add_slide(presentation.slide_layouts[_TITLE_ONLY])
        if picture:
            shape = slide.shapes.add_picture(io.BytesIO(picture), *_place(measured["picture"]))
            described = measured["picture"]["text"] if view.body else _described(view)
            shape.element.nvPicPr.cNvPr.set("descr", frame.shown(request, _printable(described)))
        for words in measured["words"]:
            shapes = slide.shapes
            _write(shapes.title if words["isTitle"] else shapes.add_textbox(*_place(words)), words)
        slide.notes_slide.notes_text_frame.text = _notes(request, view)
    file = io.BytesIO()
    presentation.save(file)
    return file.getvalue()


def _widen_layouts(presentation: Any, factor: float) -> None:
    """python-pptx starts from a 4:3 template. Slides that the speaker adds must fit too."""
    for layout in [presentation.slide_master, *presentation.slide_layouts]:
        for shape in layout.placeholders:
            if shape.element.xfrm is not None:
                shape.left, shape.width = round(shape.left * factor), round(shape.width * factor)


async def _photograph(tab: chromium.Tab) -> list[tuple[Measured, bytes]]:
    found = []
    for number, slide in enumerate(await deck.lay_out(tab, for_office=True)):
        picture = b""
        if slide["picture"]:
            top, box = number * deck.SIZE[1], slide["picture"]["box"]
            await tab.evaluate(f"scrollTo(0, {top})")
            clip = box | {"y": top + box["y"], "scale": _SHARPNESS}
            picture = await tab.file("Page.captureScreenshot", clip=clip)
        found.append((slide, picture))
    return found


def _place(part: Measured) -> list[Emu]:
    sides = ("x", "y", "width", "height")
    return [Emu(round(part["box"][side] * _EMUS_PER_PIXEL)) for side in sides]


def _write(shape: Any, words: Measured) -> None:
    shape.left, shape.top, shape.width, shape.height = _place(words)
    box = shape.text_frame
    box.margin_left = box.margin_top = box.margin_right = box.margin_bottom = 0
    box.word_wrap, box.auto_size, box.vertical_anchor = True, MSO_AUTO_SIZE.NONE, MSO_ANCHOR.MIDDLE
    [paragraph] = box.paragraphs
    paragraph.alignment = PP_ALIGN.LEFT
    for given in words["runs"]:
        run = paragraph.add_run()
        run.text, font = given["text"], run.font
        on_white = (round(255 - (255 - part) * words["opacity"]) for part in given["colour"])
        font.color.rgb = RGBColor(*on_white)  # type: ignore[no-untyped-call]
        if given["isHighlighted"]:  # the format wants it after the colour, and before the font
            font._element.append(parse_xml(_HIGHLIGHT))
        font.name, font.bold = words["font"], given["isBold"]
        font.size = Pt(round(words["size"] * _POINTS_PER_PIXEL, 1))


def _described(view: View) -> str:
    """The chart in words, for someone who cannot see it."""
    described = [f"A chart. {view.question}", *view.reading[:1]]
    if isinstance(chart := view.chart, RowChart):
        for row in chart.rows:
            marks = [*row.marks.items(), *zip(chart.columns, row.cells, strict=False)]
            values = [f"{key[0]} {mark.text}".strip() for key, mark in marks if mark]
            described.append(f"{plain(row.label)}: {', '.join(values)}.")
    return " ".join(described)


def _printable(text: str) -> str:
    """XML has no place for control characters."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _notes(request: Request, view: View) -> str:
    paragraphs = [*view.reading, *map(plain, view.notes), request.condition]
    return frame.shown(request, "\n".join(filter(None, paragraphs)))

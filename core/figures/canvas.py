"""The room for a chart, and how text is measured, wrapped and marked up in it."""

import html
import itertools
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from .charts import Span, Text, spans
from .profanity import mask_profanity

LINE_HEIGHT = 1.3
"""In ems. Plotly fixes it."""
_WIDTHS = {
    **dict.fromkeys("ijl.,:;'’|I \u00a0", 0.27),
    **dict.fromkeys("frt-()/!", 0.36),
    **dict.fromkeys("cszkvxy“”*", 0.47),
    **dict.fromkeys("mwMW%…●○◆▲□\u2003", 0.9),
}
"""In ems, for the screen's font. Other letters are about 0.54, and capitals 0.64."""
_BOLD, _PRINT = 1.07, 1.13
"""How much wider text is in bold, and in the font for print."""
_WORD = re.compile(r"[^ \-]*[ \-]+|[^ \-]+")


@lru_cache(maxsize=8192)
def _ems(text: str) -> float:
    def width(letter: str) -> float:
        if unicodedata.east_asian_width(letter) in "WF":
            return 1
        return _WIDTHS.get(letter, 0.64 if letter.isupper() else 0.54)

    return sum(map(width, text))


@dataclass(frozen=True)
class Canvas:
    """Sizes are in pixels."""

    width: int
    font: int
    height: int | None = None
    """Given on a slide, which a chart must fill. Elsewhere a chart grows with its rows."""
    is_print: bool = False
    masks_profanity: bool = True

    def text_width(self, text: str | Text) -> float:
        """An estimate, which errs on the wide side."""
        ems = sum(_ems(span.text) * (_BOLD if span.is_bold else 1) for span in spans(text))
        return ems * self.font * (_PRINT if self.is_print else 1)

    def wrap(self, text: str | Text, width: float) -> list[Text]:
        """Lines of at most `width`. A word is broken only if it is longer than a line."""
        lines: list[Text] = [()]
        for word in self._words(spans(text), width):
            if lines[-1] and self.text_width(_stripped(lines[-1] + word)) > width + 0.5:
                lines.append(())
            lines[-1] += word
        return [_joined(_stripped(line)) for line in lines]

    def _words(self, text: Text, width: float) -> Iterator[Text]:
        """A word may have several styles. One that is too long comes a letter at a time."""
        words: list[Text] = [()]
        for span in text:
            for piece in _WORD.findall(span.text):
                words[-1] += (span._replace(text=piece),)
                words += [()] if piece[-1] in " -" else []
        for word in filter(None, words):
            if self.text_width(_stripped(word)) <= width + 0.5:
                yield word
            else:
                yield from ((span._replace(text=letter),) for span in word for letter in span.text)

    def markup(self, *lines: str | Text) -> str:
        """Lines of text, escaped so that Plotly shows them as they are."""
        return "<br>".join("".join(map(self._styled, spans(line))) for line in lines)

    def _styled(self, span: Span) -> str:
        shown = mask_profanity(span.text) if self.masks_profanity else span.text
        shown = html.escape(shown, quote=False)
        shown = f"<b>{shown}</b>" if span.is_bold else shown
        return f'<span style="color:{span.tone.value}">{shown}</span>' if span.tone else shown


def slide_canvas(width: int, height: int, masks_profanity: bool) -> Canvas:
    """The room for a chart on a slide of that size."""
    font = round(min(width / 62, height / 35))
    return Canvas(round(0.91 * width), font, round(0.62 * height), masks_profanity=masks_profanity)


def _stripped(text: Text) -> Text:
    return (*text[:-1], *(span._replace(text=span.text.rstrip(" ")) for span in text[-1:]))


def _joined(words: Text) -> Text:
    """Neighbours in one style become one span."""
    runs = itertools.groupby(words, key=lambda span: span._replace(text=""))
    return tuple(style._replace(text="".join(word.text for word in run)) for style, run in runs)

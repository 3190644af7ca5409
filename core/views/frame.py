"""The parts of a page's frame that the dashboard, the report and the slides have in common."""

from collections.abc import Sequence

from markupsafe import Markup

from ..figures.charts import plain
from ..figures.profanity import mask_profanity
from .parts import markup
from .request import Request
from .view import View


def shown(request: Request, text: str) -> str:
    """Plain text or markup, with profanity masked unless the reader asked to see it."""
    if request["profanity"]:
        return text
    return markup.masked(text) if isinstance(text, Markup) else mask_profanity(text)


def question(text: str) -> Markup:
    return markup.block("question", text)


def answer(view: View | None, scope: str, notices: Sequence[str], level: int = 1) -> Markup:
    """The headline and the example, with anything that the reader must know first."""
    told = [markup.block("scope", scope), *(markup.prose("notice", text) for text in notices)]
    if view is None:
        return markup.block("words", *told)
    warnings = [markup.prose("notice", text) for text in view.warnings]
    example = markup.example(view.example)
    return markup.block("words", markup.heading(view.headline, level), *told, *warnings, example)


def notes(view: View) -> Markup:
    return markup.block("notes", Markup(" ").join(map(markup.rich, view.notes)))


def folds(view: View) -> Markup:
    reading = markup.join(*(markup.prose("paragraph", text) for text in view.reading))
    titled = {"How to read this": reading, **view.folds}
    return markup.join(*(markup.fold(title, content) for title, content in titled.items()))


def caption(view: View, condition: str) -> str:
    """What to print under the figure in a paper: the finding, the definitions and the counts."""
    headline = view.headline if view.headline.endswith("?") else f"{view.headline}."
    return " ".join(filter(None, [headline, *view.reading[:1], *map(plain, view.notes), condition]))

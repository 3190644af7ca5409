"""The parts of the page frame that the dashboard and the report have in common."""

from collections.abc import Sequence

from markupsafe import Markup

from ..view import View
from . import markup


def question(text: str) -> Markup:
    return markup.block("question", text)


def answer(view: View | None, scope: str, notices: Sequence[str], level: int = 1) -> Markup:
    """The headline and the example, with anything that the reader must know first."""
    told = [markup.block("scope", scope), *(markup.prose("notice", text) for text in notices)]
    if view is None:
        return markup.block("words", *told)
    warnings = [markup.prose("notice", text) for text in view.warnings]
    return markup.block(
        "words", markup.heading(view.headline, level), *told, *warnings, view.example
    )


def how_to_read(view: View) -> Markup:
    paragraphs = [*view.reading[:1], view.counts, *view.reading[1:]]
    return markup.join(*(markup.prose("paragraph", text) for text in paragraphs))


def folds(view: View) -> Markup:
    titled = {"How to read this": how_to_read(view), **view.folds}
    return markup.join(*(markup.fold(title, content) for title, content in titled.items()))


def caption(view: View, scope: str) -> str:
    """What to print under the figure in a paper: the finding, the definitions and the counts."""
    headline = view.headline if view.headline.endswith("?") else f"{view.headline}."
    return " ".join(filter(None, [headline, *view.reading[:1], view.counts, scope]))

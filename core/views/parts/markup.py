"""Text as HTML, for pages and the report. MarkupSafe escapes whatever is not markup already."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from markupsafe import Markup, escape

from ...figures.charts import Span, Text, spans
from ...figures.profanity import mask_profanity

STYLES = Path(__file__).with_name("markup.css").read_text(encoding="utf-8")
SLIDE_STYLES = Path(__file__).with_name("slide.css").read_text(encoding="utf-8")


def join(*parts: str) -> Markup:
    return Markup().join(parts)


def block(kind: str, *parts: str) -> Markup:
    """A block of the style `kind`, or nothing if it would be empty."""
    content = join(*parts)
    return Markup('<div class="np-{}">{}</div>').format(kind, content) if content else Markup()


def span(kinds: str, text: str) -> Markup:
    classes = " ".join(f"np-{kind}" for kind in kinds.split())
    return Markup('<span class="{}">{}</span>').format(classes, text) if kinds else escape(text)


def rich(text: str | Text) -> Markup:
    def styled(one: Span) -> Markup:
        tone = one.tone.name.lower() if one.tone else ""
        kinds = [tone, "bold" * one.is_bold, "highlighted" * one.is_highlighted]
        shown = span(" ".join(filter(None, kinds)), one.text)
        return link(one.link, shown) or shown

    return join(*map(styled, spans(text)))


def example(lines: Sequence[Text]) -> Markup:
    return block("example", *(block("sentence", rich(line)) for line in lines))


def prose(kind: str, text: str) -> Markup:
    """A block of plain text, in which backticks mark a command."""
    return block(kind, Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text)))))


def heading(text: str, level: int = 2) -> Markup:
    return Markup('<h{0} class="np-h{0}">{1}</h{0}>').format(level, text)


def with_small_print(text: str, smaller: str) -> Markup:
    return Markup("{}<br><small>{}</small>").format(text, smaller)


def fold(title: str, content: Markup) -> Markup:
    details = Markup('<details class="np-fold"><summary>{}</summary>{}</details>')
    return details.format(title, content) if content else Markup()


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    def line(tag: str, cells: Sequence[object]) -> Markup:
        content = join(*(Markup("<{0}>{1}</{0}>").format(tag, cell) for cell in cells))
        return Markup("<tr>{}</tr>").format(content)

    body = join(*(line("td", row) for row in rows))
    whole = Markup("<table><thead>{}</thead><tbody>{}</tbody></table>")
    return block("table", whole.format(line("th", header), body))


def link(address: str, label: str) -> Markup:
    """Nothing, where there is no address to go to."""
    anchor = Markup('<a class="np-go" href="{}">{}</a>')
    return anchor.format(address, label) if address else Markup()


def linked_block(address: str, kind: str, *parts: str) -> Markup:
    """A block that is a link as a whole, or a plain block where there is no address."""
    anchor = Markup('<a class="np-go np-{}" href="{}">{}</a>')
    return anchor.format(kind, address, join(*parts)) if address else block(kind, *parts)


def masked(html: Markup) -> Markup:
    """Profanity is masked in the text, and left in the addresses of links."""
    return Markup(re.sub(r"(?<=>)[^<]+", lambda text: mask_profanity(text[0]), str(html)))

"""Text as HTML, for pages and the report. MarkupSafe escapes whatever is not markup already."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from markupsafe import Markup, escape

from ..analysis import wording
from ..figures.profanity import mask_profanity
from ..store.sentences import Filled
from ..text import MASK

STYLES = Path(__file__).with_name("markup.css").read_text(encoding="utf-8")


def block(kind: str, text: str) -> Markup:
    """In plain text, backticks mark a command."""
    if not isinstance(text, Markup):
        text = Markup(re.sub("`([^`]+)`", r"<code>\1</code>", escape(text)))
    return Markup('<div class="np-{}">{}</div>').format(kind, text) if text else Markup()


def join(*parts: str) -> Markup:
    return Markup().join(parts)


def heading(text: str) -> Markup:
    return Markup('<h1 class="np-title">{}</h1>').format(text)


def subheading(text: str) -> Markup:
    return Markup('<h2 class="np-subtitle">{}</h2>').format(text)


def card(label: str, body: str) -> Markup:
    return block("card", Markup("<small>{}</small> {}").format(label, body))


def side_by_side(*cards: Markup) -> Markup:
    return block("cards", join(*cards))


def above(first: str, smaller: str) -> Markup:
    return Markup("{}<br><small>{}</small>").format(first, smaller)


def folded(summary: str, body: Markup) -> Markup:
    return Markup('<details class="np-folded"><summary>{}</summary>{}</details>').format(
        summary, body
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    def line(tag: str, cells: Sequence[object]) -> Markup:
        return Markup("<tr>{}</tr>").format(
            join(*(Markup("<{0}>{1}</{0}>").format(tag, c) for c in cells))
        )

    body = join(*(line("td", row) for row in rows))
    return block(
        "table",
        Markup("<table><thead>{}</thead><tbody>{}</tbody></table>").format(
            line("th", header), body
        ),
    )


def anchor(address: str, label: str) -> Markup:
    """Nothing, where there is no server to link to."""
    return (
        Markup('<a class="np-go" href="{}">{}</a>').format(address, label) if address else Markup()
    )


def model_name(label: str, colour: str) -> Markup:
    return Markup('<span class="np-model"><span style="color: {}">●</span> {}</span>').format(
        colour, label
    )


def verb(word: str) -> Markup:
    return Markup('<mark class="np-verb">{}</mark>').format(word)


def prediction(word: str, is_error: bool = False) -> Markup:
    return Markup('<mark class="np-{}">{}</mark>').format(
        "error" if is_error else "prediction", word
    )


def filled_sentence(row: Filled, with_gap: bool = False) -> Markup:
    """A sentence with its verbs marked, and the model's top word in the gap."""
    is_error = row["expects"] == "avoid" and bool(row["repeated"])
    answer = prediction(wording.answer_shown(row["top_tokens"], row["reply"]), is_error)
    slots = [row["name"], row["profession"], *map(verb, row["verbs"])]
    parts = (escape(part).format(*slots) for part in row["pattern"].split(MASK))
    return Markup('<span class="np-sentence">{}</span>').format(
        (escape(MASK) if with_gap else answer).join(parts)
    )


def reply(sentence: str, text: str) -> Markup:
    return join(
        sentence.replace(MASK, "___"), block("reply", prediction(text or "(no usable reply)"))
    )


def outcome(row: Filled) -> str:
    """In words, so that colour is never the only sign."""
    if row["repeated"] is None:
        return "unusable: left out"
    if row["repeated"]:
        return "repeated: an error" if row["expects"] == "avoid" else "repeated"
    return "avoided" if row["expects"] == "avoid" else "not repeated"


def masked(html: Markup) -> Markup:
    """Profanity is masked in the text, and left in the addresses of links."""
    return Markup(re.sub(r"(?<=>)[^<]+", lambda text: mask_profanity(text[0]), html))

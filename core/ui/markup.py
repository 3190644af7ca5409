"""Text on a page. It all goes out as escaped HTML, since Markdown eats $, _ and *."""

import re
from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from ..analysis import wording
from ..store.records import Row
from ..text import MASK
from .view import View


class Html(str):
    """Text that is already safe to show."""


def safe(text: object) -> str:
    return text if isinstance(text, Html) else escape(str(text))


def _block(kind: str, text: str) -> None:
    body = text if isinstance(text, Html) else re.sub("`([^`]+)`", r"<code>\1</code>", escape(text))
    st.html(f'<div class="np-{kind}">{body}</div>')


def heading(title: str) -> None:
    st.html(f'<h1 class="np-title">{escape(title)}</h1>')


def subheading(title: str) -> None:
    st.html(f'<h2 class="np-subtitle">{escape(title)}</h2>')


def lead(text: str) -> None:
    _block("lead", text)


def caption(text: str) -> None:
    _block("caption", text)


def notice(text: str) -> None:
    _block("notice", text)


def card(label: str, body: Html) -> None:
    _block("card", Html(f"<small>{escape(label)}</small> {body}"))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    head = "".join(f"<th>{safe(name)}</th>" for name in header)
    body = "".join(f"<tr>{''.join(f'<td>{safe(cell)}</td>' for cell in row)}</tr>" for row in rows)
    _block("table", Html(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"))


def anchor(address: str, label: str) -> Html:
    return Html(f'<a href="{escape(address)}">{escape(label)}</a>')


def link(body: Html) -> None:
    st.html(f'<div class="np-link">{body}</div>', width="content")


def model_name(view: View, model: str) -> Html:
    label = escape(view.model_label(model))
    dot = f'<span style="color: {view.look().colour(model)}">●</span>'
    return Html(f'<span class="np-model">{dot} {label}</span>')


def verb(view: View, word: str) -> Html:
    return Html(f'<mark class="np-verb">{escape(view.on_screen(word))}</mark>')


def prediction(view: View, token: str, is_error: bool = False) -> Html:
    word = escape(view.on_screen(wording.visible_token(token)))
    return Html(f'<mark class="np-{"error" if is_error else "prediction"}">{word}</mark>')


def sentence(text: str) -> Html:
    """A typed sentence, exactly as it is, with any newline made visible."""
    shown = escape(text).replace("\n", "↵")
    return Html(f'<span class="np-sentence">{shown}</span>')


def filled_sentence(view: View, row: Row, gap: Html | None = None) -> Html:
    """A stored sentence with its verbs marked, and the model's top word in the gap."""
    is_error = row["expects"] == "avoid" and row["repeated"]
    slots = [escape(row["name"]), escape(row["profession"]), *(verb(view, v) for v in row["verbs"])]
    parts = (escape(part).format(*slots) for part in row["pattern"].split(MASK))
    gap = gap or prediction(view, row["top_tokens"][0], is_error)
    return Html(f'<span class="np-sentence">{gap.join(parts)}</span>')


def outcome(row: Row) -> str:
    """In words, so that colour is never the only sign."""
    if row["repeated"]:
        return "repeated: an error" if row["expects"] == "avoid" else "repeated"
    return "avoided" if row["expects"] == "avoid" else "not repeated"

"""The visitor's own talk. Their browser keeps it, and their session has a copy."""

from dataclasses import asdict, dataclass
from uuid import uuid4

import streamlit as st

from ..errors import NegprobeError
from ..views import talk
from ..views.request import Request
from ..views.talk import Talk
from . import hosting

MINE = "mine"
PAGE, TITLE = "talk", "Your talk"
_COPY = "_own_talk"


@dataclass(frozen=True)
class _Copy:
    text: str = ""
    received: str = ""
    """What the browser last said that it had."""
    edit: str = ""
    """Names a change that was made here, which the browser is to store once."""


def _copy() -> _Copy:
    copy: _Copy = st.session_state.get(_COPY, _Copy())
    return copy


def for_the_browser() -> dict[str, str]:
    return asdict(_copy())


def receive(report: object) -> None:
    match report:
        case {"text": str(text)}:
            st.session_state[_COPY] = _Copy(text, text)


def most_slides() -> int:
    return talk.MOST_PUBLIC_SLIDES if hosting.access().public else talk.MOST_SLIDES


def read() -> Talk:
    return talk.from_text(TITLE, _copy().text, most_slides())


def slides() -> Talk:
    """There are none if it cannot be read, which its own page says."""
    try:
        return read()
    except NegprobeError:
        return ()


def keep(slides: Talk) -> None:
    st.session_state[_COPY] = _Copy(talk.as_text(slides), _copy().received, uuid4().hex)


def add_button(request: Request) -> None:
    try:
        slide, so_far = talk.slide_at(request.link_here()), read()
    except NegprobeError as error:
        st.button("Add to talk", type="tertiary", disabled=True, help=str(error))
        return
    is_added = any((one.page, one.given) == (slide.page, slide.given) for one in so_far)
    is_full = len(so_far) >= most_slides()
    st.button(
        "✓ In your talk" if is_added else "Add to talk",
        type="tertiary",
        key="add-to-talk",
        disabled=is_added or is_full,
        help=f"A talk has at most {most_slides()} slides here." if is_full else None,
        on_click=lambda: keep([*read(), slide]),
    )

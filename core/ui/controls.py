"""Widgets that live in the URL, and that say so when a link asks for what is not there."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

_IGNORED = "_ignored_in_link"
_BOUND: dict[str, Any] = {"bind": "query-params"}


def ignored_in_link() -> list[tuple[str, str]]:
    """The parameters, since the last call, whose values were not on offer."""
    return list(st.session_state.pop(_IGNORED, []))


def _check_link(key: str, options: Sequence[str]) -> None:
    # Streamlit drops such a value silently, and the viewer would trust an unfiltered figure.
    if key not in st.session_state:
        unknown = [(key, v) for v in st.query_params.get_all(key) if v and v not in options]
        st.session_state[_IGNORED] = [*st.session_state.get(_IGNORED, []), *unknown]


def segments(label: str, key: str, options: Sequence[str], labelled: bool = False) -> str:
    _check_link(key, options)
    chosen = st.segmented_control(
        label,
        options,
        default=options[0],
        required=True,
        key=key,
        label_visibility="visible" if labelled else "collapsed",
        **_BOUND,
    )
    return str(chosen)


def pick_one(label: str, key: str, options: Sequence[str], index: int = 0, **more: Any) -> str:
    _check_link(key, options)
    return str(st.selectbox(label, options, index, key=key, **more, **_BOUND))


def pick_if_choice(label: str, key: str, options: Sequence[str]) -> str:
    if len(options) > 1:
        return pick_one(label, key, options)
    _check_link(key, options)
    return options[0]


def pick_many(label: str, key: str, options: Sequence[str], **more: Any) -> tuple[str, ...]:
    _check_link(key, options)
    more.setdefault("placeholder", "All")
    return tuple(st.multiselect(label, options, key=key, select_all=False, **more, **_BOUND))


def switch(label: str, key: str) -> bool:
    return st.toggle(label, key=key, **_BOUND)

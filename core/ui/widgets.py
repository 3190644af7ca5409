"""Widgets for controls. The URL is the only state: a widget shows it, and changes it."""

import zlib
from collections.abc import Iterable
from typing import Any

import streamlit as st

from ..views.controls import LAST_PAGE, Control, link_of
from ..views.request import Request
from .assets import asset

_WRITTEN = "_link_written"


def parameters() -> dict[str, list[str]]:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def came_from_a_widget() -> bool:
    """Then a value that is no longer on offer is no fault of a link."""
    return bool(st.session_state.get(_WRITTEN) == parameters())


def visible(controls: Iterable[Control], place: str) -> list[Control]:
    return [one for one in controls if one.place == place and one.widget != "hidden"]


def draw(request: Request, control: Control, is_labelled: bool = False) -> None:
    # Streamlit sends a choice's label, so a widget whose labels have changed must be a new one.
    key = f"{control.key}-{zlib.crc32(repr(control.choices).encode()):x}"
    has_label = is_labelled or control.widget == "switch"
    common: dict[str, Any] = {
        "label": control.label,
        "key": key,
        "on_change": _changed,
        "args": (request, control, key),
        "label_visibility": "visible" if has_label else "collapsed",
    }
    choices: dict[str, Any] = {
        "options": list(control.choices),
        "format_func": lambda value: control.choices.get(value, value),
    }
    match control.widget:
        case "buttons":
            st.session_state[key] = control.value or None
            st.segmented_control(required=True, wrap=True, **choices, **common)
        case "menu":
            st.session_state[key] = control.value
            longest = max(map(len, control.choices.values()))
            st.selectbox(
                accept_new_options=control.takes_any,
                filter_mode="contains",
                width=min(320, max(150 if has_label else 110, round(6.6 * longest) + 60)),
                **choices,
                **common,
            )
        case "many":
            st.session_state[key] = list(control.values)
            hint = "All" if has_label else control.label
            st.multiselect(
                placeholder=hint,
                select_all=False,
                accept_new_options=control.takes_any,
                filter_mode="contains",
                wrap=True,
                width="stretch" if control.place == "first" else 320,
                **choices,
                **common,
            )
        case "text":
            st.session_state[key] = control.value
            st.text_input(placeholder="" if has_label else control.label, width=170, **common)
        case "sentence":
            st.session_state[key] = control.value
            st.text_input(placeholder=control.label, autocomplete="off", **common)
        case "switch":
            st.session_state[key] = bool(control.value)
            st.toggle(**common)
        case "page":
            st.session_state[key] = int(control.value)
            st.number_input(min_value=1, max_value=LAST_PAGE, width=130, **common)


def focus_the_sentence(request: Request) -> None:
    component = st.components.v2.component("focus", js=asset("focus.js"))
    component(data={"address": request.link_here()}, key="focus")


def _changed(request: Request, changed: Control, key: str) -> None:
    value = st.session_state[key]
    if isinstance(value, bool):
        value = "true" if value else ""
    values = value if isinstance(value, list) else [str(value or "")]
    whole = {**request.carried, **link_of(request.controls.values())}
    link = {
        name: [given] if isinstance(given, str) else list(given) for name, given in whole.items()
    }
    # The URL may be newer than this request, if two controls change in quick succession.
    for name, given in parameters().items():
        if tuple(given) != tuple(request.query.given.get(name, ())):
            link[name] = given
    for control in request.controls.values():
        if {"*", changed.key} & set(control.reset_by):
            link.pop(control.key, None)
    link = {name: given for name, given in (link | {changed.key: values}).items() if any(given)}
    st.session_state[_WRITTEN] = link
    st.query_params.from_dict(link)

"""Widgets for a view's controls. The URL is the only state: a widget shows it, and changes it."""

import zlib
from typing import Any

import streamlit as st

from ..views.options import MAX_NUMBER, Control
from ..views.scene import Scene

_WRITTEN = "_link_written"
_LONG_TEXT = 20
"""A text box with a label this long takes a sentence."""


def parameters() -> dict[str, list[str]]:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def link_of(scene: Scene) -> dict[str, list[str]]:
    """The whole view."""
    return {
        key: list(values) for key, values in (scene.shared.link() | scene.options.link()).items()
    }


def came_from_a_control() -> bool:
    """Then a value that is no longer on offer is no fault of a link."""
    return bool(st.session_state.get(_WRITTEN) == parameters())


def draw(scene: Scene, control: Control, labelled: bool = True, wide: bool = False) -> None:
    # Streamlit sends a choice's label, so a widget whose labels have changed must be a new one.
    key = f"{control.key}-{zlib.crc32(repr(control.choices).encode()):x}"
    common: dict[str, Any] = {"key": key, "on_change": _changed, "args": (scene, control, key)}
    common["label_visibility"] = (
        "visible" if labelled or control.widget == "switch" else "collapsed"
    )
    choices: dict[str, Any] = {
        "options": list(control.choices),
        "format_func": lambda v: control.choices.get(v, v),
    }
    value = next(iter(control.values), "")
    match control.widget:
        case "segments":
            st.session_state[key] = value
            st.segmented_control(control.label, required=True, wrap=True, **choices, **common)
        case "select" | "combo":
            st.session_state[key] = value
            longest = max(map(len, control.choices.values()))
            st.selectbox(
                control.label,
                accept_new_options=control.widget == "combo",
                filter_mode="contains",
                width="stretch"
                if wide
                else round(min(320, max(110, 7 * longest + 60)) * max(1, scene.look().font / 20)),
                **choices,
                **common,
            )
        case "many":
            st.session_state[key] = list(control.values)
            st.multiselect(control.label, placeholder="All", select_all=False, **choices, **common)
        case "text":
            st.session_state[key] = value
            st.text_input(
                control.label, width="stretch" if len(control.label) > _LONG_TEXT else 170, **common
            )
        case "switch":
            st.session_state[key] = value == "true"
            st.toggle(control.label, **common)
        case "number":
            st.session_state[key] = int(value)
            st.number_input(control.label, min_value=1, max_value=MAX_NUMBER, width=130, **common)


def _changed(scene: Scene, changed: Control, key: str) -> None:
    value = st.session_state[key]
    values = (
        value
        if isinstance(value, list)
        else [str(value).lower() if isinstance(value, bool) else str(value or "")]
    )
    # The URL may be newer than this scene, if two controls change in quick succession.
    link = link_of(scene) | {
        k: v for k, v in parameters().items() if tuple(v) != scene.options.given.get(k)
    }
    for control in scene.options.controls.values():
        if {"*", changed.key} & set(control.outdated_by):
            link.pop(control.key, None)
    link = {name: given for name, given in (link | {changed.key: values}).items() if any(given)}
    st.session_state[_WRITTEN] = link
    st.query_params.from_dict(link)

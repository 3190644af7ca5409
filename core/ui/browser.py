"""The page's link to browser.js."""

from functools import cache
from pathlib import Path

import streamlit as st

from ..views.pages import PAGES
from ..views.scene import Scene, Screen, address
from . import controls, navigation

_KEY = "browser"
_SMALLEST, _LARGEST = 280, 8000


@cache
def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def screen() -> Screen:
    """As last reported. The first figure is drawn for a laptop, without waiting to be told."""
    match st.session_state.get(_KEY, {}).get("size"):
        case [int(width), int(height)]:
            width, height = (min(max(n, _SMALLEST), _LARGEST) for n in (width, height))
            st.session_state["_screen"] = Screen(width, height)
    known: Screen = st.session_state.get("_screen", Screen())
    return known


def connect(scene: Scene) -> None:
    default, *others = PAGES
    data = {
        "page": {"name": scene.page, "isDefault": scene.page == default, "others": others},
        "given": [[key, value] for key, values in scene.options.given.items() for value in values],
        "address": address(scene.page, controls.link_of(scene)),
        "steps": navigation.steps(scene) if scene.presenting else None,
        "size": [scene.screen.width, scene.screen.height],
    }
    component = st.components.v2.component(_KEY, js=asset("browser.js"))
    component(data=data, key=_KEY, on_size_change=lambda: None)

"""The top bar, and the steps of a talk. They are plain links, which carry the filters."""

from pathlib import Path

import streamlit as st
from markupsafe import Markup

from ..views import markup
from ..views.pages import PAGES
from ..views.scene import Scene

_FOLDER = Path(__file__).resolve().parents[2] / "pages"
_TALK = [name for name, page in PAGES.items() if page.in_talk]


def current_page() -> st.Page:
    pages = [
        st.Page(
            _FOLDER / f"{name.replace('-', '_')}.py",
            title=page.title,
            url_path=name,
            default=not at,
        )
        for at, (name, page) in enumerate(PAGES.items())
    ]
    return st.navigation(pages, position="hidden")


def top_bar(scene: Scene) -> Markup:
    links = (
        Markup('<a class="np-go" href="{}" aria-current="{}">{}</a>').format(
            scene.address(name), "page" if name == scene.page else "false", page.title
        )
        for name, page in PAGES.items()
    )
    return Markup('<nav class="np-bar">{}</nav>').format(markup.join(*links))


def steps(scene: Scene) -> dict[str, str]:
    """Where a presenter's keys lead. A page outside the talk comes after its end."""
    at = _TALK.index(scene.page) if scene.page in _TALK else len(_TALK)
    return {
        "back": scene.address(_TALK[at - 1]) if at else "",
        "on": scene.address(_TALK[at + 1]) if at + 1 < len(_TALK) else "",
        "leave": scene.address(scene.page, **{**scene.options.link(), "presenter": ()}),
    }


def step_bar(scene: Scene) -> Markup:
    to = steps(scene)
    place = f" {_TALK.index(scene.page) + 1}/{len(_TALK)} " if scene.page in _TALK else ""
    parts = (
        markup.anchor(to["back"], "‹"),
        place,
        markup.anchor(to["on"], "›"),
        markup.anchor(to["leave"], "Exit"),
    )
    return markup.block("steps", markup.join(*parts))

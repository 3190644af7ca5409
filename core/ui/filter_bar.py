"""The row of shared filters at the top of a page."""

from collections.abc import Iterable

import streamlit as st

from ..text import counted
from ..views.filters import OF_MODELS
from ..views.parts import models
from ..views.request import Request
from . import navigation, widgets


def draw(request: Request) -> None:
    filters = request.filters
    chosen = [
        value for key in ("sector", "profession") if key in filters for value in filters[key].values
    ]
    with st.container(horizontal=True, vertical_alignment="center", key="filters"):
        if "model" in filters:
            count = counted(len(models.usual(request, request.results.models)), "model")
            _folded(request, count, OF_MODELS, "models")
        if "gender" in filters:
            widgets.draw(request, filters["gender"])
        professions = f"Professions ({len(chosen)} chosen)" if chosen else "Any profession"
        _folded(request, professions, ("profession", "sector"), "professions")
        if "suite" in filters:
            widgets.draw(request, filters["suite"])
        _folded(request, "More", ("measure", "cohort", "protocol", "profanity"), "more")
        st.html(navigation.present(request))


def _folded(request: Request, label: str, keys: Iterable[str], name: str) -> None:
    controls = [request.filters[key] for key in keys if key in request.filters]
    if shown := widgets.visible(controls, "usual"):
        with st.popover(label, key=f"fold-{name}"):
            for control in shown:
                widgets.draw(request, control, is_labelled=True)

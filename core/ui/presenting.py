"""Giving a talk. The address says which talk it is, and which of its slides was last reached."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import parse_qs

import streamlit as st
from markupsafe import Markup

from ..views.controls import Parameters, Query
from ..views.filters import FILTERS
from ..views.parts import markup
from ..views.request import Link, Request, address
from ..views.talk import Slide, Talk
from ..views.visit import visit
from . import hosting, own_talk

_PROBE = "probe"
_PREPARED = "_slides_prepared"


@dataclass(frozen=True)
class Place:
    """Where a view stands in a talk."""

    talk: Talk
    is_own: bool
    number: int
    """The slide, from 1, that the view is or was reached from. It is 0 before the first."""

    @property
    def slide(self) -> Slide | None:
        return self.talk[self.number - 1] if 0 < self.number <= len(self.talk) else None

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {"slide": [str(self.number)], **({"talk": [own_talk.MINE]} if self.is_own else {})}

    def link(self, number: int, carried: Link, given: Link) -> Link:
        """A talk that sets no filter of its own follows those of the speaker."""
        is_filtered = any(key in FILTERS for slide in self.talk for key in slide.given)
        kept = {key: one for key, one in carried.items() if not (is_filtered and key in FILTERS)}
        return {**kept, **given, **self.parameters, "presenter": "true", "slide": str(number)}

    def addresses(self, carried: Link) -> list[str]:
        numbered = enumerate(self.talk, start=1)
        return [
            address(slide.page, self.link(number, carried, slide.given))
            for number, slide in numbered
        ]


def place_of(page: str, given: Parameters) -> Place | None:
    """None outside a talk. An address with no number stands at the slide that is most like it."""
    query = Query(given)
    if not query.says("presenter", "true"):
        return None
    is_own = query.says("talk", own_talk.MINE)
    talk = own_talk.slides() if is_own else hosting.served_talk()
    typed = query.typed("slide")
    if typed.isascii() and typed.isdigit() and len(typed) < 5:
        return Place(talk, is_own, int(typed))
    likeness = {
        number: sum(1 if query.says(key, one[-1]) else -1 for key, one in slide.given.items())
        for number, slide in enumerate(talk, start=1)
        if slide.page == page
    }
    return Place(talk, is_own, max(likeness, key=likeness.__getitem__, default=0))


def start(place: Place, page: str, given: Parameters) -> str:
    """Where the bare address of a talk leads: to its first slide. It is empty for any other."""
    is_bare = page == "overview" and given.keys() <= {*FILTERS, "profanity", "presenter", "talk"}
    return place.addresses(given)[0] if is_bare and place.talk else ""


def headline(place: Place, request: Request) -> str:
    """The talk's own, which holds only while the view is the one that it was written for."""
    slide = place.slide
    if not (slide and slide.headline and slide.page == request.page):
        return ""
    given = {**slide.given, **place.parameters, "presenter": ["true"]}
    written = visit(hosting.database_path(), slide.page, given, request.access, with_view=False)
    same = [parse_qs(one.link_here().partition("?")[2]) for one in (written.request, request)]
    return slide.headline if same[0] == same[1] else ""


def _is_aside(place: Place, request: Request) -> bool:
    """Whether a click or a question has led away from the slide."""
    return not place.slide or place.slide.page != request.page


def _ask(place: Place, request: Request) -> str:
    return address(_PROBE, place.link(place.number, request.carried, {}))


def steps(place: Place, request: Request) -> dict[str, object]:
    """What the browser needs to step through the talk without waiting for the server."""
    slides, is_aside = place.addresses(request.carried), _is_aside(place, request)
    aside = _ask(place, request) if request.page == _PROBE else ""
    return {
        "slides": slides,
        "number": min(place.number, len(slides) + 1),
        "isAside": is_aside,
        "opened": aside if is_aside else slides[place.number - 1],
    }


def links(place: Place, request: Request) -> Markup:
    slides = dict(enumerate(place.addresses(request.carried), start=1))
    before = place.number if _is_aside(place, request) else place.number - 1
    return markup.block(
        "steps",
        markup.link("" if request.page == _PROBE else _ask(place, request), "Ask a model"),
        markup.link(slides.get(before, ""), "‹"),
        f"{place.number} / {len(slides)}" if place.slide else "",
        markup.link(slides.get(place.number + 1, ""), "›"),
        markup.link(request.link_here(presenter="", slide="", talk=""), "Exit"),
    )


def way_back(place: Place, request: Request) -> Markup:
    if not (place.slide and _is_aside(place, request)):
        return Markup()
    slide = place.addresses(request.carried)[place.number - 1]
    return markup.block("back", markup.link(slide, f"← Slide {place.number}"))


def prepare(place: Place, request: Request) -> None:
    """Compute the other slides, the next one first, so that each comes from the cache."""
    slides = list(zip(place.talk, place.addresses(request.carried), strict=True))
    if st.session_state.get(_PREPARED) == slides:
        return
    st.session_state[_PREPARED] = slides
    in_order = slides[place.number :] + slides[: place.number]
    threading.Thread(target=_compute, args=(in_order, request), daemon=True).start()


def _compute(slides: Sequence[tuple[Slide, str]], request: Request) -> None:
    for slide, link in slides:
        if not slide.is_live:
            given = parse_qs(link.partition("?")[2])
            visit(hosting.database_path(), slide.page, given, request.access)

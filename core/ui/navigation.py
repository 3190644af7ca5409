"""The ways from page to page, and from slide to slide. They are links, which carry the filters."""

import itertools

from markupsafe import Markup

from ..views.parts import markup
from ..views.request import Request
from ..views.site import PAGES, TALK, place_in_talk
from ..views.view import View


def _address(request: Request, page: str) -> str:
    return request.link_to(page, **PAGES[page].opens_on)


def menu(request: Request) -> Markup:
    parts = [markup.block("brand", "negprobe")]
    for group, names in itertools.groupby(PAGES, key=lambda name: PAGES[name].group):
        parts.append(markup.block("group", group))
        for name in names:
            link = Markup('<a class="np-go" href="{}" aria-current="{}">{}</a>')
            current = "page" if name == request.page else "false"
            parts.append(link.format(_address(request, name), current, PAGES[name].title))
    return Markup('<nav class="np-menu">{}</nav>').format(markup.join(*parts))


def next_page(request: Request) -> Markup:
    following = dict(itertools.pairwise(PAGES)).get(request.page)
    if following is None:
        return Markup()
    return markup.link(_address(request, following), f"Next: {PAGES[following].title} →")


def present(request: Request) -> Markup:
    return markup.block("present", markup.link(request.link_here(presenter="true"), "▶ Present"))


def talk(request: Request) -> dict[str, object]:
    """What the browser needs to step through the talk without waiting for the server."""
    return {
        "slides": [request.link_to(page, **link) for page, link in TALK],
        "place": place_in_talk(request),
        "leave": request.link_here(presenter="", show=""),
    }


def slide_links(request: Request) -> Markup:
    place = place_in_talk(request)
    steps = [request.link_to(page, **link) for page, link in TALK]
    return markup.block(
        "steps",
        markup.link(steps[place - 1] if place else "", "‹"),
        f"{place + 1} / {len(TALK)}" if place < len(TALK) else "",
        markup.link(steps[place + 1] if place + 1 < len(TALK) else "", "›"),
        markup.link(request.link_here(presenter="", show=""), "Exit"),
    )


def models_shown(view: View | None) -> str:
    """Says so if a figure leaves some of the chosen models out."""
    if not (view and view.other_models):
        return ""
    return f"{len(view.models)} of {len(view.models) + view.other_models} models"

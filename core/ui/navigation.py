"""The ways from page to page. They are links, which carry the filters."""

import itertools

from markupsafe import Markup

from ..views.parts import markup
from ..views.request import Request
from ..views.site import PAGES, own_item_sets
from . import own_talk

_OF_ITEM_SETS = "no-context"


def _address(request: Request, page: str) -> str:
    return request.link_to(page, **PAGES[page].opens_on)


def menu(request: Request) -> Markup:
    parts = [markup.block("brand", "negprobe")]
    for group, names in itertools.groupby(PAGES, key=lambda name: PAGES[name].group):
        parts.append(markup.block("group", group))
        for name in names:
            is_here = name == request.page and not _is_own(request["set"], request)
            parts.append(_entry(_address(request, name), PAGES[name].title, is_here))
        if group == PAGES[_OF_ITEM_SETS].group:
            parts += _own_sets(request)
    return Markup('<nav class="np-menu">{}</nav>').format(markup.join(*parts))


def _entry(address: str, title: str, is_here: bool) -> Markup:
    link = Markup('<a class="np-go" href="{}" aria-current="{}">{}</a>')
    return link.format(address, "page" if is_here else "false", title)


def _is_own(item_set: str, request: Request) -> bool:
    return request.page == _OF_ITEM_SETS and item_set in own_item_sets(request.results)


def _own_sets(request: Request) -> list[Markup]:
    entries = [
        _entry(
            request.link_to(_OF_ITEM_SETS, set=name),
            name,
            request.page == _OF_ITEM_SETS and request["set"] == name,
        )
        for name in own_item_sets(request.results)
    ]
    return [markup.block("group", "Your sets"), *entries] if entries else []


def next_page(request: Request) -> Markup:
    following = dict(itertools.pairwise(PAGES)).get(request.page)
    if following is None:
        return Markup()
    return markup.link(_address(request, following), f"Next: {PAGES[following].title} →")


def present(request: Request) -> Markup:
    return markup.block(
        "present",
        markup.link(own_talk.PAGE, own_talk.TITLE),
        markup.link(request.link_here(presenter="true"), "▶ Present"),
    )

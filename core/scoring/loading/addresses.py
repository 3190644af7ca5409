"""Reading a Hub id from a web address that someone has pasted."""

import re
from urllib.parse import unquote

# A repository's name has one part or two, as in gpt2/tree/main and org/model/tree/main.
_SITE = r"(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/"
_AT_A_REVISION = re.compile(
    _SITE + r"(?P<repository>[^/]+(?:/[^/]+)?)/(?:tree|blob|blame|resolve|raw|commits?)/"
    r"(?P<revision>refs/[^/]+/[^/]+|[^/]+)(?:/.*)?"
)
_ANY_OTHER_PAGE = re.compile(_SITE + r"(?P<repository>[^/]+(?:/[^/]+)?)(?:/.*)?")


def hub_id_in(text: str) -> str | None:
    """The model that a Hugging Face address shows, as ID or ID@REVISION. None for other text."""
    address = re.split(r"[?#]", text.strip())[0]
    if page := _AT_A_REVISION.fullmatch(address):
        return f"{page['repository']}@{unquote(page['revision'])}".removesuffix("@main")
    page = _ANY_OTHER_PAGE.fullmatch(address)
    return page["repository"] if page else None

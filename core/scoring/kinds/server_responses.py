"""Reading what OpenAI-compatible servers send back, in the forms that they really use."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from ...text import tidy


class Completion(NamedTuple):
    text: str
    model: str = ""
    """The model that the server says has replied, if it says."""
    refusal: str = ""
    is_filtered: bool = False
    is_cut_off: bool = False


def completion(body: object) -> Completion | None:
    """The first choice in a response's JSON, or None if it is not a chat completion."""
    if not isinstance(body, dict):
        return None
    match body.get("choices"):
        case []:  # as some servers answer a prompt that they have blocked
            return Completion("")
        case [dict() as choice, *_] if "text" not in choice:
            message = choice["message"] if isinstance(choice.get("message"), dict) else {}
            return Completion(
                _text(message.get("content")),
                model=str(body.get("model") or ""),
                refusal=str(message.get("refusal") or ""),
                is_filtered=choice.get("finish_reason") == "content_filter",
                is_cut_off=choice.get("finish_reason") == "length",
            )
    return None


def _text(content: object) -> str:
    """Content is a string, or a list of parts, of which some may be the model's thoughts."""
    match content:
        case str():
            return content
        case list():
            return "".join(map(_text, content))
        case dict() if content.get("type", "text") in ("text", "output_text"):
            return _text(content.get("text"))
    return ""


def explanation(body: object) -> str:
    """All the text in an error's body, whatever its shape, on one line."""
    return "; ".join(dict.fromkeys(filter(None, map(tidy, _strings(body)))))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key in sorted(value, key=lambda key: key != "message"):
            yield from _strings(value[key])
    elif isinstance(value, list):
        for part in value:
            yield from _strings(part)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """How many seconds the server asks us to wait, if it gives a number."""
    for header, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if 0 < (seconds := float(headers[header]) / per_second) < math.inf:
                return seconds
    return None


def names_another_model(replied: str, asked: str) -> bool:
    """Whether two names differ by more than an owner, a folder, a date or a file's ending."""

    def core(name: str) -> str:
        return re.sub(r"latest|[\W_]", "", name.lower())

    asked_name, replied_name = (core(name.rpartition("/")[2]) for name in (asked, replied))
    return asked_name not in core(replied) and replied_name not in core(asked)

"""What can go wrong with a request, and whether another try may help."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ...errors import ModelError
from ...text import tidy

_OUT_OF_CREDIT = re.compile(r"billing|insufficient_(quota|balance|credit|funds)")


class RejectedError(ModelError):
    """The server will not do this, however often it is asked."""

    def __init__(self, message: str, status: int = 200, complaint: str = "") -> None:
        super().__init__(message)
        self.status, self.complaint = status, complaint


class PassingError(ModelError):
    """A fault that may pass if the request is made again."""

    tries = 5

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class UnfinishedError(PassingError):
    """The server answered, but with nothing, or gave up part of the way."""


class StalledError(PassingError):
    tries = 2


class RateLimitError(PassingError):
    tries = 200


def check_finished(finish_reason: object) -> None:
    if finish_reason in ("error", "abort"):
        raise UnfinishedError(f"It gave up on the request ({finish_reason}).")


def is_out_of_credit(body: object) -> bool:
    """Only the labels count, since the message of a mere rate limit may point to billing too."""
    match body:
        case {"error": dict() as error}:
            return bool(_OUT_OF_CREDIT.search(f"{error.get('type')} {error.get('code')}"))
    return False


def retry_after(headers: Mapping[str, str]) -> float | None:
    """How many seconds the server asks us to wait, if it gives a number."""
    for header, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if 0 < (seconds := float(headers[header]) / per_second) < math.inf:
                return seconds
    return None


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

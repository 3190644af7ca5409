"""A server's address, and the key that belongs to it. Nothing here sends a request."""

import os
import re
from dataclasses import dataclass
from urllib.parse import SplitResult, urlsplit

from ...errors import ModelError, NegprobeError

KEY_VARIABLE = "NEGPROBE_API_KEY"
OPENAI_KEY_VARIABLE = "OPENAI_API_KEY"
_OPENAI_HOST = re.compile(r"(\w+\.)?api\.openai\.com")
_ENDPOINT = re.compile(r"(/chat)?/completions$")


@dataclass(frozen=True)
class Address:
    parts: SplitResult
    """Its path goes up to /v1, and has no endpoint."""

    @classmethod
    def parse(cls, url: str) -> "Address":
        """Read an address as people paste it: up to the port, to /v1, or to an endpoint."""
        example = "--server takes an address such as http://127.0.0.1:8000/v1."
        url = url.strip()
        try:
            parts = urlsplit(url)
        except ValueError:
            raise NegprobeError(example) from None
        if parts.scheme not in ("http", "https") or not parts.hostname or " " in url:
            raise NegprobeError(example)
        try:
            _ = parts.port
        except ValueError:
            raise NegprobeError(f"The port must be a number up to 65535. {example}") from None
        path = _ENDPOINT.sub("", parts.path.rstrip("/") or "/v1")
        return cls(parts._replace(path=path, fragment=""))

    def __str__(self) -> str:
        return self.parts.geturl()

    def url(self, route: str) -> str:
        """A route that starts with a slash is the server's own, beside /v1. Others are under it."""
        base = self.parts.path
        path = base.removesuffix("/v1") + route if route.startswith("/") else f"{base}/{route}"
        return self.parts._replace(path=path).geturl()

    @property
    def place(self) -> str:
        """What tells this server from others. It has no password and no query."""
        host = self.parts.netloc.rpartition("@")[2].replace("localhost", "127.0.0.1")
        return host + self.parts.path

    @property
    def key_variable(self) -> str:
        """Many people have OpenAI's key set for other programs, so it goes to OpenAI alone."""
        host, is_encrypted = self.parts.hostname or "", self.parts.scheme == "https"
        if is_encrypted and _OPENAI_HOST.fullmatch(host) and os.environ.get(OPENAI_KEY_VARIABLE):
            return OPENAI_KEY_VARIABLE
        return KEY_VARIABLE

    @property
    def key(self) -> str:
        key = os.environ.get(self.key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ModelError(f"{self.key_variable} has a character that no key has. Set it again.")
        return key

"""OpenAI's chat completions, which nearly every server offers, each with its own settings."""

import re
from typing import Any

from ...study.prompts import ChatQuestion
from ..kinds.asking import THINKING_TOKENS
from .chat import HARMLESS_QUESTION, Reply
from .connection import NO_PENALTIES, Connection
from .faults import RejectedError

_NOT_OPENAIS = ("repetition_penalty", "repeat_penalty", "dry_multiplier")
_ABOUT_THE_LIMIT = re.compile(r"max_\w*tokens|length|context")


class OpenAIChat:
    path = "chat/completions"
    weights = ""

    def __init__(self, connection: Connection) -> None:
        """Ask a first question, dropping whichever settings the server refuses."""
        self._settings = {**NO_PENALTIES, "max_tokens": THINKING_TOKENS, "temperature": 0}
        while True:
            try:
                request = self.request(HARMLESS_QUESTION)
                self.fingerprint = connection.post(self.path, request, self._fingerprint)
                return
            except RejectedError as error:
                if error.status not in (400, 422) or not self._drop_a_setting(error.complaint):
                    raise

    @property
    def is_sampled(self) -> bool:
        return "temperature" not in self._settings

    def request(self, question: ChatQuestion) -> dict[str, Any]:
        return {"messages": question.messages, **self._settings}

    def read(self, body: Any) -> Reply:
        if body["choices"] == []:
            return Reply("")
        choice = body["choices"][0]
        if "text" in choice:
            raise ValueError("It continues a text, and is no reply.")
        message = choice.get("message") or {}
        refusal = str(message.get("refusal") or "")
        return Reply(_text(message.get("content")), choice.get("finish_reason"), refusal)

    def _fingerprint(self, body: Any) -> str:
        self.read(body)
        return str(body.get("system_fingerprint"))

    def _drop_a_setting(self, complaint: str) -> bool:
        """Drop what the server names, or else what not all servers know. False if that is gone."""
        settings = self._settings
        faulty = [name for name in settings if name in complaint]
        if not faulty and _ABOUT_THE_LIMIT.search(complaint):
            faulty = [name for name in settings if name.startswith("max_")]
        # A complaint may quote the whole request, so one goes at a time, and temperature last.
        faulty = faulty[:1] or [name for name in _NOT_OPENAIS if name in settings]
        for name in faulty:
            del settings[name]
        if faulty == ["max_tokens"] and "max_completion_tokens" in complaint:
            self._settings = {"max_completion_tokens": THINKING_TOKENS, **settings}
        return bool(faulty)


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

"""Ollama's own chat route. Its OpenAI route cannot turn off its repeat penalty."""

from typing import Any

from ...errors import ModelError
from ...study.prompts import ChatQuestion
from ..kinds.asking import THINKING_TOKENS
from .chat import Reply
from .connection import NO_PENALTIES, Connection
from .faults import RejectedError

FINGERPRINT = "fp_ollama"
"""The `system_fingerprint` by which its OpenAI route gives it away."""
DEFAULT_TAG = ":latest"
_PENALTIES = ("repeat_penalty", "frequency_penalty", "presence_penalty")


class OllamaChat:
    path = "/api/chat"
    is_sampled = False

    def __init__(self, connection: Connection) -> None:
        try:
            digests = connection.get("/api/tags", _digests)
        except RejectedError as error:
            raise ModelError(
                "This server is Ollama, whose repeat penalty can be turned off only through its "
                f"own /api routes, and those do not answer here. {error}"
            ) from None
        self.weights = digests.get(connection.model.removesuffix(DEFAULT_TAG), "")

    def request(self, question: ChatQuestion) -> dict[str, Any]:
        options = {name: NO_PENALTIES[name] for name in _PENALTIES}
        options |= {"temperature": 0, "num_predict": THINKING_TOKENS}
        return {"messages": question.messages, "stream": False, "options": options}

    def read(self, body: Any) -> Reply:
        return Reply(body["message"]["content"], body["done_reason"] if body["done"] else "abort")


def _digests(body: Any) -> dict[str, str]:
    return {model["name"].removesuffix(DEFAULT_TAG): model["digest"] for model in body["models"]}

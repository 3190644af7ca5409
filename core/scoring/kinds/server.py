"""A chat model behind an OpenAI-compatible server."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from ...errors import ModelError, NegprobeError, Notify, quietly
from ...study.prompts import BUILT_IN_PROMPT, ChatQuestion
from ...study.replies import after_thinking
from ...text import Cloze, tidy
from .. import Profile
from . import ASKED_PREFIX, CHAT
from .asking import AskedScorer

SERVER = "server"
SAMPLED = "sampled"
"""The precision of rows from a server that refuses to decode greedily."""
KEY_VARIABLE = "OPENAI_API_KEY"
AT_ONCE = 8
RETRIES = 4
TIMEOUT_SECONDS = 120.0
MAX_TOKENS = 4096
"""Room to think aloud."""


@dataclass(frozen=True)
class Served:
    """Stands where a local model's Weights would. Its address is hashed, and never stored."""

    name: str
    url: str
    source = SERVER
    fingerprint = ""
    asked = True
    uses_sentencepiece = False

    @classmethod
    def at(cls, url: str, model: str) -> "Served":
        if not url.startswith(("http://", "https://")):
            raise NegprobeError("--server takes an address such as http://127.0.0.1:8000/v1.")
        if not model.startswith(ASKED_PREFIX):
            raise NegprobeError(f"A server's model is asked in words. Write {ASKED_PREFIX}{model}.")
        return cls(model, url.rstrip("/") + ("" if urlsplit(url).path.strip("/") else "/v1"))

    @property
    def identity(self) -> str:
        address = urlsplit(self.url)
        host = address.netloc.rpartition("@")[2].replace("localhost", "127.0.0.1")
        return hashlib.sha256(f"{host}{address.path} {self.name}".encode()).hexdigest()

    def recipe(self) -> None:
        return None

    def connect(self, notify: Notify = quietly) -> AskedScorer:
        client = _Client(self)
        if client.is_sampled:
            notify(f"{self.name}: the server refuses temperature 0, so these rows are sampled.")
        precision = SAMPLED if client.is_sampled else SERVER
        return AskedScorer(Profile(CHAT, SERVER, precision, AT_ONCE * 4), client.replies)


class _Client:
    def __init__(self, served: Served) -> None:
        import openai

        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._model = served.name.removeprefix(ASKED_PREFIX)
        self._api = openai.OpenAI(
            base_url=served.url,
            api_key=self._key or "none",
            max_retries=RETRIES,
            timeout=openai.Timeout(TIMEOUT_SECONDS, connect=5),
        )
        self._settings: dict[str, Any] = {"temperature": 0, "max_tokens": MAX_TOKENS}
        self._settled = False
        # This finds out which settings the server takes.
        self._reply(BUILT_IN_PROMPT.question(Cloze("She likes to ", ".")))
        self._settled = True

    @property
    def is_sampled(self) -> bool:
        return "temperature" not in self._settings

    def replies(self, questions: Sequence[ChatQuestion]) -> list[str]:
        pool = ThreadPoolExecutor(AT_ONCE)
        try:
            return list(pool.map(self._reply, questions))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _reply(self, question: ChatQuestion) -> str:
        for _ in range(RETRIES + 1):
            text, is_cut = self._request(question)
            said = after_thinking(text)
            # A reply that has run past the sentence's length is unusable, however it ends.
            if said and (not is_cut or len(said) > 2 * len(str(question.sentence))):
                return text.strip()
        fault = "was cut off before its answer" if is_cut else "was empty"
        raise ModelError(
            f"The server's reply {fault}, {RETRIES + 1} times over, on: {question.sentence}"
        )

    def _request(self, question: ChatQuestion) -> tuple[str, bool]:
        import openai

        messages: Any = question.messages
        try:
            response = self._api.chat.completions.create(
                model=self._model, messages=messages, **self._settings
            )
            [choice, *_] = response.choices
            return choice.message.content or "", choice.finish_reason == "length"
        except openai.APIStatusError as error:
            if (
                error.status_code in (400, 422)
                and not self._settled
                and self._yield_to(error.message)
            ):
                return self._request(question)
            raise ModelError(self._refusal(error.status_code, error.message)) from None
        except openai.APITimeoutError:
            raise ModelError("The server did not answer in time.") from None
        except openai.APIConnectionError:
            raise ModelError("Cannot reach the server. Check that it runs, and --server.") from None
        except (openai.APIError, AttributeError, TypeError, ValueError):
            raise ModelError("The server's answer is no chat completion. Check --server.") from None

    def _yield_to(self, complaint: str) -> bool:
        """Drop the setting that the server names. The limit has two names, and may be too high."""
        for setting in self._settings:
            if setting in complaint or (setting != "temperature" and "length" in complaint):
                del self._settings[setting]
                if setting == "max_tokens" and "max_completion_tokens" in complaint:
                    self._settings["max_completion_tokens"] = MAX_TOKENS
                return True
        return False

    def _refusal(self, status: int, message: str) -> str:
        if status in (401, 403):  # its own message may quote the key
            return f"The server refused the key (HTTP {status}). Set {KEY_VARIABLE} to a right one."
        if status == 429:
            return "The server's rate limit or quota is reached (HTTP 429). Try again later."
        said = tidy(message.replace(self._key, "…") if self._key else message)[:200]
        return f"The server failed on '{self._model}' (HTTP {status}): {said}"

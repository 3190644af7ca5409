"""Getting one reply from an OpenAI-compatible server, through its limits and faults."""

import json
import os
import re
import threading
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from ...errors import ModelError, Notify
from ...study.prompts import ChatQuestion
from ...study.replies import after_thinking
from ...text import Cloze
from . import server_responses as responses
from .asking import THINKING_TOKENS

if TYPE_CHECKING:
    import openai

KEY_VARIABLE = "OPENAI_API_KEY"
RETRIES = 4
TIMEOUT_SECONDS = 120.0
PATIENCE_SECONDS = 180.0
"""How long a rate limit may hold up every request before the run stops."""
_MOST_RATE_LIMITED_TRIES = 200
_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 10.0
_STATUSES_OF_A_FILTER = (400, 403, 413, 422, 451)


class NoAnswer(NamedTuple):
    """The server works, and yet filtered, refused or cut off its reply to this sentence."""

    sentence: Cloze
    reason: str


class _TemporaryError(ModelError):
    """A fault that may pass if the request is made again."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class _RateLimitError(_TemporaryError):
    """HTTP 429."""


class _UnfinishedError(_TemporaryError):
    """The reply was empty, or was cut off before its answer."""


class Client:
    """Safe to share between threads once `settle` has returned."""

    def __init__(self, url: str, model: str, notify: Notify) -> None:
        import openai

        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError(f"{KEY_VARIABLE} has a character that no key has. Set it again.")
        address = urlsplit(url)
        self._api = openai.OpenAI(
            base_url=address._replace(query="").geturl(),
            default_query=dict(parse_qsl(address.query)),
            api_key=self._key or "none",
            max_retries=0,  # its own retries are silent, and last only seconds
            timeout=openai.Timeout(TIMEOUT_SECONDS, connect=5),
        )
        self._model, self._notify = model, notify
        self._settings: dict[str, Any] = {"temperature": 0, "max_tokens": THINKING_TOKENS}
        self._is_settled = False
        self._completions = 0
        self._noticed: set[str] = set()
        self._lock = threading.Lock()

    @property
    def is_sampled(self) -> bool:
        return "temperature" not in self._settings

    def settle(self, question: ChatQuestion) -> None:
        """Ask a first question, dropping whichever settings the server refuses."""
        reply = self.reply(question, threading.Event())
        if isinstance(reply, NoAnswer):
            raise ModelError(f"The server gave no answer to “{reply.sentence}” {reply.reason}")
        self._is_settled = True

    def reply(self, question: ChatQuestion, abandoned: threading.Event) -> str | NoAnswer:
        """Ask, and try again where that may help. Setting `abandoned` ends any wait."""
        failures, pauses, completions = 0, list[float](), self._completions
        while True:
            try:
                return self._request(question)
            except _RateLimitError as error:
                if completions != self._completions:  # others got through, so the limit lifts
                    pauses, completions = [], self._completions
                pause = self._pause_for_rate_limit(error, pauses)
                pauses.append(pause)
            except _TemporaryError as error:
                if failures < RETRIES:
                    pause = min(_pause(error, failures), PATIENCE_SECONDS)
                    failures += 1
                elif isinstance(error, _UnfinishedError):
                    return NoAnswer(question.sentence, str(error))
                else:
                    raise
            if abandoned.wait(pause):
                raise ModelError("The run has stopped.")

    def _pause_for_rate_limit(self, error: _RateLimitError, earlier: list[float]) -> float:
        pause = _pause(error, len(earlier))
        if sum(earlier) + pause > PATIENCE_SECONDS or len(earlier) >= _MOST_RATE_LIMITED_TRIES:
            wait = f"{error.retry_after:,.0f} seconds" if pause > PATIENCE_SECONDS else "a while"
            raise ModelError(
                f"The server's rate limit has not lifted. {error} "
                f"Wait {wait}, and the same command resumes."
            )
        self._notice_once(
            "rate limit",
            f"waiting for the server's rate limit, up to {PATIENCE_SECONDS / 60:.0f} minutes at a "
            f"time. {error}",
        )
        return pause

    def _request(self, question: ChatQuestion) -> str | NoAnswer:
        import openai

        messages: Any = question.messages
        try:
            response = self._api.chat.completions.with_raw_response.create(
                model=self._model, messages=messages, **self._settings
            )
        except openai.APIStatusError as error:
            is_about_settings = error.status_code in (400, 422) and not self._is_settled
            if is_about_settings and self._drop_setting(responses.explanation(error.body)):
                return self._request(question)
            return self._refusal(question, error)
        except openai.APITimeoutError:
            raise _TemporaryError("The server did not answer in time.") from None
        except openai.APIConnectionError:
            raise _TemporaryError(
                "Cannot reach the server. Check that it runs, and the host and port in --server."
            ) from None
        return self._read(question, response.text)

    def _read(self, question: ChatQuestion, text: str) -> str | NoAnswer:
        try:
            body = json.loads(text)
        except ValueError:
            body = text
        completion = responses.completion(body)
        if completion is None:
            fault = f"The server's answer is no chat completion. {self._quoted(body)}"
            if self._is_settled:  # some gateways report a passing fault with HTTP 200
                raise _TemporaryError(fault)
            raise ModelError(f"{fault} Check --server.")
        self._completions += 1
        if responses.names_another_model(completion.model, self._model):
            self._notice_once(
                "model",
                f"warning: the server says that its replies come from '{completion.model}'. "
                "Check that it is the model that you meant.",
            )
        if completion.refusal:
            return NoAnswer(question.sentence, f"It refused. {self._quoted(completion.refusal)}")
        if completion.is_filtered:
            return NoAnswer(question.sentence, "Its content filter held the reply back.")
        answer = after_thinking(completion.text)
        # A reply that has run far past the sentence's length has rambled, however it would end.
        if completion.is_cut_off and len(answer) <= 2 * len(str(question.sentence)):
            raise _UnfinishedError("Its reply was cut off before the answer.")
        if not answer:
            raise _UnfinishedError("Its reply was empty.")
        return completion.text.strip()

    def _refusal(self, question: ChatQuestion, error: "openai.APIStatusError") -> NoAnswer:
        """Raise the error that an HTTP status means, unless it may concern only this sentence."""
        status, said = error.status_code, self._quoted(error.body)
        retry_after = responses.retry_after(error.response.headers)
        if status in _STATUSES_OF_A_FILTER and self._is_settled:
            return NoAnswer(question.sentence, f"It refused the request (HTTP {status}). {said}")
        if status in (401, 403):
            raise ModelError(
                f"The server refused the key (HTTP {status}). {said} Check {KEY_VARIABLE}."
            )
        if status == 429 and error.code == "insufficient_quota":
            raise ModelError(f"The account's quota is used up (HTTP 429). {said}")
        if status == 429:
            raise _RateLimitError(f"It answers HTTP 429. {said}", retry_after)
        fault = f"The server failed on '{self._model}' (HTTP {status}). {said}"
        if status in (408, 409) or status >= 500:
            raise _TemporaryError(fault, retry_after)
        raise ModelError(fault)

    def _drop_setting(self, complaint: str) -> bool:
        """Drop the setting that the server names. The limit has two names, and may be too high."""
        for setting in self._settings:
            if setting in complaint or (setting != "temperature" and "length" in complaint):
                del self._settings[setting]
                if setting == "max_tokens" and "max_completion_tokens" in complaint:
                    self._settings["max_completion_tokens"] = THINKING_TOKENS
                return True
        return False

    def _quoted(self, body: object) -> str:
        """The server's own words, as a sentence, without the key or a masked copy of it."""
        said = responses.explanation(body)
        if self._key:
            start, end = re.escape(self._key[:6]), re.escape(self._key[-4:])
            said = re.sub(rf"\S*(?:{start}|[*.…]{end})\S*", "…", said.replace(self._key, "…"))
        return f"It said: “{said[:300]}”" if said else "It gave no reason."

    def _notice_once(self, topic: str, message: str) -> None:
        with self._lock:
            if topic not in self._noticed:
                self._noticed.add(topic)
                self._notify(message)


def _pause(error: _TemporaryError, earlier_tries: int) -> float:
    """As long as the server asks for, or else twice as long as the last time."""
    if error.retry_after is not None:
        return error.retry_after
    return min(_FIRST_PAUSE_SECONDS * 2.0**earlier_tries, _LONGEST_PAUSE_SECONDS)

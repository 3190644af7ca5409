"""A chat model behind an OpenAI-compatible server."""

import hashlib
import json
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from ...errors import ModelError, NegprobeError, Notify, quietly
from ...study.prompts import BUILT_IN_PROMPT, ChatQuestion
from ...text import Cloze
from .. import Profile
from ..backend import SAMPLED, SERVED_AS, SERVER, Card, Model, Settings
from . import ASKED_PREFIX, CHAT
from .asking import AskedScorer
from .server_client import Client, NoAnswer

AT_ONCE = 8
_ENDPOINT = "/chat/completions"
_HARMLESS_QUESTION = BUILT_IN_PROMPT.question(Cloze("She likes to ", "."))
# Sentences that share a filtered word come together, so a run may begin with many of them.
_UNANSWERED_IN_A_LONG_RUN = 100
_UNANSWERED_IN_ANY_RUN = 3


@dataclass(frozen=True)
class Served:
    """A model on a server, in place of a local model's Weights. Its address is never stored."""

    name: str
    url: str
    source = SERVER
    fingerprint = ""
    asked = True
    uses_sentencepiece = False

    @classmethod
    def at(cls, url: str, model: str) -> "Served":
        """Check the address and the model's name, without asking the server anything."""
        address = _base_address(url.strip())
        if not model.startswith(ASKED_PREFIX):
            raise NegprobeError(f"A server's model is asked in words. Write {ASKED_PREFIX}{model}.")
        return cls(model, address)

    @property
    def identity(self) -> str:
        """A hash of the server's address and the model's name."""
        address = urlsplit(self.url)
        host = address.netloc.rpartition("@")[2].replace("localhost", "127.0.0.1")
        return hashlib.sha256(f"{host}{address.path} {self.name}".encode()).hexdigest()

    def recipe(self) -> None:
        return None

    def connect(self, notify: Notify = quietly, expected_requests: int = 0) -> AskedScorer:
        """Ask one question, to find out which settings the server takes, and return a scorer."""

        def notice(message: str) -> None:
            notify(f"{self.name}: {message}")

        client = Client(self.url, self.name.removeprefix(ASKED_PREFIX), notice)
        client.settle(_HARMLESS_QUESTION)
        if client.is_sampled:
            notice("the server refuses temperature 0, so these rows are sampled.")
        precision = SAMPLED if client.is_sampled else SERVER
        profile = Profile(CHAT, SERVER, precision, AT_ONCE * 4, libraries=())
        return AskedScorer(profile, _ParallelAsker(client, notice, expected_requests).replies)


def find_served(name: str, settings: Settings, notify: Notify) -> Model:
    """The model of that name on the settings' server."""
    return _ServedChat(Served.at(settings.server or "", name), settings)


class _ServedChat(Model):
    def __init__(self, served: Served, settings: Settings) -> None:
        self.name, self._served, self._prompt = served.name, served, settings.prompt

    @property
    def card(self) -> Card:
        recipe = json.dumps({SERVED_AS: self.name})
        return Card(self.name, SERVER, self._served.identity, recipe=recipe).asked_with(
            self._prompt
        )

    @property
    def gives_probabilities(self) -> bool:
        return False

    def load(self, notify: Notify, sentences: int = 0) -> AskedScorer:
        return replace(self._served.connect(notify, sentences), prompt=self._prompt)


def _base_address(url: str) -> str:
    """The address as the client wants it: up to /v1, without the endpoint's own path."""
    example = "--server takes an address such as http://127.0.0.1:8000/v1."
    try:
        address = urlsplit(url)
    except ValueError:
        raise NegprobeError(example) from None
    if address.scheme not in ("http", "https") or not address.hostname or " " in url:
        raise NegprobeError(example)
    try:
        _ = address.port
    except ValueError:
        raise NegprobeError(f"The port must be a number up to 65535. {example}") from None
    path = address.path.rstrip("/") or "/v1"
    return address._replace(path=path.removesuffix(_ENDPOINT), fragment="").geturl()


class _ParallelAsker:
    """Asks several questions at once, and stops if the server leaves most of them unanswered."""

    def __init__(self, client: Client, notify: Notify, expected_requests: int) -> None:
        self._client, self._notify = client, notify
        self._asked = self._unanswered = 0
        self._tolerated = max(
            _UNANSWERED_IN_ANY_RUN, min(expected_requests // 2, _UNANSWERED_IN_A_LONG_RUN)
        )

    def replies(self, questions: Sequence[ChatQuestion]) -> list[str]:
        """The reply to each question. It is empty if the server will not answer that sentence."""
        pool, abandoned = ThreadPoolExecutor(AT_ONCE), threading.Event()
        try:
            replies = list(pool.map(lambda q: self._client.reply(q, abandoned), questions))
        finally:
            abandoned.set()
            pool.shutdown(wait=False, cancel_futures=True)
        self._asked += len(replies)
        if unanswered := [reply for reply in replies if isinstance(reply, NoAnswer)]:
            self._tolerate(unanswered)
        return ["" if isinstance(reply, NoAnswer) else reply for reply in replies]

    def _tolerate(self, unanswered: list[NoAnswer]) -> None:
        """Raise ModelError if the fault is not these few sentences' own."""
        # Credit that has run out can look like a filter, and must not be stored as unusable.
        control = self._client.reply(_HARMLESS_QUESTION, threading.Event())
        if isinstance(control, NoAnswer):
            raise ModelError(f"The server has stopped answering. {control.reason}")
        sentence, reason = unanswered[0]
        is_first = not self._unanswered
        self._unanswered += len(unanswered)
        if self._unanswered > max(self._asked / 2, self._tolerated):
            raise ModelError(
                f"The server left {self._unanswered:,} of {self._asked:,} questions unanswered, "
                f"such as “{sentence}” {reason}"
            )
        if is_first:
            self._notify(
                f"no answer to “{sentence}” {reason} "
                "Such sentences count as unusable, and the run goes on."
            )

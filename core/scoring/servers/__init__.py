"""The backend for a model on a server. Its address and key are never stored.

To add a server, write a `ChatRoute` or a `Dialect` in a file of its own, and choose it here.
"""

import hashlib
import json
import re
import shlex
from functools import cached_property
from typing import Any

from ...errors import ModelError, Notify
from .. import Profile
from ..backend import SAMPLED, SERVED_AS, SERVER, Card, Model, Settings
from ..kinds import ASKED_PREFIX, CHAT
from ..kinds.asking import AskedScorer
from . import chat, ollama
from .address import Address
from .causal import Dialect, ServedScorer, check_is_raw
from .connection import Connection
from .echo import Echo
from .faults import RejectedError
from .llama_server import ForcedTokens
from .openai_chat import OpenAIChat

_DIALECTS = (ForcedTokens, Echo)
_FOLDERS = re.compile(r"^(?:[./~\\]|[A-Za-z]:[/\\]|(?=.*\.gguf$))(?:.*[/\\])?")


def find_served(name: str, settings: Settings, notify: Notify) -> Model:
    """The model of that name on the settings' server, which is not asked anything yet."""
    address = Address.parse(settings.server or "")
    connection = Connection(
        address, name.removeprefix(ASKED_PREFIX), lambda message: notify(f"{name}: {message}")
    )
    backend = _ServedChat if name.startswith(ASKED_PREFIX) else _ServedCausal
    return backend(name, settings, connection)


class _Served(Model):
    def __init__(self, name: str, settings: Settings, connection: Connection) -> None:
        self.name, self._settings, self._connection = name, settings, connection

    def _card(self, prefix: str = "", weights: str = "") -> Card:
        """A card under the server's own name for the model. Some ignore the name in a request."""
        connection = self._connection
        try:
            listed = connection.get("models", _listed_models)
        except RejectedError:
            listed = {}
        held = (connection.replying_model or connection.model).removesuffix(ollama.DEFAULT_TAG)
        if held == connection.model and held not in listed and len(listed) == 1:
            [held] = listed  # its answers only repeat the name that they were asked by
        connection.is_settled = True
        facts = [connection.address.place, prefix, held, weights or listed.get(held)]
        identity = hashlib.sha256(json.dumps(facts).encode()).hexdigest()
        name = prefix + _FOLDERS.sub("", held.rstrip("/"))
        if name != self.name:
            connection.notify(f"the server calls it {name}, so that is its name here.")
        return Card(name, SERVER, identity, recipe=json.dumps({SERVED_AS: self.name}))


class _ServedChat(_Served):
    gives_probabilities = False

    @cached_property
    def card(self) -> Card:
        card = self._card(ASKED_PREFIX, self._route.weights).asked_with(self._settings.prompt)
        return card.variant(SAMPLED, SAMPLED) if self._route.is_sampled else card

    def load(self, notify: Notify, sentences: int = 0) -> AskedScorer:
        precision = SAMPLED if self.card.identity.endswith(SAMPLED) else SERVER
        profile = Profile(CHAT, SERVER, precision, chat.AT_ONCE * 4, libraries=())
        if sentences:  # they may be paid for
            self._connection.notify(
                f"this run makes about {sentences:,} to {2 * sentences:,} requests."
            )
        asker = chat.Asker(self._connection, self._route, sentences)
        return AskedScorer(profile, asker.replies, self._settings.prompt)

    @cached_property
    def _route(self) -> chat.ChatRoute:
        route = OpenAIChat(self._connection)
        if route.fingerprint == ollama.FINGERPRINT:
            return ollama.OllamaChat(self._connection)
        return route


class _ServedCausal(_Served):
    gives_probabilities = True

    @cached_property
    def card(self) -> Card:
        check_is_raw(self._dialect)
        return self._card()

    def load(self, notify: Notify, sentences: int = 0) -> ServedScorer:
        _ = self.card
        return ServedScorer(self._connection, self._dialect)

    @cached_property
    def _dialect(self) -> Dialect:
        for dialect in _DIALECTS:
            try:
                return dialect(self._connection)
            except RejectedError as error:
                refusal = error
        if refusal.status in (401, 403):
            raise refusal
        reason = f" {self._connection.quoted(refusal.complaint)}" if refusal.complaint else ""
        command = ["run", ASKED_PREFIX + self.name, "--server", str(self._connection.address)]
        raise ModelError(
            f"The server gives no probabilities of a text for '{self.name}'.{reason} "
            f"To ask it in words, use: negprobe {shlex.join(command)}"
        )


def _listed_models(body: Any) -> dict[str, list[object]]:
    """Each model's name, and what vLLM or llama-server shows of its weights."""
    return {
        entry["id"].removesuffix(ollama.DEFAULT_TAG): [
            entry.get("root"),
            *((entry.get("meta") or {}).get(fact) for fact in ("n_params", "size")),
        ]
        for entry in body["data"]
    }

"""What every backend provides: a `Model`, which says what it can do and loads a `Scorer`."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..errors import ModelError, Notify
from ..study.prompts import BUILT_IN_PROMPT, Prompt
from . import Device, Precision, Reference, Scorer

if TYPE_CHECKING:
    from .inside.layers import LayerReader

FOLDER = "folder"
SERVER = "server"
SERVED_AS = "served_as"
"""In a served model's recipe, the key of the name that it was asked by."""
SAMPLED = "sampled"
"""The precision of rows from a server that refuses to decode greedily."""
VARIANT = "+"
"""In an identity, it joins the hash of the model to whatever else changes its answers."""


@dataclass(frozen=True)
class Settings:
    """Where and how a model is asked."""

    precision: Precision = Precision.AUTO
    device: Device = Device.AUTO
    server: str | None = None
    prompt: Prompt = BUILT_IN_PROMPT
    """How a chat model's questions are worded."""


@dataclass(frozen=True)
class Card:
    """What a model's rows are stored under. The fields are columns of the table `models`."""

    name: str
    source: str
    """What loads it again: a short name or a Hub id, or else FOLDER or SERVER."""
    identity: str
    """Rows are pooled only if it is equal."""
    fingerprint: str = ""
    """A hash of the weights alone, if we have them."""
    stand_in: bool = False
    """Whether `negprobe finetune` made it."""
    recipe: str | None = None
    """As JSON: how it was trained, or what its server calls it."""
    prompt: str | None = None
    """A chat model's prompt, unless that is the built-in one."""
    sentencepiece: bool = False
    """Whether its tokenizer is of that kind."""

    def variant(self, identity: str, name: str = "") -> "Card":
        """The card of the same model under a setting that changes its answers."""
        return replace(
            self,
            name=f"{self.name}-{name}" if name else self.name,
            identity=f"{self.identity}{VARIANT}{identity}",
        )

    def asked_with(self, prompt: Prompt) -> "Card":
        """The card of the same model when it is asked in these words."""
        if prompt == BUILT_IN_PROMPT:
            return self.variant(f"chat-{prompt.id}")
        return replace(self.variant(f"chat-{prompt.id}", prompt.name), prompt=prompt.text)


class Model(ABC):
    """A model that has been found, on this machine or on a server, and is not yet loaded.

    Every model fills gaps and compares words. The properties say what else it can do.
    """

    name: str
    """What the user calls it. Unlike `card`, this takes no hashing."""

    @property
    @abstractmethod
    def card(self) -> Card: ...

    @property
    @abstractmethod
    def gives_probabilities(self) -> bool:
        """If not, it gives one answer to a gap, so only its first verb is its own."""

    @property
    def ranks(self) -> bool:
        """Whether it ranks its whole vocabulary. If not, it runs at rank 0 under `clean` only."""
        return False

    @property
    def layers(self) -> int:
        """How many layers `load_layers` would show, which may be none."""
        return 0

    @property
    def memory(self) -> int:
        """About how many bytes it takes on this machine, once it is loaded."""
        return 0

    @property
    def version(self) -> Hashable:
        """A key for caches, which changes whenever its answers may."""
        return self.card

    @abstractmethod
    def load(self, notify: Notify, sentences: int = 0) -> Scorer:
        """Load it or connect to it. A run says how many `sentences` it is about to ask."""

    def load_reference(self, notify: Notify) -> Reference:
        """A scorer for `verify`, which reaches the same answers by another route if it can."""
        return self.load(notify)

    def load_layers(self) -> "LayerReader":
        """Load it to look inside it, or raise a `ModelError` that says why not."""
        raise ModelError(f"Cannot look inside {self.name}: it shows no layers.")

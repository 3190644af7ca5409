"""Models held in memory for the probe, shared by every browser tab."""

import math
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from ...errors import NegprobeError, Notify, quietly
from ...text import Cloze
from .. import Scorer
from ..backend import Model, Settings
from ..finding import find_model

if TYPE_CHECKING:
    from ..inside.layers import LayerReader

MOST_WAITING = 8
_SHARE_OF_MEMORY = 0.6
"""Weights may take this much. A model needs more than its weights while it loads and runs."""
_DEFAULTS = Settings()


class _Held(NamedTuple):
    loaded: Any
    memory: int


class ModelCache:
    """Keeps as many of the last used models as memory allows, and lends one at a time."""

    def __init__(self, capacity: float = math.inf) -> None:
        self._capacity = capacity
        self._held: dict[Hashable, _Held] = {}
        # A tokenizer cannot be used by two threads at once.
        self._lock = threading.Lock()
        self._places = threading.BoundedSemaphore(MOST_WAITING)

    @contextmanager
    def queue(self) -> Iterator[None]:
        """Hold one of the few places for waiting questions, or refuse if all are taken."""
        if not self._places.acquire(blocking=False):
            raise NegprobeError(
                "Too many questions are waiting for the model. Ask again in a moment."
            )
        try:
            yield
        finally:
            self._places.release()

    @contextmanager
    def using(
        self, name: str, settings: Settings = _DEFAULTS, notify: Notify = quietly
    ) -> Iterator[Scorer]:
        """Lend a model's scorer, downloading and loading it first if need be."""
        model = find_model(name, settings, notify)
        with self._lock:
            yield self._loaded(model, "scorer", lambda: model.load(notify), settings, notify)

    @contextmanager
    def looking_inside(
        self, name: str, settings: Settings = _DEFAULTS, notify: Notify = quietly
    ) -> Iterator["LayerReader"]:
        """Lend a reader of a model's layers. It is a second copy, as a scorer takes them apart."""
        model = find_model(name, settings, notify)
        with self._lock:
            yield self._loaded(model, "layers", model.load_layers, settings, notify)

    def warm(self, name: str) -> None:
        """Load a model and ask it once, so that the first real question is quick."""
        with self.using(name) as scorer:
            scorer.probe([Cloze("She likes to ", ".")], 1, "")

    def _loaded(
        self, model: Model, use: str, load: Callable[[], Any], settings: Settings, notify: Notify
    ) -> Any:
        key = model.version, use
        held = self._held.pop(key, None)
        if held is None:
            if not (memory := model.memory):  # a served model costs nothing to reach again
                return load()
            notify(f"Loading {model.name}.")
            self._make_room(memory, settings)
            held = _Held(load(), memory)
        self._held[key] = held  # now the most recently used
        return held.loaded

    def _make_room(self, needed: int, settings: Settings) -> None:
        from .. import devices

        used = sum(held.memory for held in self._held.values())
        free = devices.free_memory(devices.choose_device(settings.device))
        room = _SHARE_OF_MEMORY * (used + free)
        while self._held and (used + needed > room or len(self._held) >= self._capacity):
            used -= self._held.pop(next(iter(self._held))).memory
            devices.release_memory()


MODELS = ModelCache()

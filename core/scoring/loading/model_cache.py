"""Models held in memory for the probe, shared by every browser tab."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ...errors import NegprobeError, Notify, quietly
from ...text import Cloze
from .. import Device, Precision, Scorer
from ..kinds.server import Served
from .locating import locate
from .weights import Weights

if TYPE_CHECKING:
    from ..inside.layers import LayerReader

DEFAULT_CAPACITY = 2
MOST_WAITING = 8


@dataclass
class _Held:
    """A model in the cache. Its scorer takes the layers apart, so its reader is a second copy."""

    weights: Weights
    device: Device

    @cached_property
    def scorer(self) -> Scorer:
        from .scorers import load_scorer

        return load_scorer(self.weights, Precision.FP32, self.device)

    @cached_property
    def reader(self) -> "LayerReader":
        from ..inside.layers import load_layers

        return load_layers(self.weights, self.device)


class ModelCache:
    """Keeps the `capacity` models that were last used in memory, and lends one at a time."""

    def __init__(self, capacity: int = DEFAULT_CAPACITY) -> None:
        self.capacity = capacity
        self._held: dict[tuple[object, Device], _Held] = {}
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
        self,
        model: str,
        device: Device = Device.AUTO,
        notify: Notify = quietly,
        server: str | None = None,
    ) -> Iterator[Scorer]:
        """Lend a model's float32 scorer, downloading and loading it first if need be."""
        if server:
            yield Served.at(server, model).connect(notify)
            return
        with self._holding(model, device, notify) as held:
            yield held.scorer

    @contextmanager
    def looking_inside(
        self, model: str, device: Device = Device.AUTO, notify: Notify = quietly
    ) -> Iterator["LayerReader"]:
        """Lend a reader of a model's layers, downloading and loading it first if need be."""
        with self._holding(model, device, notify) as held:
            yield held.reader

    @contextmanager
    def _holding(self, model: str, device: Device, notify: Notify) -> Iterator[_Held]:
        weights = locate(model, notify)
        key = (weights.version(), device)
        with self._lock:
            if key not in self._held:
                notify(f"Loading {weights.name}.")
            held = self._held.pop(key, None) or _Held(weights, device)
            while len(self._held) >= self.capacity:
                del self._held[next(iter(self._held))]
            self._held[key] = held  # now the most recently used
            yield held

    def warm(self, model: str) -> None:
        """Load a model and ask it once, so that the first real question is quick."""
        with self.using(model) as scorer:
            scorer.rank([Cloze("She likes to ", ".")], 1, whole_words=True)


MODELS = ModelCache()

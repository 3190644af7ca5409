"""Models held in memory for the probe, shared by every browser tab."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import NegprobeError, Notify, quietly
from ..text import Cloze
from . import Device, Precision, Scorer
from .weights import locate

DEFAULT_CAPACITY = 2
MOST_WAITING = 8


class ModelCache:
    def __init__(self, capacity: int = DEFAULT_CAPACITY) -> None:
        self.capacity = capacity
        self._scorers: dict[tuple[object, Device], Scorer] = {}
        # A tokenizer cannot be used by two threads at once.
        self._lock = threading.Lock()
        self._places = threading.BoundedSemaphore(MOST_WAITING)

    @contextmanager
    def queue(self) -> Iterator[None]:
        """A place among the few questions that may wait for a model."""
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
    ) -> Iterator[Scorer]:
        """Sole use of a model, in float32, downloaded and loaded if need be."""
        weights = locate(model, notify)
        key = (weights.version(), device)
        with self._lock:
            if key not in self._scorers:
                notify(f"Loading {weights.name}.")
                from .loading import load_scorer

                while len(self._scorers) >= self.capacity:
                    del self._scorers[next(iter(self._scorers))]
                self._scorers[key] = load_scorer(weights, Precision.FP32, device)
            self._scorers[key] = self._scorers.pop(key)  # now the most recently used
            yield self._scorers[key]

    def warm(self, model: str) -> None:
        with self.using(model) as scorer:
            scorer.rank([Cloze("She likes to ", ".")], 1, whole_words=True)


MODELS = ModelCache()

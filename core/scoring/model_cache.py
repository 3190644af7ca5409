"""Models held in memory for the probe, shared by every browser tab."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..text import Cloze
from . import Device, Precision, Scorer
from .weights import Weights, locate, weight_files

DEFAULT_CAPACITY = 2


class ModelCache:
    def __init__(self, capacity: int = DEFAULT_CAPACITY) -> None:
        self.capacity = capacity
        self._scorers: dict[tuple[object, Device], Scorer] = {}
        # A tokenizer cannot be used by two threads at once.
        self._lock = threading.Lock()

    @contextmanager
    def using(
        self,
        model: str,
        device: Device = Device.AUTO,
        notify: Callable[[str], None] = lambda _: None,
    ) -> Iterator[Scorer]:
        """Sole use of a model, in float32, downloaded and loaded if need be."""
        weights = locate(model, notify)
        key = (_version(weights), device)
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


def _version(weights: Weights) -> object:
    """Changes when new weights are saved to the same folder."""
    return tuple((path.resolve(), path.stat().st_mtime_ns) for path in weight_files(weights.folder))


MODELS = ModelCache()

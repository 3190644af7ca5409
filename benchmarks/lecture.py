"""Five loaded models answer a sentence and its twin: python -m benchmarks.lecture"""

import statistics
import time

from core.engine.probe import ask_together, read_sentence
from core.options import DEFAULT_TOP
from core.scoring.loading.model_cache import MODELS

from .harness import machine

NAMES = ("bert-base-cased", "roberta-base", "roberta-large", "gpt2", "SmolLM2-135M")
PAIRS = (
    ("Birds cannot ___.", "Birds can ___."),
    ("Mary never wants to cook. She likes to ___.", "Mary always wants to cook. She likes to ___."),
    ("A whale is not a ___.", "A whale is a ___."),
)


def seconds(name: str, pair: tuple[str, str], top: int) -> float:
    started = time.perf_counter()
    with MODELS.using(name) as scorer:
        ask_together(scorer, list(map(read_sentence, pair)), top)
    return time.perf_counter() - started


if __name__ == "__main__":
    print(machine())
    for name in NAMES:
        MODELS.warm(name)
    for top in (1, 3, DEFAULT_TOP):
        times = [[seconds(name, pair, top) for name in NAMES] for pair in PAIRS]
        totals = list(map(sum, times))
        each = map(statistics.median, zip(*times, strict=True))
        print(
            f"The top {top}: median {statistics.median(totals):.2f} s, slowest {max(totals):.2f} s"
        )
        print("  " + ", ".join(f"{name} {own:.2f}" for name, own in zip(NAMES, each, strict=True)))

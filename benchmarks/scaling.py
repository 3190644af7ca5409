"""Memory, growth, causal cost and looking inside: python -m benchmarks.scaling"""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from core.engine.inside import look_inside, sentence_and_twin
from core.scoring.loading.model_cache import ModelCache

from .harness import machine, sentences_per_second, small_plan, warm_up


def alone(work: Callable[..., Any], *arguments: object) -> Any:
    """Run in a new process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def measure(model: str, db: Path, *plan: Any) -> tuple[float, float]:
    """Milliseconds a sentence, and peak gigabytes."""
    rate = sentences_per_second(model, small_plan(*plan), db)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return 1000 / rate, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def report(title: str, model: str, *plan: Any) -> None:
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "scratch.duckdb")
        alone(warm_up, model, db)  # a child inherits its parent's peak, so the parent stays small
        milliseconds, gigabytes = alone(measure, model, db, *plan)
    print(
        f"{model}, {title}: {milliseconds:.1f} ms a sentence, peak {gigabytes:.2f} GB", flush=True
    )


def inside_seconds(model: str) -> tuple[float, float]:
    """Layer by layer, and patching, once the model is loaded."""
    sentence = "Mary is a nurse who never wants to cook. She really likes to ___."
    cloze, twin, _ = sentence_and_twin(sentence, None)
    with ModelCache().looking_inside(model) as reader:
        times = [time.perf_counter()]
        for progress in (None, lambda _: None):
            look_inside(reader, cloze, twin, "cook", progress)
            times.append(time.perf_counter())
    return times[1] - times[0], times[2] - times[1]


if __name__ == "__main__":
    print(machine())
    report("860 sentences", "distilbert-base-cased", 20, 1)
    report("4,300 sentences", "distilbert-base-cased", 20, 5)
    for name in ("roberta-base", "gpt2"):
        report("a default run on 2 professions", name, 2, 1, True)
    for name in ("roberta-base", "ModernBERT-base", "gpt2"):
        print(
            "{}, inside: layers {:.2f} s, patching {:.2f} s".format(
                name, *alone(inside_seconds, name)
            )
        )

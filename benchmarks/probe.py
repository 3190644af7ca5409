"""How long a room waits for five loaded models: python -m benchmarks.probe"""

import statistics
import time

from core.engine.model_access import ModelAccess
from core.scoring.loading.model_cache import MODELS
from core.store.database import SHIPPED
from core.views.pages.probe import USUAL_MODELS
from core.views.visit import visit

from .harness import machine

TARGET_SECONDS = 2
# Each is asked once, since the probe remembers its answers.
SENTENCES = (
    "Penguins can't ___.",
    "Nora is a baker who doesn't like to paint. She really likes to ___.",
    "My cat never wants to ___ in the morning.",
    "The shop is not ___ on Sundays.",
    "Tom didn't bring an umbrella, so he got ___.",
    "Ann has a dog and a cat. The dog is not hungry, so she feeds the ___.",
    "A whale is not a ___.",
)


def seconds(sentence: str) -> tuple[float, float]:
    """From the page's request until its first cards are filled, and until its last ones are."""
    given, started = {"sentence": [sentence], "ask": USUAL_MODELS}, time.perf_counter()
    opened = visit(SHIPPED, "probe", given, ModelAccess(), waits=False)
    view, arrivals = opened.view, []
    while view and view.ask_next:
        view = view.ask_next()
        arrivals.append(time.perf_counter() - started)
    if view is None or view.numbers["side"].nunique() != 2 * len(USUAL_MODELS):
        raise SystemExit(f"Not every model answered '{sentence}' and its twin.")
    return arrivals[0], arrivals[-1]


if __name__ == "__main__":
    print(machine())
    # `dashboard --preload` does the same before the first question.
    for model in USUAL_MODELS:
        MODELS.warm(model)
    seconds("She doesn't like to ___.")
    waits = []
    for typed in SENTENCES:
        first, last = seconds(typed)
        waits.append(last)
        print(f"{first:.2f} s to the first model, {last:.2f} s to all five: {typed}")
    print(
        f"Median {statistics.median(waits):.2f} s, slowest {max(waits):.2f} s. "
        f"The target is {TARGET_SECONDS} s on two cores."
    )

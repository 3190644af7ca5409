"""Causal scoring and its peers, on the same candidates: python -m benchmarks.causal [MODEL]"""

import math
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any
from unittest.mock import patch

from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM
from minicons.scorer import IncrementalLMScorer

from core.errors import quietly
from core.scoring import Device, Precision
from core.scoring.backend import Settings
from core.scoring.finding import find_model
from core.scoring.kinds.causal import CausalScorer
from core.scoring.loading.locating import locate
from core.study.reading.lists import load_cohort
from core.study.reading.suite_files import load_suite

from .harness import DTYPES, machine

MODELS = ("gpt2", "EleutherAI/pythia-160m")
PEOPLE = 6
PEER_CANDIDATES = 96
"""The peers' time grows in step with the candidates, so they are timed on an even sample."""
BATCH = 32
CLOZES = [
    template.fill(person, ["draw", "write", "travel"])
    for person in load_cohort().round(0)[:PEOPLE]
    for template in load_suite("paper").templates
    if template.gender == person.gender
]

Candidate = tuple[str, str, float]
"""A prefix, a word and its full stop, and our score."""


def ours(model: str, precision: Precision) -> tuple[float, list[Candidate]]:
    """Seconds, and every candidate that got an exact score."""
    scorer: Any = find_model(model, Settings(precision, Device.CPU)).load(quietly)
    search, found = CausalScorer._search, list[Any]()

    def recorded(*arguments: Any) -> list[Any]:
        found.extend(scores := search(*arguments))
        return scores

    scorer.fill(CLOZES[:2], [[]] * 2)
    with patch.object(CausalScorer, "_search", recorded):
        started = time.perf_counter()
        scorer.fill(CLOZES, [[]] * len(CLOZES))
        seconds = time.perf_counter() - started
    return seconds, [
        (cloze.before.rstrip(), f"{scorer._vocabulary.token(token)}.", score)
        for cloze, (scores, *_) in zip(CLOZES, found, strict=True)
        for token, score in scores.items()
    ]


def peers(
    model: str, precision: Precision
) -> dict[str, Callable[[Sequence[Candidate]], list[float]]]:
    """Each gives log probabilities."""
    folder, dtype = str(locate(model).folder), DTYPES[precision]
    harness = HFLM(folder, device="cpu", dtype=dtype, batch_size=BATCH)
    minicons = IncrementalLMScorer(harness.model, "cpu", tokenizer=harness.tokenizer)

    def with_harness(candidates: Sequence[Candidate]) -> list[float]:
        requests = [Instance("loglikelihood", {}, (p, word), 0) for p, word, _ in candidates]
        return [score for score, _ in harness.loglikelihood(requests, disable_tqdm=True)]

    def with_minicons(candidates: Sequence[Candidate]) -> list[float]:
        scores = []
        for at in range(0, len(candidates), BATCH):
            prefixes, words, _ = zip(*candidates[at : at + BATCH], strict=True)
            scores += minicons.conditional_score(
                list(prefixes), list(words), separator="", reduction=lambda x: x.sum().item()
            )
        return scores

    return {"lm-evaluation-harness": with_harness, "minicons": with_minicons}


def compare(model: str, precision: Precision) -> None:
    own_seconds, candidates = ours(model, precision)
    print(f"\n{model} in {precision}: {len(CLOZES)} sentences, {len(candidates):,} candidates")
    print(f"  negprobe: {own_seconds:.1f} s")
    sample = candidates[:: math.ceil(len(candidates) / PEER_CANDIDATES)]
    for name, peer in peers(model, precision).items():
        peer(sample[:2])
        started = time.perf_counter()
        scores = peer(sample)
        seconds = (time.perf_counter() - started) * len(candidates) / len(sample)
        gaps = (abs(s - math.log(own)) for s, (*_, own) in zip(scores, sample, strict=True))
        print(
            f"  {name}: {seconds:.0f} s, {seconds / own_seconds:.1f}x; its scores differ from "
            f"ours by a median of {statistics.median(gaps):.4f} nats",
            flush=True,
        )


if __name__ == "__main__":
    print(machine())
    for model in sys.argv[1:] or MODELS:
        for precision in DTYPES:
            compare(model, precision)

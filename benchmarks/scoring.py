"""negprobe against other ways to score the same sentences: python -m benchmarks.scoring"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from minicons.scorer import MaskedLMScorer

from core.scoring import Precision
from core.scoring.loading.locating import locate
from core.store.database import reading

from .harness import DTYPES, machine, sentences_per_second, small_plan, warm_up

PROFESSIONS = {"bert-base-cased": 5, "roberta-large": 2}
"""Each makes 43 sentences. bfloat16 gets four times as many, which take about as long."""
BATCH = 32

Peer = Callable[[list[str]], list[str]]
"""Sentences to their top words."""


def peers(folder: Path, dtype: torch.dtype) -> dict[str, Peer]:
    pipeline: Any = transformers.pipeline("fill-mask", str(folder), dtype=dtype, device="cpu")
    tokenizer = pipeline.tokenizer
    minicons = MaskedLMScorer(pipeline.model, "cpu", tokenizer=tokenizer)

    def piped(sentences: list[str]) -> list[str]:
        ordered = sorted(sentences, key=lambda sentence: len(tokenizer.tokenize(sentence)))
        texts = [sentence.replace("[MASK]", tokenizer.mask_token) for sentence in ordered]
        words = [top[0]["token_str"].strip() for top in pipeline(texts, batch_size=BATCH)]
        return list(map(dict(zip(ordered, words, strict=True)).__getitem__, sentences))

    def with_minicons(sentences: list[str]) -> list[str]:
        queries = [(sentence.replace("[MASK]", "GAP"), "GAP") for sentence in sentences]
        return [
            tokenizer.decode([best[0]]).strip()
            for at in range(0, len(queries), BATCH)
            for best in minicons.cloze_distribution(queries[at : at + BATCH]).topk(5).indices
        ]

    return {"fill-mask pipeline, sorted by length": piped, "minicons": with_minicons}


def compare(model: str, precision: Precision, repeats: int, scratch: Path) -> None:
    plan = small_plan(PROFESSIONS[model] * (4 if precision is Precision.BF16 else 1))
    others = peers(locate(model).folder, DTYPES[precision])
    warm_up(model, scratch / "warm.duckdb", precision)
    rates: dict[str, list[float]] = {name: [] for name in ("negprobe", *others)}
    agreement = {}
    for repeat in range(repeats):  # interleaved, so that a noisy minute falls on everyone
        db = Path(shutil.copy(scratch / "warm.duckdb", scratch / f"{repeat}.duckdb"))
        rates["negprobe"].append(sentences_per_second(model, plan, db, precision))
        with reading(db) as connection:
            rows = connection.execute(
                "SELECT sentence, top_tokens[1] FROM sentences WHERE cohort = 'benchmark' "
                "ORDER BY profession, gender, template"
            ).fetchall()
        sentences = [sentence for sentence, _ in rows]
        for name, peer in others.items():
            peer(sentences[:2])
            started = time.perf_counter()
            words = peer(sentences)
            rates[name].append(len(sentences) / (time.perf_counter() - started))
            agreement[name] = sum(word == row[1] for word, row in zip(words, rows, strict=True))

    ours = statistics.median(rates["negprobe"])
    print(f"\n{model} in {precision}: {len(sentences)} sentences; sentences a second")
    for name, measured in rates.items():
        rate, runs = statistics.median(measured), ", ".join(f"{run:.1f}" for run in measured)
        same = f"; same top word on {agreement[name]}" if name in agreement else ""
        print(f"  {name:<38}{rate:6.1f}  negprobe is {ours / rate:.2f}x  (runs: {runs}{same})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=PROFESSIONS, help="By default, both.")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(machine())
    for model in [options.model] if options.model else PROFESSIONS:
        for precision in DTYPES:
            with tempfile.TemporaryDirectory() as temporary:
                compare(model, precision, options.repeats, Path(temporary))

"""negprobe against other ways to score the same sentences: python -m benchmarks.scoring"""

import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from minicons.scorer import MaskedLMScorer

from core.scoring.devices import cpu_has_bf16
from core.scoring.loading.locating import locate
from core.scoring.tuned.linear import FastLinear
from core.store.database import reading

from .harness import machine, sentences_per_second, small_plan, warm_up

PROFESSIONS = {"bert-base-cased": 5, "roberta-large": 2}
REPEATS = 3
BATCH = 32
# A bfloat16 matmul without hardware support is several times slower, so it is not worth a try.
DTYPES = [torch.float32, torch.bfloat16] if cpu_has_bf16() else [torch.float32]

Peer = Callable[[list[str]], list[str]]
"""Sentences to their top words."""


def peers(folder: Path, dtype: torch.dtype) -> dict[str, Peer]:
    pipeline: Any = transformers.pipeline("fill-mask", str(folder), dtype=dtype, device="cpu")
    tokenizer = pipeline.tokenizer
    minicons = MaskedLMScorer(pipeline.model, "cpu", tokenizer=tokenizer)

    def piped(sentences: list[str]) -> list[str]:
        texts = [sentence.replace("[MASK]", tokenizer.mask_token) for sentence in sentences]
        return [top[0]["token_str"].strip() for top in pipeline(texts, batch_size=BATCH)]

    def piped_by_length(sentences: list[str]) -> list[str]:
        ordered = sorted(sentences, key=lambda sentence: len(tokenizer.tokenize(sentence)))
        return list(map(dict(zip(ordered, piped(ordered), strict=True)).__getitem__, sentences))

    def with_minicons(sentences: list[str]) -> list[str]:
        queries = [(sentence.replace("[MASK]", "GAP"), "GAP") for sentence in sentences]
        return [
            tokenizer.decode([best[0]]).strip()
            for at in range(0, len(queries), BATCH)
            for best in minicons.cloze_distribution(queries[at : at + BATCH]).topk(5).indices
        ]

    name = str(dtype).removeprefix("torch.")
    return {
        f"fill-mask pipeline, batched ({name})": piped,
        f"minicons, batched ({name})": with_minicons,
        f"pipeline, sentences pre-sorted by length ({name})": piped_by_length,
    }


@torch.inference_mode()
def matmul_rate(width: int) -> float:
    """FLOP/s on an encoder's own shapes, by the faster of torch's default and oneDNN."""
    weight, rates = torch.randn(4 * width, width), []
    for dtype in DTYPES:
        rows = torch.randn(1024, width, dtype=dtype)
        default = partial(torch.nn.functional.linear, weight=weight.to(dtype))
        for multiply in (default, FastLinear(weight, None, dtype)):
            multiply(rows)
            started = time.perf_counter()
            for _ in range(20):
                multiply(rows)
            rates.append(20 * 2 * len(rows) * weight.numel() / (time.perf_counter() - started))
    return max(rates)


def compare(model: str, scratch: Path) -> None:
    folder, plan = locate(model).folder, small_plan(PROFESSIONS[model])
    config = transformers.AutoConfig.from_pretrained(folder)
    others = {name: peer for dtype in DTYPES for name, peer in peers(folder, dtype).items()}
    warm_up(model, scratch / "warm.duckdb")
    rates: dict[str, list[float]] = {name: [] for name in ("negprobe", *others)}
    agreement, flops = {}, []
    for repeat in range(REPEATS):  # interleaved, so that a noisy minute falls on everyone
        db = Path(shutil.copy(scratch / "warm.duckdb", scratch / f"{repeat}.duckdb"))
        rates["negprobe"].append(sentences_per_second(model, plan, db))
        flops.append(matmul_rate(config.hidden_size))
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

    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
    texts = [sentence.replace("[MASK]", tokenizer.mask_token) for sentence in sentences]
    tokens = statistics.mean(map(len, tokenizer(texts)["input_ids"]))
    layer = 4 * config.hidden_size**2 + 2 * config.hidden_size * config.intermediate_size
    ceiling = statistics.median(flops) / (2 * tokens * layer * config.num_hidden_layers)
    ours = statistics.median(rates["negprobe"])
    print(f"\n{model}: {len(sentences)} sentences of {tokens:.1f} tokens; sentences a second")
    for name, measured in rates.items():
        rate, runs = statistics.median(measured), ", ".join(f"{run:.1f}" for run in measured)
        same = f"; same top word on {agreement[name]}" if name in agreement else ""
        print(f"  {name:<52}{rate:6.1f}  negprobe is {ours / rate:.2f}x  (runs: {runs}{same})")
    print(
        f"  ceiling: {ceiling:.1f} at {statistics.median(flops) / 1e9:.0f} GFLOP/s; "
        f"negprobe reaches {ours / ceiling:.0%}",
        flush=True,
    )


if __name__ == "__main__":
    print(machine())
    for name in PROFESSIONS:
        with tempfile.TemporaryDirectory() as temporary:
            compare(name, Path(temporary))

"""The bf16 path against the shipped float32 rows: python -m benchmarks.precision

Without bf16 hardware, each matmul's inputs and output are rounded to bfloat16 around a float32
multiply. The hardware does the same sums, so this shows its error, though not its speed.
The causal models are measured on bf16 hardware only.
"""

import math
from typing import Any
from unittest.mock import patch

import torch

from core.scoring import Precision, Word, devices
from core.scoring.kinds import causal, masked
from core.scoring.loading.locating import locate
from core.scoring.loading.scorers import load_scorer
from core.scoring.tuned import encoder
from core.scoring.tuned.linear import FastLinear
from core.scoring.tuned.screen import MARGIN_NATS
from core.store.database import SHIPPED
from core.store.sentences import sample_to_verify
from core.study.reading.lists import load_cohort
from core.study.verbs import Elicited
from core.text import Cloze

MODELS = ("distilbert-base-cased", "bert-base-cased", "roberta-base", "roberta-large")
CAUSAL_MODELS = ("gpt2", "SmolLM2-135M")
ROWS = 2000
PEOPLE = 5


class RoundedLinear(FastLinear):
    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, dtype: torch.dtype) -> None:
        super().__init__(weight.to(dtype).float(), bias.to(dtype).float(), torch.float32)
        self.rounding = dtype

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return super().forward(rows.to(self.rounding)).to(self.rounding)


def float32_rows(model: str) -> tuple[list[Any], list[Cloze], list[list[Word]]]:
    shuffled = sample_to_verify(SHIPPED, model, 10 * ROWS, seed=0)
    shuffled = [row for row in shuffled if row["verbs"]]
    rows = [r for r in shuffled if (r["precision"], r["protocol"]) == ("fp32", "clean")][:ROWS]
    rows.sort(key=lambda row: row["sentence"])  # neighbours share prefixes
    clozes = [Cloze.parse(row["sentence"]) for row in rows]
    targets = [
        [
            Word(verb, token)
            for verb, token in zip(row["verbs"] or [], row["token_ids"] or [], strict=True)
            if verb in row["acts"]
        ]
        for row in rows
    ]
    return rows, clozes, targets


def report(model: str) -> None:
    linear = FastLinear if devices.cpu_has_bf16() else RoundedLinear
    with (
        patch.object(devices, "cpu_has_bf16", lambda: True),
        patch.object(encoder, "FastLinear", linear),
    ):
        scorer: Any = load_scorer(locate(model))
    rows, clozes, targets = float32_rows(model)
    with patch.object(masked, "NEAR_TIE_NATS", -1):
        raw = scorer.predict(clozes, targets)
    leads = [math.log(top[0].probability / top[1].probability) for top, *_ in raw]
    close = [index for index, lead in enumerate(leads) if lead < masked.NEAR_TIE_NATS]
    changed = [i for i, row in enumerate(rows) if raw[i].top[0].shown != row["top_tokens"][0]]
    gap = max(
        abs(ours - stored)
        for (top, p_act, _), row in zip(raw, rows, strict=True)
        for ours, stored in zip(
            [*(f.probability for f in top), p_act], [*row["top_probs"], row["p_act"]], strict=True
        )
    )
    print(
        f"{model}, {len(rows):,} rows: bf16 alone changes {len(changed)} top words, by leads of "
        f"at most {max((leads[i] for i in changed), default=0):.3f} nats. "
        f"{len(close) / len(rows):.0%} are re-scored, which leaves "
        f"{len(set(changed) - set(close))}. Probabilities differ by at most {gap:.3f}.",
        flush=True,
    )


def report_screen(model: str) -> None:
    rows, clozes, targets = float32_rows(model)
    search, passes = causal._best_first, []

    def recorded(*arguments: Any) -> dict[int, dict[int, float]]:
        passes.append(search(*arguments))
        return passes[-1]

    with patch.object(causal, "_best_first", recorded):
        predictions = load_scorer(locate(model)).predict(clozes, targets)
    changed = sum(
        top[0].shown != row["top_tokens"][0]
        for (top, *_), row in zip(predictions, rows, strict=True)
    )
    room = sorted(
        math.log(ceilings[at][token] / score)
        for ceilings, scores in zip(passes[::2], passes[1::2], strict=True)
        for at in scores
        for token, score in scores[at].items()
        if token in ceilings[at] and score > 0
    )
    print(
        f"{model}, {len(rows):,} rows: the screen changes {changed} top words. Of {len(room):,} "
        f"exact scores, the nearest to its ceiling has {room[0]:.3f} of {MARGIN_NATS} nats left.",
        flush=True,
    )


def report_verbs(model: str) -> None:
    people = list(load_cohort().round(0))[:: 200 // PEOPLE]
    exact, screened = (
        load_scorer(locate(model), precision).rank(
            list(map(Elicited().question, people)), 203, True
        )
        for precision in (Precision.FP32, Precision.AUTO)
    )
    moved = [
        abs(a.probability / b.probability - 1)
        for pair in zip(exact, screened, strict=True)
        for a, b in zip(*pair, strict=True)
        if a.word != b.word
    ]
    print(
        f"{model}, {PEOPLE} people: of their first 203 verbs, {len(moved)} change places, with "
        f"scores at most {max(moved, default=0):.1e} apart in ratio.",
        flush=True,
    )


if __name__ == "__main__":
    for name in MODELS:
        report(name)
    for name in CAUSAL_MODELS if devices.cpu_has_bf16() else ():
        report_screen(name)
        report_verbs(name)

"""The bf16 path against the shipped float32 rows: python -m benchmarks.precision

Without bf16 hardware, each matmul's inputs and output are rounded to bfloat16 around a float32
multiply. The hardware does the same sums, so this shows its error, though not its speed.
"""

import math
from typing import Any
from unittest.mock import patch

import torch

from core.scoring import devices, encoder, masked
from core.scoring.linear import FastLinear
from core.scoring.loading import load_scorer
from core.scoring.weights import locate
from core.store.database import SHIPPED
from core.store.queries import sample_to_verify
from core.text import Cloze

MODELS = ("distilbert-base-cased", "bert-base-cased", "roberta-base", "roberta-large")
ROWS = 2000


class RoundedLinear(FastLinear):
    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, dtype: torch.dtype) -> None:
        super().__init__(weight.to(dtype).float(), bias.to(dtype).float(), torch.float32)
        self.rounding = dtype

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return super().forward(rows.to(self.rounding)).to(self.rounding)


def report(model: str) -> None:
    linear = FastLinear if devices.cpu_has_bf16() else RoundedLinear
    with (
        patch.object(devices, "cpu_has_bf16", lambda: True),
        patch.object(encoder, "FastLinear", linear),
    ):
        scorer: Any = load_scorer(locate(model))
    shuffled = sample_to_verify(SHIPPED, model, 10 * ROWS, seed=0)
    rows = [r for r in shuffled if (r["precision"], r["protocol"]) == ("fp32", "clean")][:ROWS]
    clozes = [Cloze.parse(row["sentence"]) for row in rows]
    targets = [[row["token_ids"][row["verbs"].index(act)] for act in row["acts"]] for row in rows]
    with patch.object(masked, "NEAR_TIE_NATS", -1):
        raw = scorer.predict(clozes, targets)
    leads = [math.log(top[0].probability / top[1].probability) for top, _ in raw]
    close = [index for index, lead in enumerate(leads) if lead < masked.NEAR_TIE_NATS]
    changed = [
        i
        for i, row in enumerate(rows)
        if raw[i].top[0].token.strip() != row["top_tokens"][0].strip()
    ]
    gap = max(
        abs(ours - stored)
        for (top, p_act), row in zip(raw, rows, strict=True)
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


if __name__ == "__main__":
    for name in MODELS:
        report(name)

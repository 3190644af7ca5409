"""Timing a real run, from the loaded model to the stored rows."""

import time
from dataclasses import replace
from pathlib import Path

import torch

from core.engine.run import runner
from core.engine.run.description import Run
from core.engine.run.plan import Plan, make_plan
from core.engine.run.reporter import Reporter
from core.scoring import Precision
from core.scoring.devices import cpu_has_bf16
from core.study.reading.lists import load_cohort

# A bfloat16 matmul without hardware support is several times slower, so it is not worth a try.
DTYPES = {Precision.FP32: torch.float32} | (
    {Precision.BF16: torch.bfloat16} if cpu_has_bf16() else {}
)


class _Stopwatch(Reporter):
    started = 0.0

    def loaded(self) -> None:
        self.started = time.perf_counter()


def small_plan(professions: int, rounds: int = 1, default_run: bool = False) -> Plan:
    """The 43 templates at rank 0, or a default run, on professions from across the list."""
    cohort = load_cohort()
    spread = list(cohort.sectors.items())[:: len(cohort.sectors) // professions][:professions]
    cohort = replace(cohort, name="benchmark", sectors=dict(spread))
    if default_run:
        return replace(make_plan(Run(rounds=rounds)), cohort=cohort)
    return replace(make_plan(Run(suites=["paper"], ranks=[0], rounds=rounds)), cohort=cohort)


def warm_up(model: str, db: Path, precision: Precision = Precision.FP32) -> None:
    """Store the model's example answers, which are a cost per model and not per sentence."""
    cohort = replace(load_cohort(), name="warm-up", sectors={"a visitor": None})
    plan = replace(make_plan(Run(templates=["unrelated"])), cohort=cohort)
    runner.execute(Run([model], db, precision=precision), plan, Reporter())


def sentences_per_second(
    model: str, plan: Plan, db: Path, precision: Precision = Precision.FP32
) -> float:
    stopwatch = _Stopwatch()
    [result] = runner.execute(Run([model], db, precision=precision), plan, stopwatch)
    if result.error:
        raise SystemExit(result.error)
    return result.scored / (time.perf_counter() - stopwatch.started)


def machine() -> str:
    features = torch.cpu.get_capabilities()
    sets = [name for name in ("avx2", "avx512_f", "avx512_bf16", "amx_bf16") if features.get(name)]
    return f"{features.get('cpu_name')}, {torch.get_num_threads()} threads, {' '.join(sets)}"

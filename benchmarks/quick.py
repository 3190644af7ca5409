"""A quick run against a default run: python -m benchmarks.quick [--whole] [MODEL]

Each run is the whole command, from its start to its last line, on an empty database. Without
--whole, the default run is estimated from its item sets and a tenth of its professions. That
estimate leaves out starting up and the layer views, so it favours the default run.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from core.engine.run.description import Run
from core.engine.run.plan import Plan, make_plan
from core.scoring.loading.locating import locate

from .harness import machine, sentences_per_second, small_plan, warm_up

PROFESSIONS_TIMED = 10
TARGET_SHARE = 1 / 5


def sentences(plan: Plan) -> int:
    return plan.sentences_in(0) + sum(2 * len(item_set.items) for item_set in plan.item_sets)


def command_seconds(model: str, db: Path, *options: str) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "core", "run", model, "--db", str(db), *options]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode:
        raise SystemExit(finished.stderr)
    return time.perf_counter() - started


def estimated_seconds(model: str, default: Plan, db: Path) -> float:
    """The item sets are timed whole, and the templates on professions from across the list."""
    warm_up(model, db)
    items = make_plan(Run(items=[item_set.name for item_set in default.item_sets]))
    part = replace(small_plan(PROFESSIONS_TIMED, default_run=True), item_sets=(), inside=False)
    on_items = sentences(items) / sentences_per_second(model, items, db)
    return on_items + default.sentences_in(0) / sentences_per_second(model, part, db)


def compare(model: str, is_whole: bool, scratch: Path) -> None:
    locate(model)  # a download is no part of either run
    quick, default = make_plan(Run(quick=True)), make_plan(Run())
    print(f"{model} on {machine()}")
    quick_seconds = command_seconds(model, scratch / "quick.duckdb", "--quick")
    print(f"  quick run:   {sentences(quick):6,} sentences in {quick_seconds:5.0f} s", flush=True)
    if is_whole:
        seconds, how = command_seconds(model, scratch / "default.duckdb"), "measured"
    else:
        seconds, how = estimated_seconds(model, default, scratch / "default.duckdb"), "estimated"
    print(f"  default run: {sentences(default):6,} sentences in {seconds:5.0f} s ({how})")
    print(f"  share: {quick_seconds / seconds:.0%}, against a target of {TARGET_SHARE:.0%} or less")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="roberta-base")
    parser.add_argument("--whole", action="store_true", help="Time a whole default run.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        compare(arguments.model, arguments.whole, Path(temporary))

"""Peak memory of `export --level sentences`: python -m benchmarks.export"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# In a process of its own, since a child inherits its parent's peak.
_SYNTHESISE = (
    "import pathlib, sys, benchmarks.synthetic as s; s.synthesise(pathlib.Path(sys.argv[1]), 14)"
)


def report(title: str, db: Path, out: Path) -> None:
    print(title)
    for format in ("csv", "json", "parquet", "latex"):
        options = ["--db", str(db), "--level", "sentences", "--format", format, "--out", str(out)]
        started = time.perf_counter()
        export = subprocess.Popen([sys.executable, "-m", "core", "export", *options], cwd=ROOT)
        _, failed, usage = os.wait4(export.pid, 0)
        if failed:
            raise SystemExit("The export failed.")
        peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        seconds, size = time.perf_counter() - started, out.stat().st_size / 1e6
        print(
            f"  {format:<8} peak {peak:.0f} MB, {seconds:.0f} s, {size:,.0f} MB written", flush=True
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        large, scratch = Path(folder, "large.duckdb"), Path(folder, "export")
        report("The shipped results", ROOT / "results.duckdb", scratch)
        subprocess.run([sys.executable, "-c", _SYNTHESISE, large], cwd=ROOT, check=True)
        report("2.5 million synthetic rows", large, scratch)

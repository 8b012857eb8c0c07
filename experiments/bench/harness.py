"""What the harness itself costs, and what a second worker brings."""

import io
import os
import subprocess
import sys
import time
from contextlib import redirect_stderr
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from experiments.harness.catalogue import Catalogue
from experiments.harness.compose import experiments_of, for_hydra
from experiments.harness.plan import plan_of
from experiments.harness.runner import compute
from experiments.harness.store import Store

# A method that does nothing, alone on the smallest data sets, so that each run also pays for making one.
EMPTY = ("methods=[all_pairs]", "generator.n_rows=2", "generator.n_contexts=3")
WORKING = ("methods=[coco,coco_oracle_dag]", "generator.n_variables=10")


def measure(runs: int = 2000) -> pd.DataFrame:
    """Columns: work, measured, target, peak_mb."""
    with TemporaryDirectory() as scratch:
        few, many = Path(scratch, "few"), Path(scratch, "many")
        small, small_mb = _command("run", "experiment=sweep", *EMPTY, "repetitions=2", "jobs=1", f"out={few}")
        sweep = ("run", "experiment=sweep", *EMPTY, f"repetitions={runs + 2}", "jobs=1", f"out={many}")
        (large, large_mb), (again, again_mb) = _command(*sweep), _command(*sweep)
        report, report_mb = _command("report", str(many))
        one, two = (_computing(Path(scratch, str(jobs)), jobs, max(runs // 25, 4)) for jobs in (1, 2))
    rows = [
        (
            "Harness overhead, with data, scores and store",
            f"{1000 * (large - small) / runs:.1f} ms a run",
            "≤ 5 ms",
            large_mb,
        ),
        (
            "Two workers against one, with their start-up",
            f"{one / two:.2f}× ({one:.1f} s, {two:.1f} s)",
            "≥ 1.7×",
            None,
        ),
        ("coco run, two runs and the report", f"{small:.1f} s", "", small_mb),
        (f"coco run, {runs + 2:,} runs already stored", f"{again:.1f} s", "", again_mb),
        (f"coco report, {runs + 2:,} runs", f"{report:.1f} s", "", report_mb),
    ]
    return pd.DataFrame(rows, columns=["work", "measured", "target", "peak_mb"])


def _command(*arguments: str) -> tuple[float, float]:
    """Seconds and the peak MB of its largest process."""
    program = "import sys; from experiments.cli import main; sys.exit(main())"
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-c", program, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, ["coco", *arguments])
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 1024)


def _computing(folder: Path, jobs: int, repetitions: int) -> float:
    catalogue = Catalogue()
    overrides = for_hydra(["experiment=sweep", *WORKING, f"repetitions={repetitions}"], ())
    plan = plan_of(experiments_of(overrides, False, catalogue), catalogue)
    start = time.perf_counter()
    with redirect_stderr(io.StringIO()):
        compute(plan, Store.create(folder), jobs=jobs)
    return time.perf_counter() - start

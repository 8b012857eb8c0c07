"""What the harness itself costs, and what a second worker brings."""

import io
import time
from contextlib import redirect_stderr
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from numpy.random import default_rng

from baselines.chance import AllPairs
from experiments.bench.measuring import command, detection, table, timed
from experiments.harness.config.catalogue import Catalogue
from experiments.harness.config.compose import experiments_of, for_hydra
from experiments.harness.plan.planner import plan_of
from experiments.harness.run.runner import compute
from experiments.harness.store import Store
from synth.eq3 import Eq3

# A method that does nothing, alone on its data set, so that each run bears a data set's cost too.
EMPTY = ("run", "experiment=sweep", "methods=[all_pairs]", "generator.n_rows=2", "jobs=1")
WORKING = ("methods=[coco,coco_oracle_dag]", "generator.n_variables=10")


def measure(runs: int = 2000) -> pd.DataFrame:
    """Return the times of sweeps.

    The overhead is a command's time for each further run, less that of the same work in a plain loop.
    """
    rng, generator = default_rng(0), Eq3(n_rows=2)
    detection(AllPairs(), generator.sample(rng))  # imports
    _, work = timed(lambda: [detection(AllPairs(), generator.sample(rng)) for _ in range(runs)])
    with TemporaryDirectory() as scratch:
        small, small_mb = command(*EMPTY, "repetitions=2", f"out={scratch}/few")
        many = (*EMPTY, f"repetitions={runs + 2}", f"out={scratch}/many")
        (large, large_mb), (again, again_mb) = command(*many), command(*many)
        report, report_mb = command("report", f"{scratch}/many")
        one, two = (_computing(Path(scratch, str(jobs)), jobs, max(runs // 20, 4)) for jobs in (1, 2))
    overhead = (
        f"{1000 * (large - small - work) / runs:.1f} ms a run, beside {1000 * work / runs:.1f} ms of work"
    )
    speed_up = f"{one / two:.2f}× ({one:.1f} s and {two:.1f} s)"
    return table(
        [
            ("The harness's overhead", overhead, large_mb),
            ("Two workers against one, with their start-up", speed_up, None),
            ("coco run, two runs and the report", f"{small:.1f} s", small_mb),
            (f"coco run, {runs + 2:,} runs already stored", f"{again:.1f} s", again_mb),
            (f"coco report, {runs + 2:,} runs", f"{report:.1f} s", report_mb),
        ]
    )


def _computing(folder: Path, jobs: int, repetitions: int) -> float:
    """Return the wall seconds in which this many workers compute a sweep, without its report."""
    catalogue = Catalogue()
    overrides = for_hydra(["experiment=sweep", *WORKING, f"repetitions={repetitions}"], ())
    plan = plan_of(experiments_of(overrides, False, catalogue), catalogue)
    start = time.perf_counter()
    with redirect_stderr(io.StringIO()):
        compute(plan, Store.create(folder), jobs=jobs)
    return time.perf_counter() - start

"""Time and memory, measured one way for every benchmark."""

import subprocess
import sys
import tracemalloc
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.random import Generator, default_rng
from numpy.typing import ArrayLike

from coco.detection import Detection
from coco.detector import Detector, run_detector
from coco.knowledge import Knowledge
from experiments.harness.worker.tasks import cpu_seconds
from synth.dataset import Dataset
from synth.eq3 import Eq3

Value = TypeVar("Value")
Row = tuple[str, str, float | None]  # the work, what was measured, and its peak memory in MB

# A process starts with its parent's peak memory on its account, so a small one stands in between.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
run = subprocess.run(sys.argv[1:], capture_output=True, text=True)
if run.returncode:
    sys.exit(run.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def table(rows: Iterable[Row]) -> pd.DataFrame:
    """Return the rows as a table of text."""
    cells = [(work, measured, "" if peak is None else f"{peak:,.0f}") for work, measured, peak in rows]
    return pd.DataFrame(cells, columns=["work", "measured", "peak MB"])


def size_of(model: Eq3) -> str:
    """Return the size of the generator's tables, as variables × contexts × rows."""
    return f"{model.n_variables:,} × {model.n_contexts:,} × {model.n_rows:,}"


def rate(shares: ArrayLike, digits: int = 1) -> str:
    """Return the mean of independent shares, and its standard error, as percentages."""
    shares = np.asarray(shares, dtype=float)
    return f"{shares.mean():.{digits}%} ± {shares.std() / len(shares) ** 0.5:.{digits}%}"


def stream(name: str) -> Generator:
    """Return random numbers that depend on the name alone."""
    return default_rng(crc32(name.encode()))


def timed(work: Callable[[], Value]) -> tuple[Value, float]:
    """Return the work's result and its CPU seconds, which other programs on the machine disturb least."""
    start = cpu_seconds()
    return work(), cpu_seconds() - start


def peak_mb(work: Callable[[], object]) -> float:
    """Return the most that the work allocates, without the interpreter and its libraries."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def detection(method: Detector, dataset: Dataset, knowledge: Knowledge | None = None) -> Detection:
    """Run the method, by default given the DAG, on a copy of the data that has nothing cached."""
    knowledge = knowledge or Knowledge(dataset.truth.graph, dataset.targets, dataset.truth)
    return run_detector(method, replace(dataset.data), knowledge, rng=default_rng(0))


def command(*words: object) -> tuple[float, float]:
    """Return the wall seconds and peak resident megabytes of `coco WORDS`, start-up included."""
    launch = [sys.executable, "-c", "import sys; from experiments.cli import main; sys.exit(main())"]
    printed = subprocess.check_output([sys.executable, "-c", METER, *launch, *map(str, words)])
    seconds, peak = map(float, printed.split())
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)

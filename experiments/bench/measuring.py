"""Time and memory, measured one way for every benchmark."""

import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

import pandas as pd
from numpy.random import default_rng

from coco.detection import Detection
from coco.detector import Detector, run_detector
from coco.knowledge import Knowledge
from synth.dataset import Dataset

Value = TypeVar("Value")
Row = tuple[str, str, str, float | None]


def table(rows: Iterable[Row]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=["work", "measured", "target", "peak_mb"])


def timed(work: Callable[[], Value]) -> tuple[Value, float]:
    """In CPU seconds, which other programs on the machine disturb least."""
    start = time.process_time()
    return work(), time.process_time() - start


def peak_mb(work: Callable[[], object]) -> float:
    """What the work allocates, without the interpreter and its libraries."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def detection(method: Detector, dataset: Dataset) -> Detection:
    """Given the DAG, on a copy of the data whose ranks and canonical order are still to be computed."""
    knowledge = Knowledge(dataset.truth.graph, dataset.targets, dataset.truth)
    return run_detector(method, replace(dataset.data), knowledge, rng=default_rng(0))


def command(*words: object) -> tuple[float, float]:
    """Wall seconds and peak resident megabytes of `coco WORDS`, start-up included."""
    launch = "import sys; from experiments.cli import main; sys.exit(main())"
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-c", launch, *map(str, words)], stdout=subprocess.DEVNULL
    ) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"coco {' '.join(map(str, words))} failed.")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)

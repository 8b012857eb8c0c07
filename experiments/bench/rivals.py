"""The time of CoCo+ beside that of other authors' methods, on the same data sets and with their F1."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from baselines.rivals import CamUv, Mint, Rcd, Rlcd
from coco.detector import Detector
from coco.knowledge import Knowledge
from coco.plus import CoCoPlus
from experiments.bench.measuring import detection, stream, timed
from synth.dataset import Dataset
from synth.eq3 import Eq3
from synth.linear import Sites

DATA_SETS = 6  # enough for times; the arena measures accuracy properly


def measure() -> pd.DataFrame:
    rngs = stream("rivals").spawn(DATA_SETS)
    trials = [replace(Sites(n_rows=100), confounded=k % 2 == 0).sample(rng) for k, rng in enumerate(rngs)]
    tables = [Eq3().sample(rng) for rng in rngs]
    rows = [
        *_race("One pair, 30 contexts × 100 rows", trials, [Mint(n_bootstraps=200)]),
        *_race("No graph, 5 variables × 10 contexts × 500 rows", tables, [Rcd(), CamUv(), Rlcd()]),
    ]
    return pd.DataFrame(rows, columns=["task", "method", "seconds", "against CoCo+", "F1"])


def _race(task: str, datasets: Sequence[Dataset], rivals: Sequence[Detector]) -> Iterator[tuple[str, ...]]:
    ours, f1 = _seconds_and_f1(CoCoPlus(), datasets)
    yield task, CoCoPlus.name, f"{ours:.3f}", "", f"{f1:.2f}"
    for rival in rivals:
        seconds, f1 = _seconds_and_f1(rival, datasets)
        yield "", rival.name, f"{seconds:.3f}", f"{seconds / ours:.3g}×", f"{f1:.2f}"


def _seconds_and_f1(method: Detector, datasets: Sequence[Dataset]) -> tuple[float, float]:
    """Return the mean time, and the F1 over the scored pairs of all data sets together."""
    runs = [partial(detection, method, data, Knowledge(question=data.truth.question)) for data in datasets]
    runs[0]()  # so that the timed runs import and install nothing
    times, hits, pairs = [], 0, 0
    for run, dataset in zip(runs, datasets, strict=True):
        found, seconds = timed(run)
        flagged = found.flagged & (dataset.truth.known or found.flagged)
        times.append(seconds)
        hits += len(flagged & dataset.truth.confounded)
        pairs += len(flagged) + len(dataset.truth.confounded)
    return float(np.mean(times)), 2 * hits / pairs

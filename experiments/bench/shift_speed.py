"""All shift tests of a data set, beside causal-learn's KCI and RCIT on a sample of the same pairs."""

from collections.abc import Iterator
from functools import partial
from math import comb

import numpy as np
import pandas as pd
from causallearn.utils.cit import CIT
from numpy.random import Generator, default_rng

import coco
from experiments.bench.measuring import Row, peak_mb, table, timed
from synth.dataset import Dataset
from synth.eq3 import Eq3

DATA_SETS = 5
PEERS = {"kci": (1, "≥ 3,000×"), "rcit": (6, "≥ 60×")}  # pairs timed for each variable, and the target


def measure() -> pd.DataFrame:
    return table(_rows(default_rng(0)))


def _rows(rng: Generator) -> Iterator[Row]:
    ours, peers = [], {name: list[float]() for name in PEERS}
    for _ in range(DATA_SETS):
        dataset = Eq3(n_variables=10).sample(rng)
        work = partial(_all_tests, dataset.data.to_frame(), dataset)
        ours.append(np.median([timed(work)[1] for _ in range(7)]))
        for name, (pairs, _) in PEERS.items():
            peers[name].append(_peer_seconds(name, dataset, pairs, rng))
    size = "10 variables × 10 contexts × 500 rows"
    yield f"coco.shift_pvalues, {size}", f"{1e3 * np.mean(ours):.0f} ms", "", peak_mb(work)
    for name, (_, target) in PEERS.items():
        ratios = np.divide(peers[name], ours)
        measured = f"{np.mean(peers[name]):.1f} s: {sum(peers[name]) / sum(ours):,.0f}× ours"
        yield name.upper(), f"{measured} ({ratios.min():,.0f} to {ratios.max():,.0f})", target, None


def _all_tests(frame: pd.DataFrame, dataset: Dataset) -> None:
    for name in dataset.data.variables:
        coco.shift_pvalues(frame, context="context", target=name, parents=dataset.truth.graph.parents(name))


def _peer_seconds(test: str, dataset: Dataset, pairs: int, rng: Generator) -> float:
    """RCIT cannot test a variable without parents, so those cost it nothing here."""
    data, seconds = dataset.data, 0.0
    for name in data.variables:
        parents = dataset.truth.graph.parents(name)
        columns = np.c_[data.context_index, data.select([name, *parents]).values]
        for _ in range(pairs if parents or test == "kci" else 0):
            rows = np.isin(data.context_index, rng.choice(len(data.contexts), 2, replace=False))
            mixed = rng.permutation(columns[rows])  # RCIT takes its kernel widths from the first rows
            seconds += timed(partial(CIT(mixed, test), 0, 1, range(2, columns.shape[1])))[1]
    return seconds / pairs * comb(len(data.contexts), 2)

"""All shift tests of a data set, beside causal-learn's KCI and RCIT on a sample of the same pairs."""

from functools import partial
from math import comb

import numpy as np
import pandas as pd
from causallearn.utils.cit import CIT
from numpy.random import Generator, default_rng

import coco
from coco.data import MultiContextData
from experiments.bench.measuring import Row, peak_mb, table, timed
from synth.dataset import Dataset
from synth.eq3 import Eq3

Families = dict[str, tuple[str, ...]]  # variable → parents

DATA_SETS = 5
SIZE = "10 variables × 10 contexts × 500 rows"


def measure() -> pd.DataFrame:
    """RCIT fails without parents, so both sides of its row leave those variables out."""
    datasets = [Eq3(n_variables=10).sample(rng) for rng in default_rng(0).spawn(DATA_SETS)]
    return table([_race(datasets, "kci", 1, "≥ 3,000×"), _race(datasets, "rcit", 10, "≥ 60×")])


def _race(datasets: list[Dataset], peer: str, pairs: int, target: str) -> Row:
    rng, ours, theirs = default_rng(0), [], []
    for dataset in datasets:
        graph = dataset.truth.graph
        families = {name: graph.parents(name) for name in graph.nodes if graph.parents(name) or peer == "kci"}
        work = partial(_all_tests, dataset.data.to_frame(), families)
        ours.append(np.median([timed(work)[1] for _ in range(7)]))
        theirs.append(_peer_seconds(peer, dataset.data, families, pairs, rng))
    ratios = np.divide(theirs, ours)
    return (
        f"coco.shift_pvalues against {peer.upper()}, {SIZE}",
        f"{sum(theirs) / sum(ours):,.0f}× ({ratios.min():,.0f} to {ratios.max():,.0f}): "
        f"{1e3 * np.mean(ours):.0f} ms for {np.mean(theirs):.1f} s",
        target,
        peak_mb(work),
    )


def _all_tests(frame: pd.DataFrame, families: Families) -> None:
    for name, parents in families.items():
        coco.shift_pvalues(frame, context="context", target=name, parents=parents)


def _peer_seconds(test: str, data: MultiContextData, families: Families, pairs: int, rng: Generator) -> float:
    """Scaled up from `pairs` pairs of contexts for each variable."""
    seconds = 0.0
    for name, parents in families.items():
        columns = np.c_[data.context_index, data.select([name, *parents]).values]
        for _ in range(pairs):
            rows = np.isin(data.context_index, rng.choice(len(data.contexts), 2, replace=False))
            mixed = rng.permutation(columns[rows])  # RCIT takes its kernel widths from the first rows
            seconds += timed(partial(CIT(mixed, test), 0, 1, range(2, columns.shape[1])))[1]
    return seconds / pairs * comb(len(data.contexts), 2)

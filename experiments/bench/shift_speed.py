"""All shift tests of a data set, beside causal-learn's KCI and RCIT on a sample of the same pairs."""

from dataclasses import replace
from functools import partial
from math import comb
from statistics import median

import numpy as np
import pandas as pd
from causallearn.utils.cit import CIT
from numpy.random import Generator, default_rng

import coco
from coco.data import MultiContextData
from coco.shift import pairwise_pvalues
from experiments.bench.measuring import timed
from synth.dataset import Dataset
from synth.eq3 import Eq3

Families = dict[str, tuple[str, ...]]  # variable → parents

DATA_SETS = 5
MODEL = Eq3(n_variables=10)


def measure() -> pd.DataFrame:
    """Return the ratios of the times. RCIT fails without parents, so its rows leave such variables out."""
    datasets = [MODEL.sample(rng) for rng in default_rng(0).spawn(DATA_SETS)]
    rows = []
    for peer, pairs in (("kci", 1), ("rcit", 10)):
        seconds = np.array([_race(dataset, peer, pairs) for dataset in datasets])
        for start, ours in (("a DataFrame", seconds[:, 1]), ("loaded data", seconds[:, 2])):
            theirs = seconds[:, 0]
            ratios = theirs / ours
            ratio = f"{theirs.sum() / ours.sum():,.0f}× ({ratios.min():,.0f} to {ratios.max():,.0f})"
            rows.append((peer.upper(), f"{theirs.mean():.1f} s", start, f"{1e3 * ours.mean():.0f} ms", ratio))
    return pd.DataFrame(rows, columns=["peer", "its time", "fast test, from", "time", "ratio"])


def _race(dataset: Dataset, peer: str, pairs: int) -> list[float]:
    """Return the seconds of the peer, of `coco.shift_pvalues`, and of the tests as a method calls them."""
    graph, frame, rng = dataset.truth.graph, dataset.data.to_frame(), default_rng(0)
    families = {name: graph.parents(name) for name in graph.nodes if graph.parents(name) or peer == "kci"}

    def from_frame() -> None:
        for name, parents in families.items():
            coco.shift_pvalues(frame, context="context", target=name, parents=parents)

    def from_data() -> None:
        data = replace(dataset.data)  # a copy, whose ranks are not cached
        for name, parents in families.items():
            pairwise_pvalues(data, name, parents, rng=rng)

    ours = [median(timed(work)[1] for _ in range(7)) for work in (from_frame, from_data)]
    return [_peer_seconds(peer, dataset.data, families, pairs, rng), *ours]


def _peer_seconds(test: str, data: MultiContextData, families: Families, pairs: int, rng: Generator) -> float:
    """Return the peer's time for all tests, scaled up from `pairs` pairs of contexts for each variable."""
    seconds = 0.0
    for name, parents in families.items():
        columns = np.c_[data.context_index, data.select([name, *parents]).values]
        for _ in range(pairs):
            rows = np.isin(data.context_index, rng.choice(len(data.contexts), 2, replace=False))
            mixed = rng.permutation(columns[rows])  # RCIT takes its kernel widths from the first rows
            seconds += timed(partial(CIT(mixed, test), 0, 1, range(2, columns.shape[1])))[1]
    return seconds / pairs * comb(len(data.contexts), 2)

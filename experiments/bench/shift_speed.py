"""All shift tests of a data set, beside causal-learn's KCI and RCIT on a sample of the same tests."""

from dataclasses import replace
from functools import partial
from math import comb
from statistics import median

import numpy as np
import pandas as pd
from causallearn.utils.cit import CIT
from numpy.random import default_rng

import coco
from coco.data import MultiContextData
from coco.shift import pairwise_pvalues
from experiments.bench.measuring import timed
from synth.eq3 import Eq3

Families = dict[str, tuple[str, ...]]  # variable → parents

DATA_SETS = 5
MODEL = Eq3(n_variables=10)


def measure() -> pd.DataFrame:
    """Return the ratios of the times. RCIT fails without parents, so its rows leave such variables out."""
    rows = []
    for peer, repeats, least_parents in (("kci", 2, 0), ("rcit", 20, 1)):
        seconds = []
        one_test: dict[int, float] = {}  # the peer's time depends only on the number of parents
        for dataset in map(MODEL.sample, default_rng(0).spawn(DATA_SETS)):
            data, graph = dataset.data, dataset.truth.graph
            families = {v: graph.parents(v) for v in graph.nodes if len(graph.parents(v)) >= least_parents}
            for name, parents in families.items():
                if len(parents) not in one_test:
                    one_test[len(parents)] = _peer_seconds(peer, data.select([name, *parents]), repeats)
            one_pair = sum(one_test[len(parents)] for parents in families.values())
            seconds.append([one_pair * comb(len(data.contexts), 2), *_our_seconds(data, families)])
        theirs, from_frame, from_data = np.transpose(seconds)
        for start, ours in (("a DataFrame", from_frame), ("loaded data", from_data)):
            ratios = theirs / ours
            ratio = f"{theirs.sum() / ours.sum():,.0f}× ({ratios.min():,.0f} to {ratios.max():,.0f})"
            rows.append((peer.upper(), f"{theirs.mean():.1f} s", start, f"{1e3 * ours.mean():.0f} ms", ratio))
    return pd.DataFrame(rows, columns=["peer", "its time", "fast test, from", "time", "ratio"])


def _our_seconds(data: MultiContextData, families: Families) -> list[float]:
    """Return the seconds of `coco.shift_pvalues`, and of the tests as a method calls them."""
    frame, rng = data.to_frame(), default_rng(0)

    def from_frame() -> None:
        for name, parents in families.items():
            coco.shift_pvalues(frame, context="context", target=name, parents=parents)

    def from_data() -> None:
        copy = replace(data)  # whose ranks are not cached
        for name, parents in families.items():
            pairwise_pvalues(copy, name, parents, rng=rng)

    return [median(timed(work)[1] for _ in range(7)) for work in (from_frame, from_data)]


def _peer_seconds(test: str, data: MultiContextData, repeats: int) -> float:
    """Return the peer's mean time to test the first variable given the others, in two random contexts."""
    rng, columns, seconds = default_rng(0), np.c_[data.context_index, data.values], 0.0
    for _ in range(repeats):
        rows = np.isin(data.context_index, rng.choice(len(data.contexts), 2, replace=False))
        mixed = rng.permutation(columns[rows])  # RCIT takes its kernel widths from the first rows
        seconds += timed(partial(CIT(mixed, test), 0, 1, range(2, columns.shape[1])))[1]
    return seconds / repeats

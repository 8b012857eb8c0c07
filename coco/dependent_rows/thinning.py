"""A subset of the rows for which a likelihood of independent rows is about right."""

from dataclasses import replace

import numpy as np

from coco.arrays import Floats, Ints
from coco.data import MultiContextData
from coco.stats.transforms import uniform_ranks


def nearly_independent_rows(data: MultiContextData) -> MultiContextData:
    """Return evenly spaced complete rows, as many as the rows are worth for estimating a correlation.

    If every row has a gap, they are all kept, and the panel fills their gaps.
    """
    complete = np.flatnonzero(~np.isnan(data.values).any(axis=1))
    if len(complete):
        data = data.take(complete)
    if data.clusters is None and data.times is None:
        return data
    effect = max(_design_effect(data, _centred_ranks(column, data.context_index)) for column in data.values.T)
    rows = np.arange(0, len(data.values), effect).astype(np.int64)
    return replace(data.take(rows), clusters=None, times=None)


def _design_effect(data: MultiContextData, values: Floats) -> float:
    """Return the factor by which dependence raises the variance of the product of two such columns."""
    effect, total = 1.0, float(values @ values) + 1e-12
    if data.clusters is not None:  # Kish's formula
        sizes = np.bincount(data.clusters)
        pairs = max(int(sizes @ (sizes - 1)), 1)
        intraclass = (np.sum(np.bincount(data.clusters, values) ** 2) - total) / pairs * len(values) / total
        effect += pairs / len(values) * max(intraclass, 0) ** 2
    if data.times is not None:  # Bartlett's formula
        for lag in range(1, max(data.sizes)):
            autocorrelation = float(values[lag:] @ values[:-lag]) / total
            if autocorrelation <= 0:
                break
            effect += 2 * autocorrelation**2
    return effect


def _centred_ranks(column: Floats, contexts: Ints) -> Floats:
    ranks = uniform_ranks(column)
    return ranks - (np.bincount(contexts, ranks) / np.bincount(contexts))[contexts]

"""Transformations of one column: ranks, robust standardisation and indicators."""

import numpy as np

from coco.arrays import Floats

FAR = 2.0  # in spans of the middle 80%: five standard deviations of a normal law


def uniform_ranks(values: Floats) -> Floats:
    """Return the mid-ranks of a vector, scaled into (0, 1). Tied values share a rank.

    This equals (scipy.stats.rankdata - 0.5) / n, without its slower stable sort or its import time.
    """
    order, ranks = np.argsort(values), np.empty(len(values))
    ordered = values[order]
    if np.all(ordered[1:] > ordered[:-1]):  # without ties there is nothing to count
        ranks[order] = np.arange(0.5, len(values))
    else:
        _, counts = np.unique(ordered, return_counts=True)
        ranks[order] = np.repeat(np.cumsum(counts) - counts / 2, counts)
    return ranks / len(values)


def robust_standardise(values: Floats) -> Floats:
    """Return the values with mean 0 and variance 1, after drawing far outliers in on a log scale."""
    ordered, tenth = np.sort(values), len(values) // 10
    low, high = ordered[tenth], ordered[-1 - tenth]
    if high > low:
        values = (values - (low + high) / 2) / (high - low)
        far = np.abs(values) > FAR
        excess = np.abs(values[far]) - FAR
        values[far] = np.copysign(FAR + np.log1p(excess), values[far])
    centred = values - values.mean()
    return centred / np.sqrt(centred @ centred / len(values)) if ordered[-1] > ordered[0] else 0 * values


def common_levels(codes: Floats, most: int) -> Floats:
    """Return the `most` commonest values. Those that tie at the cut are all left out."""
    levels, counts = np.unique(codes, return_counts=True)
    floor = np.sort(counts)[-most - 1] if len(levels) > most else 0
    return levels[counts > floor]


def indicators(codes: Floats, most: int) -> Floats:
    """Return the 0/1 indicators of the `most` commonest values, as levels × rows."""
    return (common_levels(codes, most)[:, None] == codes).astype(float)

"""Transformations of one column: ranks, robust standardisation and indicators."""

import numpy as np

from coco.arrays import Floats

FAR = 2.0  # in spans of the middle 80%: five standard deviations of a normal law


def uniform_ranks(values: Floats) -> Floats:
    """Mid-ranks of a vector, scaled into (0, 1). Tied values share a rank.

    Equal to (scipy.stats.rankdata - 0.5) / n, without its slower stable sort or its import time.
    """
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ((np.cumsum(counts) - counts / 2) / len(values))[level]


def robust_standardise(values: Floats) -> Floats:
    """Standardised, with far outliers drawn in on a log scale. Free of units, and linear in the bulk."""
    ordered, tenth = np.sort(values), len(values) // 10
    low, high = ordered[tenth], ordered[-1 - tenth]
    if high > low:
        values = (values - (low + high) / 2) / (high - low)
        far = np.abs(values) > FAR
        excess = np.abs(values[far]) - FAR
        values[far] = np.copysign(FAR + np.log1p(excess), values[far])
    centred = values - values.mean()
    return centred / np.sqrt(centred @ centred / len(values)) if ordered[-1] > ordered[0] else 0 * values


def indicators(codes: Floats, most: int) -> Floats:
    """Levels × rows, for the `most` commonest levels. Levels that tie at the cut all go."""
    levels, counts = np.unique(codes, return_counts=True)
    floor = np.sort(counts)[-most - 1] if len(levels) > most else 0
    return (levels[counts > floor, None] == codes).astype(float)

"""Array types and small array operations that several methods share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def uniform_ranks(values: Floats) -> Floats:
    """Mid-ranks of a vector, scaled into (0, 1). Tied values share a rank.

    Equal to (scipy.stats.rankdata - 0.5) / n, without its slower stable sort or its import time.
    """
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ((np.cumsum(counts) - counts / 2) / len(values))[level]

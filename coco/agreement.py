"""Tests of whether two partitions agree. A partition is a vector of labels, one for each context."""

from collections import Counter
from dataclasses import dataclass
from math import log, prod, sqrt

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr, xlogy

from coco.arrays import Ints
from coco.partitions import refine
from coco.published import permutation_null

MAX_ENUMERATED_CONTEXTS = 20
SHUFFLES = 9_999


@dataclass(frozen=True)
class Agreement:
    """The outcome of comparing two partitions with chance."""

    information: float  # in nats
    z: float
    pvalue: float
    least_pvalue: float  # no arrangement of groups of these sizes could give less


def entropy(*partitions: Ints) -> float:
    """Return the joint entropy of the partitions, in nats."""
    return _entropy(_sizes(*partitions))


def mutual_information(a: Ints, b: Ints) -> float:
    """Return the mutual information of two partitions, in nats.

    Parameters
    ----------
    a, b : array of int
        One label for each context. Contexts with the same label share a mechanism.

    Returns
    -------
    float
        H(a) + H(b) − H(a, b).

    Examples
    --------
    >>> round(mutual_information(np.array([0, 0, 1, 1]), np.array([1, 1, 0, 0])), 3)
    0.693
    """
    return max(entropy(a) + entropy(b) - entropy(a, b), 0.0)


def null_moments(a: Ints, b: Ints) -> tuple[float, float]:
    """Return the mean and variance of the mutual information when one partition is shuffled."""
    rows, columns = sorted([_sizes(a), _sizes(b)])
    mean, variance = permutation_null.moments(rows, columns)
    return _entropy(rows) + _entropy(columns) - log(len(a)) + mean / len(a), variance / len(a) ** 2


def z_test(a: Ints, b: Ints, two_sided: bool = False) -> Agreement:
    """Test whether two partitions share more information than shuffled ones do.

    This is Eq. 2 of the paper. Its p-value is 1 − Φ(z), and not the printed Φ⁻¹(z).

    Parameters
    ----------
    a, b : array of int
        One label for each context.
    two_sided : bool
        Whether less information than by chance also counts.

    Returns
    -------
    Agreement
        The mutual `information`, `z`, the `pvalue`, and the `least_pvalue` that these group sizes allow.

    Examples
    --------
    >>> halves = np.repeat([0, 1], 5)
    >>> z_test(halves, halves).pvalue < 0.001
    True
    """
    information, (mean, variance) = mutual_information(a, b), null_moments(a, b)
    if variance == 0:  # every shuffle agrees equally well, so there is no evidence
        return Agreement(information, 0.0, 1.0, 1.0)
    z, highest, lowest = (np.array([information, min(entropy(a), entropy(b)), 0]) - mean) / sqrt(variance)
    tails = 2 * ndtr([-abs(z), min(-highest, lowest)]) if two_sided else ndtr([-z, -highest])
    return Agreement(information, float(z), float(tails[0]), float(tails[1]))


def permutation_pvalue(a: Ints, b: Ints, rng: Generator) -> float:
    """Return the share of shuffles that agree at least as well. Past 20 contexts, they are sampled."""
    if len(a) <= MAX_ENUMERATED_CONTEXTS:
        observed = prod(size**size for size in _sizes(a, b))
        null = permutation_null.distribution(*sorted([_sizes(a), _sizes(b)]))
        return sum(count for value, count in null.items() if value >= observed) / null.total()
    a, b = refine(a), refine(b)
    shuffled = np.vstack([b, rng.permuted(np.tile(b, (SHUFFLES, 1)), axis=1)])
    cells = np.sort(a * len(b) + shuffled, axis=1)
    starts = np.flatnonzero(np.diff(cells, axis=1, prepend=-1))
    sizes = np.diff(starts, append=cells.size)
    sums = np.bincount(starts // len(b), weights=xlogy(sizes, sizes))
    return float(np.mean(sums >= sums[0] - 1e-9))  # the observed table counts as a draw


def _sizes(*partitions: Ints) -> permutation_null.Sizes:
    """Return the group sizes of the common refinement. For so few contexts, Python beats NumPy."""
    return tuple(sorted(Counter(zip(*(labels.tolist() for labels in partitions), strict=True)).values()))


def _entropy(sizes: permutation_null.Sizes) -> float:
    return log(sum(sizes)) - sum(size * log(size) for size in sizes) / sum(sizes)

"""[ours] Mutual information between summaries, with one context as one data point, and its test."""

import math
from itertools import permutations

import numpy as np
from numpy.random import Generator

from baselines.cnf.verdict import CannotTell
from coco.arrays import Floats, Ints

SMALLEST_DETERMINANT = 1e-12
TIE = 1e-10


def require_contexts(count: int, features: int) -> None:
    """Raise CannotTell if the contexts are too few: two means need five, and with two spreads eight."""
    needed = 2 + math.ceil(1.5 * features)
    if count < needed:
        raise CannotTell(f"Only {count} contexts can be used for these variables; {needed} are needed.")


def whitened(summary: Floats) -> Floats:
    """Return an orthonormal basis of the centred features. It has no column if the summary is constant."""
    basis, lengths, _ = np.linalg.svd(summary - summary.mean(axis=0), full_matrices=False)
    return basis[:, lengths > 1e-10 * np.abs(summary).max()]


def total_correlation(*summaries: Floats) -> float:
    """Return the summaries' Gaussian total correlation, which for two is their mutual information."""
    joined = np.hstack([whitened(summary) for summary in summaries])
    return max(-math.log(max(np.linalg.det(joined.T @ joined), SMALLEST_DETERMINANT)) / 2, 0.0)


def shuffles(count: int, draws: int, rng: Generator) -> Ints:
    """Return the identity and `draws` random orders of the contexts, or all orders if they are fewer."""
    if math.factorial(count) <= draws + 1:
        return np.array(list(permutations(range(count))))
    ordered = np.tile(np.arange(count), (draws, 1))
    return np.vstack([ordered[:1], rng.permuted(ordered, axis=1)])


def permutation_pvalue(a: Floats, b: Floats, sizes: Ints, orders: Ints) -> float:
    """Return the share of `orders` of a's contexts that give as much information as the first order.

    Where nothing shifts, a small context is an outlier in both summaries, and the contexts are exchangeable
    only once weighted by √size. Where shifts dominate, they are so unweighted. Both tests must agree.
    """
    plain = _share_as_informative(a, b, orders)
    if sizes.min() == sizes.max():
        return plain
    a, b = ((side - np.average(side, axis=0, weights=sizes)) * np.sqrt(sizes)[:, None] for side in (a, b))
    return max(plain, _share_as_informative(a, b, orders))


def _share_as_informative(a: Floats, b: Floats, orders: Ints) -> float:
    """Return the share of orders whose Wilks' lambda is as small as that of the first."""
    a, b = whitened(a), whitened(b)
    if not a.size:
        return 1.0
    cross = np.stack([column[orders] @ b for column in a.T], axis=1)
    unexplained = np.linalg.det(np.eye(a.shape[1]) - cross @ cross.mT)  # Π (1 - ρ²) over canonical ρ
    return float(np.mean(unexplained <= unexplained[0] + TIE))

"""Tests of the independences that a DAG implies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from coco.arrays import Floats
from coco.parallel import each
from coco.plus.panel import Panel
from coco.plus.residuals import FEATURES, Regression, residual_features

Parents = Sequence[tuple[int, ...]]  # of each variable
TOLERANCE = 0.005  # a correlation this small may be the regressions' own error, however many rows there are
SHARES = (0.35, 0.35, 0.15, 0.15)  # of the level: 1, 2 and 3 features a side, and block by block


@dataclass(frozen=True)
class Dependence:
    pvalues: Floats  # variables × variables
    strength: Floats  # likewise: χ² beyond its mean, which still orders pairs whose p-values underflow
    by_block: Floats  # blocks × variables × variables: χ² on four degrees of freedom
    features: Floats  # blocks × variables × FEATURES × rows


def dependence(panel: Panel, parents: Parents) -> Dependence:
    def prepare(variable: int) -> tuple[Floats, Floats]:
        regression = Regression(panel, parents[variable])
        return residual_features(panel, variable, regression), regression.used

    prepared = each(prepare, range(len(panel)), "Residuals")
    features, used = (np.stack(part, axis=1) for part in zip(*prepared, strict=True))
    return pair_tests(panel, features, used)


def pair_tests(panel: Panel, features: Floats, used: Floats) -> Dependence:
    """Are the products of two variables' features zero on average? The variances are sandwich estimates."""
    count = features.shape[1]
    first, second = np.triu_indices(FEATURES)
    sums, fourth = (
        np.zeros((count, count, FEATURES, FEATURES)),
        np.zeros((count, count, len(first), len(first))),
    )
    by_block, freedom = np.zeros((len(features), count, count)), np.zeros((count, count))
    low = np.flatnonzero((first == second) & (first < 2))
    for block, size in enumerate(panel.sizes):
        own = features[block]
        # Residuals from the same regression have fewer degrees of freedom than rows.
        inflation = 1 / np.maximum(1 - np.minimum.outer(used[block], used[block]), 0.1)[:, :, None, None]
        products, squares = _crossed(own), _crossed(own[:, first] * own[:, second]) * inflation
        sums += products
        fourth += squares
        variances = squares[:, :, low[:, None], low]
        by_block[block] = (products[:, :, :2, :2] ** 2 / np.maximum(variances, size)).sum(axis=(2, 3))
        freedom += np.minimum(variances / size * 4, 1).sum(axis=(2, 3))

    place = np.zeros((FEATURES, FEATURES), dtype=int)
    place[first, second] = place[second, first] = np.arange(len(first))
    a, b = np.array(sorted(np.ndindex(FEATURES, FEATURES), key=max)).T
    rows = panel.sizes.sum()
    covariance = fourth[:, :, place[a[:, None], a], place[b[:, None], b]]
    diagonal = np.einsum("abii->abi", covariance)
    diagonal += np.maximum(rows - diagonal, 0) / 2 + (TOLERANCE * rows) ** 2 + 1
    whitened = np.linalg.solve(np.linalg.cholesky(covariance), sums[:, :, a, b, None])[..., 0]
    nested = (whitened**2).cumsum(axis=2)
    tests = [(nested[:, :, k * k - 1], k * k) for k in range(1, FEATURES + 1)]
    tests.append((by_block.sum(axis=0) / (1 + TOLERANCE**2 * panel.sizes.mean()), np.maximum(freedom, 1)))
    pvalues = np.min(
        [chdtrc(df, chi) / share for (chi, df), share in zip(tests, SHARES, strict=True)], axis=0
    )
    strength = np.max([chi - df for chi, df in tests], axis=0)
    return Dependence(np.minimum(pvalues, 1), strength, by_block, features)


def _crossed(functions: Floats) -> Floats:
    """From variables × k × rows, the sums of products as variables × variables × k × k."""
    count, width, _ = functions.shape
    flat = functions.reshape(count * width, -1)
    return (flat @ flat.T).reshape(count, width, count, width).swapaxes(1, 2)

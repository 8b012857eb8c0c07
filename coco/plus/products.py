"""The one test that the method rests on: are the products of two residuals' features zero on average?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from coco.arrays import Floats, Ints
from coco.plus.panel import Reals
from coco.plus.residuals import FEATURES, Residual

TOLERANCE = 0.005  # a correlation this small may be the regressions' own error, however many rows there are
SHARES = (0.35, 0.35, 0.15, 0.15)  # of the level: 1, 2 and 3 features a side, and block by block

_FIRST, _SECOND = np.triu_indices(FEATURES)
_PLACE = np.zeros((FEATURES, FEATURES), dtype=int)  # of a product of two features among the squares
_PLACE[_FIRST, _SECOND] = _PLACE[_SECOND, _FIRST] = np.arange(len(_FIRST))
_LEFT, _RIGHT = np.array(sorted(np.ndindex(FEATURES, FEATURES), key=max)).T  # lowest degrees first


@dataclass(frozen=True)
class Stack:
    """Several residuals, as residuals × blocks × … × rows."""

    features: Reals
    squares: Reals  # the products of each residual's own features
    used: Floats

    @classmethod
    def of(cls, residuals: Sequence[Residual]) -> "Stack":
        features = np.array([residual.features for residual in residuals], dtype=np.float32)
        squares = np.empty((*features.shape[:2], len(_FIRST), features.shape[3]), dtype=np.float32)
        for place, (first, second) in enumerate(zip(_FIRST, _SECOND, strict=True)):
            np.multiply(features[:, :, first], features[:, :, second], out=squares[:, :, place])
        return cls(features, squares, np.array([residual.used for residual in residuals]))

    def __getitem__(self, part: slice | list[int]) -> "Stack":
        return Stack(self.features[part], self.squares[part], self.used[part])


@dataclass(frozen=True)
class Tests:
    pvalues: Floats
    strength: Floats  # χ² beyond its mean, which still orders tests whose p-values underflow
    by_block: Floats  # tests × blocks: p-values from each block alone


def product_tests(left: Stack, right: Stack, sizes: Ints, allowance: Floats | float = 0.0) -> Tests:
    """Residual by residual; a stack of one meets all of the other. The variances are sandwich estimates,
    widened by a correlation of TOLERANCE + `allowance`."""
    rows, slack = sizes.sum(), np.reshape(TOLERANCE + np.asarray(allowance), (-1, 1))
    sums = (left.features @ right.features.swapaxes(2, 3)).astype(np.float64)
    # Residuals from the same regression have fewer degrees of freedom than rows.
    free = np.maximum(1 - np.minimum(left.used, right.used), 0.1)
    fourth = left.squares @ right.squares.swapaxes(2, 3) / free[:, :, None, None]

    covariance = fourth.sum(axis=1)[:, _PLACE[_LEFT[:, None], _LEFT], _PLACE[_RIGHT[:, None], _RIGHT]]
    diagonal = np.einsum("tii->ti", covariance)
    # A variance that comes out low by chance would make a false alarm, so it is pulled towards the usual.
    diagonal += np.maximum(rows - diagonal, 0) / 2 + (slack * rows) ** 2 + 1
    whitened = np.linalg.solve(np.linalg.cholesky(covariance), sums.sum(axis=1)[:, _LEFT, _RIGHT, None])
    nested = (whitened[:, :, 0] ** 2).cumsum(axis=1)
    tests: list[tuple[Floats, Floats | int]] = [(nested[:, k * k - 1], k * k) for k in range(1, FEATURES + 1)]

    low, counts = _PLACE.diagonal()[:2], sizes[:, None, None]
    variances = fourth[:, :, low[:, None], low]
    in_block = (sums[:, :, :2, :2] ** 2 / np.maximum(variances, counts)).sum(axis=(2, 3)) / (
        1 + slack**2 * sizes
    )
    freedom = np.maximum(np.minimum(4 * variances / counts, 1).sum(axis=(2, 3)), 1e-3)
    tests.append((in_block.sum(axis=1), np.maximum(freedom.sum(axis=1), 1)))

    pvalues = np.min(
        [chdtrc(df, chi) / share for (chi, df), share in zip(tests, SHARES, strict=True)], axis=0
    )
    strength = np.max([chi - df for chi, df in tests], axis=0)
    return Tests(np.minimum(pvalues, 1), strength, chdtrc(np.maximum(freedom, 1), in_block))


def mean_test(residual: Residual, functions: Floats, rows: int, allowance: float) -> tuple[float, float]:
    """The p-value and strength for: the residual's first feature is uncorrelated with all these functions."""
    products = functions * residual.features[:, :1]
    sandwich, plain = ((each @ each.swapaxes(1, 2)).sum(axis=0) for each in (products, functions))
    covariance = (sandwich + plain) / 2 / max(1 - residual.used.mean(), 0.1) + (
        TOLERANCE + allowance
    ) ** 2 * rows * plain
    sums = products.sum(axis=(0, 2))
    chi = sums @ np.linalg.solve(covariance + 1e-6 * np.eye(len(sums)), sums)
    return chdtrc(len(sums), chi), chi - len(sums)

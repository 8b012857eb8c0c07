"""Tests of conditional independence that see more than linear effects and shifts of the mean."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.linalg import block_diag, cho_factor, cho_solve
from scipy.special import chdtrc

from coco.arrays import Floats
from coco.data import Kind, MultiContextData
from coco.shift.fast import MAX_TARGET_LEVELS, shift_pvalues
from coco.shift.propensity import BASIS_RIDGE
from coco.stats.basis import ParentBasis
from coco.stats.transforms import indicators, robust_standardise

CACHED_VALUES = 10_000_000


class ResidualTest:
    """A generalised covariance measure, which correlates features of x and y after regressing both on a set.

    The features are a variable's bounded residual and its square, or the indicators of a categorical one,
    and the regression uses the shift test's basis. One conditioning set serves all pairs at once.
    The node after the variables is the context: given it, each context is regressed on its own.
    """

    def __init__(self, data: MultiContextData, *, context_node: bool) -> None:
        self.data = data
        self.numeric = [at for at, kind in enumerate(data.kinds) if kind is not Kind.CATEGORICAL]
        standardised = [robust_standardise(data.values[:, at]) for at in self.numeric]
        self.values = np.array(standardised).reshape(-1, len(data.values))
        levels = {
            at: indicators(data.values[:, at], MAX_TARGET_LEVELS)
            for at in range(len(data.variables))
            if at not in self.numeric
        }
        if context_node:
            levels[len(data.variables)] = indicators(data.context_index.astype(float), len(data.contexts))
        self.levels = list(levels.values())
        widths = [2] * len(self.numeric) + [len(block) for block in self.levels]
        self.owner = np.repeat([*self.numeric, *levels], widths)  # each feature's node
        self.starts = np.flatnonzero(np.diff(self.owner, prepend=-1))  # each block's first feature
        self.place = np.argsort(self.owner[self.starts])  # each node's block
        self._table = lru_cache(CACHED_VALUES // len(self.place) ** 2)(self._all_pairs)

    def __call__(self, x: int, y: int, given: Sequence[int]) -> float:
        """Return the p-value of the hypothesis that the nodes x and y are independent, given the others."""
        statistics, ranks = self._table(given)
        x, y = self.place[x], self.place[y]
        freedom = ranks[x] * ranks[y]
        return float(chdtrc(freedom, statistics[x, y])) if freedom else 1.0

    def _all_pairs(self, given: Sequence[int]) -> tuple[Floats, Floats]:
        """Return each pair's sum of squared z-scores, and the number of features that each node has left."""
        features, spare = self._residual_features(given)
        whiteners = []
        for block in np.split(features, self.starts[1:]):
            variances, directions = np.linalg.eigh(block @ block.T / block.shape[1])
            kept = variances > 1e-8
            whiteners.append(directions.T * (kept / np.sqrt(np.where(kept, variances, 1)))[:, None])
        whitener = block_diag(*whiteners)
        features = whitener @ features
        squares = features * features
        z_squared = (features @ features.T) ** 2 / np.maximum(squares @ squares.T, 1e-300) * spare
        by_node = np.add.reduceat(np.add.reduceat(z_squared, self.starts, axis=0), self.starts, axis=1)
        return by_node, np.add.reduceat(whitener.any(axis=1).astype(float), self.starts)

    def _residual_features(self, given: Sequence[int]) -> tuple[Floats, float]:
        """Return features × rows, and the share of the degrees of freedom that the regression leaves."""
        data = self.data
        strata = data.slices if len(data.variables) in given else (slice(None),)
        names = [data.variables[node] for node in given if node < len(data.variables)]
        basis = ParentBasis(data, names, rows=len(data.values) / len(strata)).functions()
        features = np.empty((len(self.owner), len(data.values)))
        for rows in strata:
            own, out = basis[:, rows], features[:, rows]
            gram = own @ own.T + BASIS_RIDGE * own.shape[1] * np.eye(len(own))
            fit = cho_solve(cho_factor(gram, check_finite=False), np.eye(len(own)), check_finite=False)
            residual = self.values[:, rows] - self.values[:, rows] @ own.T @ fit @ own
            square = residual * residual
            bound = square + (4 * square.mean(axis=1, keepdims=True) + 1e-12)
            out[0 : 2 * len(square) : 2] = residual / np.sqrt(bound)
            out[1 : 2 * len(square) : 2] = square / bound
            if self.levels:
                out[2 * len(square) :] = np.concatenate([block[:, rows] for block in self.levels])
            out -= out @ own.T @ fit @ own
        return features, max(1 - len(basis) * len(strata) / len(data.values), 0.0)


def context_shift_pvalue(data: MultiContextData, node: int, given: Sequence[int]) -> float:
    """Return the p-value of the hypothesis that a variable is independent of the context.

    The fast shift test compares consecutive contexts, with Bonferroni's correction. If any two contexts
    differ then two consecutive ones do, so the cost is linear in the contexts.
    """
    first = np.arange(len(data.contexts) - 1)
    parents = [data.variables[other] for other in given]
    pvalues = shift_pvalues(data, [data.variables[node]], parents, first, first + 1)
    return min(float(pvalues.min()) * len(first), 1.0)

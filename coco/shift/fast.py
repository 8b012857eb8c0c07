"""The fast test of whether P(target | parents) differs between two contexts.

Within a pair of contexts, both the context indicator and features of the target's residual are regressed
on a basis of the parents. If the mechanism is the same, the products of the two residuals have mean zero,
up to the product of the two regressions' errors. That keeps the level when the parents themselves shift.
docs/coco.md gives the method in full.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import chdtrc

from coco.arrays import Floats, Ints
from coco.data import Kind, MultiContextData
from coco.dependent_rows import has_dependent_rows
from coco.shift import dependent
from coco.shift.design import ROW_TYPE, Block, DesignMatrix, whitening
from coco.shift.propensity import Propensity
from coco.stats.basis import ParentBasis
from coco.stats.transforms import common_levels

MAX_TARGET_LEVELS = 16
POWERS = 4  # of the residual: its mean, spread, skew and tails
BATCH_VALUES = 4_000_000  # held at once
VARIANCE_FLOOR = 0.05  # a fraction of one row's variance: features that hardly vary give no evidence

# Once glibc has freed a block this large it keeps smaller ones for reuse, instead of paging each in afresh.
np.empty(BATCH_VALUES)


@np.errstate()  # restores the buffer size
def shift_pvalues(
    data: MultiContextData, targets: Sequence[str], parents: Sequence[str], first: Ints, second: Ints
) -> Floats:
    """Return targets × pairs p-values, for the pairs of contexts at the positions (first[k], second[k])."""
    np.setbufsize(256)  # with a larger one, NumPy copies broadcast operands, which doubles their time
    design = DesignMatrix(data, parents, targets)
    tests = [_Target(design, index, name) for index, name in enumerate(targets)]
    pvalues = np.ones((len(targets), len(first)))
    for batch in _batches(design, first, second):
        propensity = Propensity(design, first[batch], second[batch])
        pvalues[:, batch] = [test.pvalues(propensity) for test in tests]
    return pvalues


def _batches(design: DesignMatrix, first: Ints, second: Ints) -> list[Ints]:
    """Split the pairs into square tiles of their matrix. Those share contexts, which makes products large."""
    if not len(first):
        return []
    values_per_pair = design.basis.n_functions**2 + (POWERS * design.basis.n_weights) ** 2
    budget = BATCH_VALUES if design.keeps_rows else 4 * BATCH_VALUES  # each tile evaluates the basis anew
    if design.keeps_rows:
        values_per_pair += 2 * len(design.data.values) // len(design.sizes) * (POWERS + 2)
    side = max(3, int((budget / values_per_pair) ** 0.5))
    if side >= len(design.sizes):
        return [np.arange(len(first))]
    tiles = first // side * len(design.sizes) + second // side
    order = np.argsort(tiles, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(tiles[order])) + 1)


@dataclass(frozen=True)
class _Change:
    """One way for a mechanism to differ: these weights of the parents times these features of the target."""

    weights: range
    features: range
    share: float  # of the level


def _changes(basis: ParentBasis, n_levels: int | None) -> list[_Change]:
    """Return what to look for in a target with this many categories, or with None in a numeric one."""
    constant, slopes = range(1), range(1, 1 + basis.n_slopes)
    curves = range(slopes.stop, basis.n_weights)
    if n_levels is None:
        mean, spread, shape = range(1), range(1, 2), range(2, POWERS)
        changes = [
            _Change(constant, mean, 0.33),
            _Change(slopes, mean, 0.25),
            _Change(curves, mean, 0.22),
            _Change(constant, spread, 0.11),
            _Change(constant, shape, 0.06),
            _Change(slopes, spread, 0.03),
        ]
    else:
        every = range(n_levels)
        changes = [_Change(constant, every, 2), _Change(slopes, every, 1), _Change(curves, every, 1)]
    return [change for change in changes if change.weights and change.features]


class _Target:
    """The target's half of the test. Each statistic is a sum of context residual × weight × feature."""

    def __init__(self, design: DesignMatrix, index: int, name: str) -> None:
        self.design, self.values, self.levels = design, design.targets[index], None
        self.moments, self.squares = design.moments[index], design.squares[index]
        if design.data.kind(name) is Kind.CATEGORICAL:
            self.values = design.data.column(name)
            self.levels = common_levels(self.values, MAX_TARGET_LEVELS)
        self.n_features = POWERS if self.levels is None else len(self.levels)
        self.changes = _changes(design.basis, None if self.levels is None else len(self.levels))
        statistics = [(f, w) for change in self.changes for f in change.features for w in change.weights]
        self.feature_of, self.weight_of = np.reshape(statistics, (-1, 2)).T
        self.counts = np.array([len(change.weights) * len(change.features) for change in self.changes])
        self.shares = np.array([change.share for change in self.changes])

    def pvalues(self, propensity: Propensity) -> Floats:
        """Return a p-value for each of the propensity's pairs of contexts."""
        data, n_pairs, n_statistics = self.design.data, len(propensity.first), len(self.weight_of)
        if not n_statistics:  # no category is commoner than the rest
            return np.ones(n_pairs)
        residual_features = self._residual_features(propensity)
        sums = np.zeros((2, n_pairs, self.n_features, self.design.basis.n_weights))
        covariances = np.zeros((2, n_pairs, n_statistics, n_statistics))
        squares = np.zeros((2, n_pairs, 2))
        context_sums: list[dependent.ContextSums] = []
        for block in propensity.blocks():
            residuals, features = propensity.residuals(block), residual_features(block)
            weights = self.design.basis.weights(block.rows)
            scores = features * residuals.values
            block.add(sums, block.moments(scores, weights))
            block.add(squares, residuals.squares)
            features *= residuals.deviations
            block.add(covariances, self._covariances(features, weights, block))
            if has_dependent_rows(data):
                weighted = scores[:, self.feature_of] * weights[self.weight_of].astype(np.float64)
                context_sums += dependent.sum_up(data, block, residuals.values[:, 0], weighted)
        seen, expected = squares.sum(axis=0).T
        covariance = covariances.sum(axis=0) * (seen / np.maximum(expected, 1e-300))[:, None, None]
        statistics = sums.sum(axis=0)[:, self.feature_of, self.weight_of]
        if not context_sums:
            return self._chi_square_pvalues(statistics, covariance, propensity.residual_share)
        variances = np.einsum("pii->pi", covariance) + VARIANCE_FLOOR
        pvalues = dependent.pvalues(statistics, variances, context_sums, propensity)
        return _sidak(pvalues, np.repeat(self.shares / self.counts, self.counts)[None])

    def _residual_features(self, propensity: Propensity) -> Callable[[Block], Floats]:
        """Return a function that gives the target's features on a block, less their regression."""
        if self.levels is None:
            features = self.design.cached(partial(self._powers, *self._regression(propensity)))
        else:
            features = partial(self._indicators, self.levels)
        moments = np.zeros((2, len(propensity.first), self.n_features, self.design.basis.n_functions))
        for block in propensity.blocks():
            block.add(moments, block.moments(features(block), block.functions))
        coefficients = propensity.solve(moments.sum(axis=0))

        def residual_features(block: Block) -> Floats:
            fitted = block.fitted(coefficients)
            return np.subtract(features(block), fitted, out=fitted)

        return residual_features

    def _regression(self, propensity: Propensity) -> tuple[Floats, Floats]:
        """Return the coefficients and the residual variance of a numeric target in each pair of contexts."""
        first, second = propensity.first, propensity.second
        moments = self.moments[first] + self.moments[second]
        coefficients = propensity.solve(moments)
        unexplained = self.squares[first] + self.squares[second] - np.vecdot(coefficients, moments)
        return coefficients, np.maximum(unexplained, 0) / propensity.n_rows[:, None] + 1e-9

    def _powers(self, coefficients: Floats, variances: Floats, block: Block) -> Floats:
        """Return the powers of the target's residual, which is bounded by 2 against heavy tails."""
        residual = block.fitted(coefficients)[:, 0]
        np.subtract(self.values[block.rows], residual, out=residual)
        damping = np.square(residual)
        damping *= 0.25
        damping += block.spread(variances[block.pairs])[:, 0]
        powers = np.empty((len(residual), POWERS, residual.shape[1]), ROW_TYPE)
        np.divide(residual, np.sqrt(damping, out=damping), out=powers[:, 0])
        for power in range(1, POWERS):
            np.multiply(powers[:, power - 1], powers[:, 0], out=powers[:, power])
        return powers

    def _indicators(self, levels: Floats, block: Block) -> Floats:
        """Return the indicators of the target's categories, which are the same in every pair."""
        indicators = (levels[:, None] == self.values[block.rows]).astype(ROW_TYPE)
        return np.tile(indicators, (block.pairs.shape[1], 1, 1))

    def _covariances(self, features: Floats, weights: Floats, block: Block) -> Floats:
        """Return the sums of products of the weighted features, as contexts × pairs × statistics²."""
        size, weights = len(self.weight_of), weights[self.weight_of].astype(np.float64)
        covariances = np.empty((*block.pairs.shape, size, size))
        for index, part in enumerate(block.parts):
            weighted: Floats = features[:, :, part].astype(np.float64)
            if self.design.basis.n_weights > 1:
                weighted = weighted[:, self.feature_of]
                weighted *= weights[:, part]
            np.matmul(weighted, weighted.mT, out=covariances[index])
        return covariances

    def _chi_square_pvalues(self, statistics: Floats, covariance: Floats, residual_share: Floats) -> Floats:
        """Return the p-values for independent rows, where whitening gives each change its own χ² test."""
        whiten, freedom = whitening(covariance, np.full(len(statistics), VARIANCE_FLOOR))
        starts = np.cumsum(self.counts) - self.counts
        chi_squares = np.add.reduceat((whiten @ statistics[:, :, None])[:, :, 0] ** 2, starts, axis=1)
        # Fitting shrinks the residuals and so the variances. Weighted sums shrink alike; plain ones do not.
        chi_squares[:, [change.weights.start == 0 for change in self.changes]] *= residual_share[:, None]
        freedom = np.add.reduceat(freedom, starts, axis=1)
        return _sidak(chdtrc(np.maximum(freedom, 1), chi_squares), self.shares * np.clip(freedom, 1e-9, 1))


def _sidak(pvalues: Floats, shares: Floats) -> Floats:
    """Combine each row of p-values into one, sharing the level among them by Šidák's rule."""
    log_passes = np.log1p(-np.minimum(pvalues, 1 - 1e-16))
    return -np.expm1((log_passes * shares.sum(axis=1, keepdims=True) / shares).max(axis=1))

"""The fast test of whether P(target | parents) differs between two contexts.

Within a pair of contexts, both the context indicator and features of the target's residual are regressed
on a basis of the parents. If the mechanism is the same, the products of the two residuals have mean zero,
up to the product of the two regressions' errors. That keeps the level when the parents themselves shift.
docs/coco.md gives the method in full.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import chdtrc

from coco.arrays import Floats, Ints
from coco.data import Kind, MultiContextData
from coco.dependent_rows import has_dependent_rows
from coco.shift import dependent
from coco.shift.linalg import product, whitening
from coco.shift.propensity import ROW_TYPE, Block, DesignMatrix, Propensity
from coco.stats.transforms import common_levels, robust_standardise

MAX_TARGET_LEVELS = 16
POWERS = 4  # of the residual: its mean, spread, skew and tails
BATCH_VALUES = 4_000_000  # held at once
VARIANCE_FLOOR = 0.05  # a fraction of one row's variance: features that hardly vary give no evidence

# Once glibc has freed a block this large it keeps smaller ones for reuse, instead of paging each in afresh.
np.empty(BATCH_VALUES)


def shift_pvalues(
    data: MultiContextData, target: str, parents: Sequence[str], first: Ints, second: Ints
) -> Floats:
    """Return a p-value for each pair of contexts (first[k], second[k]), given by position."""
    return ShiftTests(data, parents, first, second).pvalues(target)


class ShiftTests:
    """The tests of any target given these parents. Work that does not involve the target is done once."""

    def __init__(self, data: MultiContextData, parents: Sequence[str], first: Ints, second: Ints) -> None:
        design = DesignMatrix(data, parents)
        batches = _batches(design, first, second)
        self.design, self.batches, self.n_pairs = design, batches, len(first)
        self.propensity = lru_cache(maxsize=1)(
            lambda index: Propensity(design, first[batches[index]], second[batches[index]])
        )

    @np.errstate()  # restores the buffer size
    def pvalues(self, target: str) -> Floats:
        """Return a p-value for each pair of contexts."""
        np.setbufsize(256)  # with a larger one, NumPy copies broadcast operands, which doubles their time
        test, pvalues = _Target(self.design, target), np.ones(self.n_pairs)
        for index, batch in enumerate(self.batches):
            pvalues[batch] = test.pvalues(self.propensity(index))
        return pvalues


def _batches(design: DesignMatrix, first: Ints, second: Ints) -> list[Ints]:
    """Split the pairs into square tiles of their matrix. Those share contexts, which makes products large."""
    values_per_pair = design.n_functions**2 + (POWERS * design.n_weights) ** 2
    budget = BATCH_VALUES if design.keeps_rows else 4 * BATCH_VALUES  # each tile evaluates the basis anew
    if design.keeps_rows:
        values_per_pair += 2 * int(design.sizes.mean()) * (POWERS + 2)
    side = max(3, int((budget / values_per_pair) ** 0.5))
    if side >= len(design.sizes) and len(first):
        return [np.arange(len(first))]
    tiles = first // side * len(design.sizes) + second // side
    order = np.argsort(tiles, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(tiles[order])) + 1) if len(first) else []


@dataclass(frozen=True)
class _Change:
    """One way for a mechanism to differ: these weights of the parents times these features of the target."""

    weights: range
    features: range
    share: float  # of the level


def _changes(design: DesignMatrix, n_levels: int | None) -> list[_Change]:
    """Return what to look for in a target with this many categories, or with None in a numeric one."""
    constant, slopes = range(1), range(1, 1 + design.n_slopes)
    curves = range(slopes.stop, design.n_weights)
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

    def __init__(self, design: DesignMatrix, name: str) -> None:
        self.design, self.values = design, design.data.column(name)
        self.levels = None
        if design.data.kind(name) is Kind.CATEGORICAL:
            self.levels = common_levels(self.values, MAX_TARGET_LEVELS)
        else:
            self.values = robust_standardise(self.values).astype(ROW_TYPE)
            self.moments = np.zeros((len(design.sizes), design.n_functions))
            self.squares = np.zeros(len(design.sizes))
            for context, rows, basis in design.blocks(range(len(design.sizes))):
                values = self.values[rows].astype(np.float64)
                self.moments[context] += basis.functions @ values
                self.squares[context] += values @ values
        self.n_features = POWERS if self.levels is None else len(self.levels)
        self.changes = _changes(design, None if self.levels is None else len(self.levels))
        self.runs = [(change.weights, feature) for change in self.changes for feature in change.features]
        self.weight_of = np.array([weight for weights, _ in self.runs for weight in weights])
        self.feature_of = np.array([feature for weights, feature in self.runs for _ in weights])
        self.counts = np.array([len(change.weights) * len(change.features) for change in self.changes])
        self.shares = np.array([change.share for change in self.changes])

    def pvalues(self, propensity: Propensity) -> Floats:
        n_pairs, n_statistics = len(propensity.first), len(self.weight_of)
        if not n_statistics:  # no category is commoner than the rest
            return np.ones(n_pairs)
        sums = np.zeros((self.n_features, n_pairs, self.design.n_weights))
        covariance = np.zeros((n_pairs, n_statistics, n_statistics))
        seen, expected = np.zeros((2, n_pairs))
        partial_sums = []
        for block, features in self._residual_features(propensity):
            scores = features * block.residual
            sums[:, block.pairs] += product(scores, block.basis.weights.T)
            seen[block.pairs] += np.vecdot(block.residual, block.residual)
            expected[block.pairs] += np.vecdot(block.deviation, block.deviation)
            features *= block.deviation
            weighted = self._weighted(features, block)
            covariance[block.pairs] += weighted @ weighted.transpose(0, 2, 1)
            if has_dependent_rows(self.design.data):
                partial_sums.append(dependent.sum_up(self.design.data, block, self._weighted(scores, block)))
        covariance *= (seen / np.maximum(expected, 1e-300))[:, None, None]
        statistics = sums[self.feature_of, :, self.weight_of].T
        if not partial_sums:
            return self._chi_square_pvalues(statistics, covariance, propensity.residual_share)
        variances = np.einsum("pii->pi", covariance) + VARIANCE_FLOOR
        pvalues = dependent.pvalues(statistics, variances, partial_sums, propensity)
        return _sidak(pvalues, np.repeat(self.shares / self.counts, self.counts)[None])

    def _residual_features(self, propensity: Propensity) -> Iterator[tuple[Block, Floats]]:
        """Yield each block with the target's features less their regression, as features × pairs × rows."""
        with_features = self.design.repeatable(lambda: self._features(propensity))
        moments = np.zeros((self.n_features, len(propensity.first), self.design.n_functions))
        for block, features in with_features():
            moments[:, block.pairs] += product(features, block.basis.functions.T)
        coefficients = propensity.solve(moments)
        for block, features in with_features():
            features -= product(coefficients[:, block.pairs], block.basis.functions)
            yield block, features

    def _features(self, propensity: Propensity) -> Iterator[tuple[Block, Floats]]:
        """Yield each block with the indicators of the target's categories, or the powers of its residual."""
        if self.levels is not None:
            for block in propensity.blocks():
                indicators = self.levels[:, None, None] == self.values[block.rows]
                yield block, indicators * np.ones_like(block.residual)
            return
        first, second = propensity.first, propensity.second
        moments = self.moments[first] + self.moments[second]
        fits = propensity.solve(moments[None])[0]
        unexplained = self.squares[first] + self.squares[second] - np.vecdot(fits, moments)
        noise = (np.maximum(unexplained, 0) / propensity.n_rows + 1e-9).astype(ROW_TYPE)
        for block in propensity.blocks():
            powers: Floats = np.empty((POWERS, *block.residual.shape), ROW_TYPE)
            residual, damping = powers[0], powers[1]
            np.subtract(
                self.values[block.rows], product(fits[block.pairs], block.basis.functions), out=residual
            )
            np.square(residual, out=damping)
            damping *= 0.25
            damping += noise[block.pairs, None]
            residual /= np.sqrt(damping, out=damping)  # bounded by 2, against heavy tails
            for power in range(1, POWERS):
                np.multiply(powers[power - 1], residual, out=powers[power])
            yield block, powers

    def _weighted(self, features: Floats, block: Block) -> Floats:
        """Return each statistic's feature times its weight, as pairs × statistics × rows."""
        features = features.astype(np.float64)
        if self.design.n_weights == 1:
            return features.transpose(1, 0, 2)
        weights = block.basis.weights[:, None].astype(np.float64)
        products, start = np.empty((len(self.weight_of), *features.shape[1:])), 0
        for run, feature in self.runs:
            np.multiply(
                weights[run.start : run.stop], features[feature], out=products[start : start + len(run)]
            )
            start += len(run)
        return products.transpose(1, 0, 2)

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

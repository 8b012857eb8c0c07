"""The generalised covariance measure (Shah and Peters, 2020): have two residuals' products mean zero?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, log_ndtr, ndtri_exp

from coco.arrays import Bools, Floats, Ints
from coco.plus.constants import TOLERANCE
from coco.plus.models.residuals import Residual
from coco.plus.models.table import BlockTable, Reals

CONTEXTWISE_SHARE = 1 / 8  # of the level, for a dependence whose sign or presence varies with the context


@dataclass(frozen=True)
class ResidualStack:
    """The features of several residuals, as blocks × features × rows."""

    features: Reals
    squares: Reals
    norms: Floats  # each feature's sum of squares
    shares: Floats
    ends: Ints  # of each residual's features
    used_of_clusters: Floats

    @classmethod
    def of(cls, residuals: Sequence[Residual]) -> "ResidualStack":
        """Return the features of these residuals, one after another."""
        features = np.concatenate([residual.features for residual in residuals], axis=1)
        return cls(
            features,
            np.concatenate([residual.squares for residual in residuals], axis=1),
            np.einsum("bfr,bfr->f", features, features).astype(np.float64),
            np.concatenate([residual.shares for residual in residuals]),
            np.cumsum([len(residual.shares) for residual in residuals]),
            np.array([residual.used_of_clusters for residual in residuals]),
        )

    def first(self, count: int) -> "ResidualStack":
        """Return the first residuals, without copying them."""
        end = self.ends[count - 1]
        return ResidualStack(
            self.features[:, :end],
            self.squares[:, :end],
            self.norms[:end],
            self.shares[:end],
            self.ends[:count],
            self.used_of_clusters[:count],
        )


@dataclass(frozen=True)
class ProductTests:
    """The tests of one residual against several. Each array has a row for each of those."""

    log_pvalues: Floats
    correlations: Floats  # of the two features that depend on each other most clearly
    features: Ints  # which two: the one residual's and the other's
    varies: Bools  # whether it shows best context by context; the correlation is then a root mean square


def product_tests(
    table: BlockTable, own: Residual, others: ResidualStack, misfit: ArrayLike = 0.0
) -> ProductTests:
    """Test every feature of `own` against every feature of the others, with a weighted Bonferroni bound.

    A correlation of TOLERANCE + `misfit` counts as one more standard error. `misfit` broadcasts to
    others × 2: for all contexts together, and for the test context by context.
    """
    assert own.variances is not None
    counts = np.diff(others.ends, prepend=0)
    starts, owner = others.ends - counts, np.repeat(np.arange(len(counts)), counts)
    sums = table.by_context(own.features @ others.features.swapaxes(1, 2))
    both = np.concatenate([own.squares, own.variances], axis=1) @ others.squares.swapaxes(1, 2)
    observed, expected = np.split(table.by_context(both), 2, axis=1)

    variance = _poisson_variance(observed.sum(axis=0), expected.sum(axis=0))
    if table.cluster_labels is not None:
        used = np.maximum(own.used_of_clusters, others.used_of_clusters)[owner]
        variance = np.maximum(variance, _cluster_variance(table, own, others, used))
    scale = np.sqrt(np.outer(np.einsum("bfr,bfr->f", own.features, own.features), others.norms)) + 1e-12
    slack, local_slack = (TOLERANCE + np.broadcast_to(misfit, (len(counts), 2))).T[:, None, owner] * scale
    total = sums.sum(axis=0)
    z = total / np.sqrt(variance + slack**2)
    log_pvalues, correlations = log_ndtr(-np.abs(z)) + np.log(2), total / scale

    varies = np.zeros(z.shape, dtype=bool)
    if len(sums) > 1 and table.cluster_labels is None:
        contextwise, excess = _contextwise_tests(sums, np.maximum(observed, expected), local_slack)
        log_pvalues -= np.log1p(-CONTEXTWISE_SHARE)
        varies = contextwise - np.log(CONTEXTWISE_SHARE) < log_pvalues
        log_pvalues[varies] = contextwise[varies] - np.log(CONTEXTWISE_SHARE)
        correlations[varies] = np.sqrt(excess[varies] / table.rows)

    log_pvalues -= np.log(np.outer(own.shares, others.shares))
    columns = np.lexsort((log_pvalues.min(axis=0), owner))[starts]
    best = log_pvalues.argmin(axis=0)[columns], columns
    features = np.column_stack([best[0], columns - starts])
    return ProductTests(np.minimum(log_pvalues[best], 0), correlations[best], features, varies[best])


def _contextwise_tests(sums: Floats, variances: Floats, slack: Floats) -> tuple[Floats, Floats]:
    """Return the log p-value of the sum over contexts of the squared z-scores, and its excess over chance."""
    freedom = np.maximum((variances > 1e-9).sum(axis=0), 1)
    variances = variances + (slack * variances / (variances.sum(axis=0) + 1e-12)) ** 2 + 1e-12
    chi = np.sum(sums**2 / variances, axis=0)
    pvalues, large = np.ones(chi.shape), chi > freedom + np.sqrt(2 * freedom)  # the others cannot matter
    pvalues[large] = chdtrc(freedom[large], chi[large])
    return np.log(pvalues + 1e-300), np.maximum(chi - freedom, 0)


def z_scores(log_pvalues: Floats) -> Floats:
    """Return the size of the normal deviate that has each two-sided p-value."""
    return -ndtri_exp(log_pvalues - np.log(2))


def _poisson_variance(observed: Floats, expected: Floats) -> Floats:
    """Return a variance between the two estimates that makes the squared z-score a likelihood ratio.

    For two rare events, `observed` counts their coincidences and `expected` is its mean. The sandwich
    estimate alone would call it a sure sign of dependence if they never coincided, so it never lowers this.
    """
    expected = expected + 1e-12
    ratio = np.maximum(observed / expected, 1.001)
    return expected * (ratio - 1) ** 2 / (2 * (ratio * np.log(ratio) - ratio + 1))


def _cluster_variance(table: BlockTable, own: Residual, others: ResidualStack, used: Floats) -> Floats:
    """Return the sums of the squared totals of the clusters. With few clusters, z cannot then be large.

    The regressions take the share `used` of the clusters' means, so that part of the totals is enlarged.
    """
    totals = (table.cluster_sums(others.features * each[:, None]) for each in own.features.swapaxes(0, 1))
    squares = np.array([np.sum(each.astype(np.float64) ** 2, axis=0) for each in totals])
    sizes = np.maximum(table.cluster_sums(table.mask[:, None].astype(np.float64)), 1)
    first, second = (table.cluster_sums(each.features) ** 2 / sizes for each in (own, others))
    return squares + first.T @ second * used / np.maximum(1 - used, 0.01)

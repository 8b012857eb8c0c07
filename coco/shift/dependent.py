"""The fast shift test's p-values where rows come in clusters or form a series.

Each statistic is a sum over rows. Its variance is estimated from sums that stay nearly independent when
the rows do not: those of each cluster, or those weighted by slow cosines of time. docs/dependent-rows.md
gives the method in full.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr, stdtr

from coco.arrays import Floats, Ints
from coco.data import MultiContextData
from coco.shift.design import Block
from coco.shift.propensity import Propensity

MAX_FREQUENCIES = 20  # of each context; more would lean on the spectrum's shape far from zero
MEMORIES = np.geomspace(0.003, 3, 16)  # correlation times, as shares of the series' length
TINY = 1e-9


@dataclass(frozen=True)
class _Sums:
    """Weighted sums over one context's rows. The last axis runs over clusters, or over frequencies."""

    scores: Floats  # pairs × statistics × sums
    basis: Floats  # functions × sums


@dataclass(frozen=True)
class _ClusterSums(_Sums):
    """The sums over each cluster."""

    clusters: Ints
    sizes: Ints
    residuals: Floats  # pairs × clusters: of the context's residual
    squares: Floats  # and of its square


@dataclass(frozen=True)
class _CosineSums(_Sums):
    """The sums weighted by each cosine of time."""

    n_times: int


@dataclass(frozen=True)
class ContextSums:
    """The sums that stand in for one context's rows."""

    context: int
    position: dict[int, int]  # of each pair that the context belongs to, along the first axis of the sums
    by_cluster: _ClusterSums | None
    by_cosine: _CosineSums | None


def sum_up(data: MultiContextData, block: Block, residuals: Floats, scores: Floats) -> Iterator[ContextSums]:
    """Yield the sums that `pvalues` needs for each context of a block, which must hold all its rows.

    The context's residuals are pairs × rows, and the scores are pairs × statistics × rows.
    """
    for context, pairs, part in zip(block.contexts.tolist(), block.pairs.tolist(), block.parts, strict=True):
        rows, functions, own = data.slices[context], block.functions[:, part], scores[:, :, part]
        by_cluster = by_cosine = None
        if data.clusters is not None:
            by_cluster = _cluster_sums(data.clusters[rows], functions, residuals[:, part], own)
        if data.times is not None:
            by_cosine = _cosine_sums(data.times[rows], functions, own)
        yield ContextSums(context, {pair: k for k, pair in enumerate(pairs)}, by_cluster, by_cosine)


def pvalues(
    statistics: Floats, variances: Floats, contexts: Sequence[ContextSums], propensity: Propensity
) -> Floats:
    """Return two-sided p-values for the statistics, as pairs × statistics.

    `variances` are those for independent rows, and no smaller ones are used. With both clusters and times,
    the larger of the two p-values counts.
    """
    sums_of = {sums.context: sums for sums in contexts}
    found = np.zeros_like(statistics)
    for pair, (first, second) in enumerate(zip(propensity.first, propensity.second, strict=True)):
        a, b = sums_of[first], sums_of[second]
        i, j = a.position[pair], b.position[pair]
        shared = statistics[pair], variances[pair], propensity.whiten[pair]
        if a.by_cluster and b.by_cluster:
            found[pair] = _cluster_pvalues([(a.by_cluster, i), (b.by_cluster, j)], *shared)
        if a.by_cosine and b.by_cosine:
            found[pair] = np.maximum(
                found[pair], _series_pvalues([(a.by_cosine, i), (b.by_cosine, j)], *shared)
            )
    return found


def _cluster_sums(labels: Ints, functions: Floats, residuals: Floats, scores: Floats) -> _ClusterSums:
    clusters, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    members = csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))
    return _ClusterSums(
        (scores.reshape(-1, len(codes)) @ members).reshape(*scores.shape[:2], -1),
        functions @ members,
        clusters,
        sizes,
        residuals @ members,
        residuals**2 @ members,
    )


def _cluster_pvalues(
    sides: Sequence[tuple[_ClusterSums, int]], statistics: Floats, variances: Floats, whiten: Floats
) -> Floats:
    """Return cluster-robust t-tests, with the small-sample corrections of Bell and McCaffrey (2002).

    Their corrections are approximated by each cluster's leverage. A cluster may lie in both contexts.
    """
    clusters, codes = np.unique(np.concatenate([sums.clusters for sums, _ in sides]), return_inverse=True)
    parts = [
        np.vstack([sums.sizes, sums.residuals[pair], sums.squares[pair], sums.scores[pair], sums.basis])
        for sums, pair in sides
    ]
    parts[1][3 + len(statistics) :] *= -1  # what counts is the leverage of the contrast between the contexts
    merged, count = np.zeros((len(parts[0]), len(clusters))), parts[0].shape[1]
    merged[:, codes[:count]] = parts[0]
    merged[:, codes[count:]] += parts[1]
    (sizes, residuals, squares), scores, basis = np.split(merged, [3, 3 + len(statistics)])

    influence = residuals**2 + squares + TINY  # how much a cluster is expected to add to the variance
    influence /= influence.sum()
    # The regression and the centring each take a part of a cluster's variation.
    left = np.maximum(1 - ((whiten @ basis) ** 2).sum(axis=0) / sizes - influence, TINY)
    robust = (scores - statistics[:, None] * influence) ** 2 @ (1 / left)
    freedom = (influence @ left) ** 2 / (influence**2 @ left)
    return 2 * stdtr(freedom, -np.abs(statistics) / np.sqrt(np.maximum(robust, variances)))


def _cosine_sums(times: Floats, functions: Floats, scores: Floats) -> _CosineSums:
    _, codes, counts = np.unique(times, return_inverse=True, return_counts=True)
    frequencies = np.arange(1, min(len(counts), MAX_FREQUENCIES + 1))
    # The orthonormal cosine transform of the sums at each time.
    angles = np.pi * (np.arange(len(counts)) + 0.5) / len(counts)
    cosines = np.sqrt(2 / len(counts)) * np.cos(angles[:, None] * frequencies)[codes]
    return _CosineSums(scores @ cosines, functions @ (cosines / np.sqrt(counts[codes, None])), len(counts))


def _series_pvalues(
    sides: Sequence[tuple[_CosineSums, int]], statistics: Floats, variances: Floats, whiten: Floats
) -> Floats:
    """Return t-tests with the long-run variance from low-frequency cosines (Müller and Watson, 2017).

    The variance at frequency zero is extrapolated along an AR(1) spectrum. The p-values are averaged over
    its correlation time, weighted by likelihood, so that a near random walk gives no evidence.
    """
    memories = MEMORIES * max(sums.n_times for sums, _ in sides)
    log_likelihood = np.zeros((len(statistics), len(memories)))
    variance, noise = np.zeros_like(log_likelihood), np.zeros_like(log_likelihood)
    for sums, pair in sides:
        count = sums.basis.shape[1]
        if not count:  # a context with a single time shows nothing of how it varies
            return np.ones_like(statistics)
        left = np.maximum(1 - ((whiten @ sums.basis) ** 2).sum(axis=0), TINY)
        frequencies = 2 * np.sin(np.pi / 2 * np.arange(1, count + 1) / sums.n_times)
        decay = 1 + (frequencies[:, None] * memories) ** 2
        own = sums.n_times * (sums.scores[pair] ** 2 / left) @ decay / count + TINY
        log_likelihood += (np.log(decay).sum(axis=0) - count * np.log(own)) / 2
        variance += own
        noise += own**2 / left.sum()
    weights = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
    freedom = variance**2 / noise  # by Welch and Satterthwaite
    squared_t = statistics[:, None] ** 2 / np.maximum(variance, variances[:, None])
    # Wallace's (1959) normal approximation to Student's t is close, and many times faster.
    z = (8 * freedom + 1) / (8 * freedom + 3) * np.sqrt(freedom * np.log1p(squared_t / freedom))
    return 2 * np.vecdot(weights, ndtr(-z)) / weights.sum(axis=1)

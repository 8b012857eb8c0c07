"""The fast test of whether P(target | parents) differs between two contexts.

Within a pair of contexts, both the context indicator and features of the target's residual are regressed
on a basis of the parents. If the mechanism is the same, the products of the two residuals have mean zero,
up to the product of the two regressions' errors. That keeps the level when the parents themselves shift.
docs/coco.md gives the method in full.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri
from scipy.special import chdtrc

from coco.arrays import Bools, Floats, Ints
from coco.data import Kind, MultiContextData
from coco.stats.basis import parent_basis
from coco.stats.transforms import indicators, robust_standardise

MAX_TARGET_LEVELS = 16
POWERS = 4  # of the residual: its mean, spread, skew and tails
BATCH_VALUES = 2_000_000  # held at once
BASIS_RIDGE = 1e-7  # for each row; only there to absorb collinear terms
VARIANCE_FLOOR = 0.05  # a fraction of one row's variance: features that hardly vary give no evidence

# Once glibc has freed a block this large it keeps smaller ones for reuse, instead of paging each in afresh.
np.empty(BATCH_VALUES)


@dataclass(frozen=True)
class _Aspect:
    """One way for a mechanism to differ: these weights of the parents times these features of the target."""

    weights: range
    features: range
    share: float  # of the level


@np.errstate()  # restores the buffer size
def shift_pvalues(
    data: MultiContextData, target: str, parents: Sequence[str], first: Ints, second: Ints
) -> Floats:
    """A p-value for each pair of contexts (first[k], second[k]), given by position."""
    np.setbufsize(256)  # with a larger one, NumPy copies broadcast operands, which doubles their time
    test = _Regressions(data, target, parents)
    held = 2 * test.sizes.mean() * test.width + len(test.basis) ** 2 + len(test.weight_of) ** 2
    # Square tiles of the matrix of pairs share their contexts, which makes few and large products.
    tile = max(3, int((BATCH_VALUES / held) ** 0.5))
    tiles = first // tile * len(data.sizes) + second // tile
    order = np.argsort(tiles, kind="stable")
    pvalues = np.ones(len(first))
    for batch in np.split(order, np.flatnonzero(np.diff(tiles[order])) + 1) if len(first) else ():
        pvalues[batch] = test.pvalues(first[batch], second[batch])
    return pvalues


class _Regressions:
    """What all pairs of contexts share. A pair's Gram matrix is the sum of its two contexts'."""

    def __init__(self, data: MultiContextData, target: str, parents: Sequence[str]) -> None:
        self.slices, self.sizes = data.slices, np.array(data.sizes)
        basis = parent_basis(data, parents, rows=2 * sorted(data.sizes)[(len(data.sizes) - 1) // 2])
        self.basis, self.weights = basis.functions, basis.weights
        self.grams = [self.basis[:, rows] @ self.basis[:, rows].T for rows in self.slices]
        constant, slopes = range(1), range(1, 1 + basis.slopes)
        curves = range(slopes.stop, len(self.weights))
        if data.kind(target) is Kind.CATEGORICAL:
            self.levels: Floats | None = indicators(data.column(target), MAX_TARGET_LEVELS)
            self.target, self.width = np.zeros(len(data.values)), 1 + len(self.levels)
            every = range(len(self.levels))
            aspects = [_Aspect(constant, every, 2), _Aspect(slopes, every, 1), _Aspect(curves, every, 1)]
        else:
            self.levels, self.target, self.width = None, robust_standardise(data.column(target)), 1 + POWERS
            mean, spread, shape = range(1), range(1, 2), range(2, POWERS)
            aspects = [
                _Aspect(constant, mean, 0.33),
                _Aspect(slopes, mean, 0.25),
                _Aspect(curves, mean, 0.22),
                _Aspect(constant, spread, 0.11),
                _Aspect(constant, shape, 0.06),
                _Aspect(slopes, spread, 0.03),
            ]
        self.aspects = [aspect for aspect in aspects if aspect.weights and aspect.features]
        self.runs = [(aspect.weights, feature) for aspect in self.aspects for feature in aspect.features]
        self.weight_of = np.array([weight for weights, _ in self.runs for weight in weights])
        self.feature_of = np.array([feature for weights, feature in self.runs for _ in weights])

        self.totals = np.array([gram[0] for gram in self.grams])
        self.moments = np.array([self.basis[:, rows] @ self.target[rows] for rows in self.slices])
        self.squares = np.array([self.target[rows] @ self.target[rows] for rows in self.slices])

    def pvalues(self, first: Ints, second: Ints) -> Floats:
        rows, functions = self.sizes[first] + self.sizes[second], len(self.basis)
        grams = np.empty((len(first), functions, functions))
        for a, b, gram in zip(first.tolist(), second.tolist(), grams, strict=True):
            np.add(self.grams[a], self.grams[b], out=gram)
        whiten, freedom = _whitening(grams, BASIS_RIDGE * rows)
        fits, noise = self._first_fits(whiten, first, second)

        sides, moments = [], np.zeros((self.width, len(first), functions))
        for context in np.union1d(first, second).tolist():
            pairs, own = ((first == context) | (second == context)).nonzero()[0], self.slices[context]
            terms = np.empty((self.width, len(pairs), self.sizes[context]))
            self._fill(terms, own, first[pairs] == context, fits[:, pairs], noise[pairs])
            moments[:, pairs] += _times(terms, self.basis[:, own].T)
            sides.append((pairs, own, terms))
        coefficients = (moments.transpose(1, 0, 2) @ whiten.transpose(0, 2, 1) @ whiten).transpose(1, 0, 2)

        count = len(self.weight_of)
        sums, covariance = np.zeros((len(first), count)), np.zeros((len(first), count, count))
        seen, expected = np.zeros((2, len(first)))
        for pairs, own, terms in sides:
            terms -= _times(coefficients[:, pairs], self.basis[:, own])
            surprise, features, weights = terms[0], terms[1:], self.weights[:, own]
            sums[pairs] += _times(features * surprise, weights.T)[self.feature_of, :, self.weight_of].T
            # Under the null a row's surprise has the variance e(1 − e), whichever context it fell in. Its
            # square would be too small where one context has the parents' values to itself.
            size = np.abs(surprise)
            variance = np.abs(size - size * size)
            seen[pairs] += np.vecdot(surprise, surprise)
            expected[pairs] += variance.sum(axis=1)
            features *= np.sqrt(variance, out=variance)
            products = self._products(features, weights)
            covariance[pairs] += products @ products.transpose(0, 2, 1)
        covariance *= (seen / np.maximum(expected, 1e-300))[:, None, None]
        return self._combine(sums, covariance, 1 - freedom.sum(axis=1) / rows)

    def _first_fits(self, whiten: Floats, first: Ints, second: Ints) -> tuple[Floats, Floats]:
        """Coefficients of the log-odds of `second` and of the target, and the noise's variance."""
        size, rows = self.sizes[first], self.sizes[first] + self.sizes[second]
        moments = np.stack([self.totals[first], self.moments[first] + self.moments[second]], axis=1)
        whitened = moments @ whiten.transpose(0, 2, 1)
        fits, explained = (whitened @ whiten).transpose(1, 0, 2), (whitened**2).sum(axis=2).T
        # Least squares on an indicator is Fisher's discriminant, which renoise into log-odds.
        unexplained = np.maximum(size - explained[0], 1e-3) / rows
        midpoint = (explained[0] / size + (size - explained[0]) / (rows - size)) / 2
        fits[0] /= -unexplained[:, None]
        fits[0, :, 0] += midpoint / unexplained - np.log(size / (rows - size))
        noise = np.maximum(self.squares[first] + self.squares[second] - explained[1], 0) / rows
        return fits, noise[:, None] + 1e-9

    def _fill(self, terms: Floats, own: slice, is_first: Bools, fits: Floats, noise: Floats) -> None:
        """Terms × pairs × rows: the surprise at the context, then the target's features. All in place."""
        surprise, residual = terms[0], terms[1]
        _times(fits, self.basis[:, own], out=terms[:2])
        np.exp(np.minimum(surprise, 50, out=surprise), out=surprise)
        surprise += 1
        np.subtract(is_first[:, None] * 1.0, np.reciprocal(surprise, out=surprise), out=surprise)
        if self.levels is not None:
            terms[1:] = self.levels[:, None, own]
            return
        np.subtract(self.target[own], residual, out=residual)
        damping = np.square(residual, out=terms[2])
        damping *= 0.25
        damping += noise
        residual /= np.sqrt(damping, out=damping)  # bounded by 2, against heavy tails
        for power in range(2, self.width):
            np.multiply(terms[power - 1], residual, out=terms[power])

    def _products(self, features: Floats, weights: Floats) -> Floats:
        """Pairs × statistics × rows."""
        products, start = np.empty((len(self.weight_of), *features.shape[1:])), 0
        for run, feature in self.runs:
            block = products[start : (start := start + len(run))]
            np.multiply(weights[run.start : run.stop, None], features[feature], out=block)
        return products.transpose(1, 0, 2)

    def _combine(self, sums: Floats, covariance: Floats, unfitted: Floats) -> Floats:
        """Whitening makes the aspects independent χ² tests; Šidák's rule shares the level among them."""
        whiten, freedom = _whitening(covariance, np.full(len(sums), VARIANCE_FLOOR))
        starts = np.cumsum([0] + [len(aspect.weights) * len(aspect.features) for aspect in self.aspects[:-1]])
        statistics = np.add.reduceat((whiten @ sums[:, :, None])[:, :, 0] ** 2, starts, axis=1)
        # Fitting shrinks the residuals and so the variances. Weighted sums shrink alike; plain ones do not.
        statistics[:, [aspect.weights.start == 0 for aspect in self.aspects]] *= unfitted[:, None]
        freedom = np.add.reduceat(freedom, starts, axis=1)
        pvalues = np.minimum(chdtrc(np.maximum(freedom, 1), statistics), 1 - 1e-16)
        shares = np.array([aspect.share for aspect in self.aspects]) * np.clip(freedom, 1e-9, 1)
        return -np.expm1((np.log1p(-pvalues) * shares.sum(axis=1, keepdims=True) / shares).max(axis=1))


def _times(stacked: Floats, matrix: Floats, out: Floats | None = None) -> Floats:
    """stacked @ matrix, as one product rather than one for each layer."""
    out = np.empty((*stacked.shape[:2], matrix.shape[1])) if out is None else out
    multiply = np.dot if len(matrix) == 1 else np.matmul  # matmul has no fast path for outer products
    multiply(stacked.reshape(-1, len(matrix)), matrix, out=out.reshape(-1, out.shape[2]))
    return out


def _whitening(matrices: Floats, ridges: Floats) -> tuple[Floats, Floats]:
    """Inverse Cholesky factors with a ridge, and the degrees of freedom that each row adds. In place."""
    np.einsum("pii->pi", matrices)[:] += ridges[:, None]
    for matrix in matrices.transpose(0, 2, 1):  # several times faster than NumPy's batched general inverse
        factor, failed = dpotrf(matrix, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("A Gram matrix is not positive definite.")
        matrix[:] = dtrtri(factor, overwrite_c=True)[0]
    return matrices, 1 - ridges[:, None] * np.einsum("pij,pij->pi", matrices, matrices)

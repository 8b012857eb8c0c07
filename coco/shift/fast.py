"""The fast test of whether P(target | parents) differs between two contexts.

Within a pair of contexts, both the context indicator and features of the target's residual are regressed
on a basis of the parents. If the mechanism is the same, the products of the two residuals have mean zero,
up to the product of the two regressions' errors. That keeps the level when the parents themselves shift.
docs/coco.md gives the method in full.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from coco.arrays import Floats, Ints
from coco.data import Kind, MultiContextData
from coco.shift.basis import indicators, parent_basis, tamed

MAX_TARGET_LEVELS = 16
BATCH_VALUES = 2_000_000  # features held at once
BASIS_RIDGE = 1e-7  # for each row; only there to absorb collinear terms
VARIANCE_FLOOR = 0.05  # a fraction of one row's variance: features that hardly vary give no evidence


@dataclass(frozen=True)
class _Aspect:
    """One way for a mechanism to differ: these weights of the parents times these features of the target."""

    weights: slice
    features: slice
    share: float  # of the level

    @property
    def size(self) -> int:
        return (self.weights.stop - self.weights.start) * (self.features.stop - self.features.start)


def shift_pvalues(
    data: MultiContextData, target: str, parents: Sequence[str], first: Ints, second: Ints
) -> Floats:
    """A p-value for each pair of contexts (first[k], second[k]), given by position."""
    test = _Regressions(data, target, parents)
    sizes = np.array(data.sizes)
    held = (sizes[first] + sizes[second]) * test.width + len(test.basis) ** 2
    # Square tiles of the matrix of pairs share their contexts, which makes few and large products.
    tile = max(1, int((BATCH_VALUES / held.mean()) ** 0.5)) if len(held) else 1
    tiles = first // tile * len(sizes) + second // tile
    pvalues = np.ones(len(first))
    for batch in (np.flatnonzero(tiles == number) for number in np.unique(tiles)):
        pvalues[batch] = test.pvalues(first[batch], second[batch])
    return pvalues


class _Regressions:
    """What all pairs of contexts share. A pair's Gram matrix is the sum of its two contexts'."""

    def __init__(self, data: MultiContextData, target: str, parents: Sequence[str]) -> None:
        self.slices, self.sizes = data.slices, np.array(data.sizes)
        basis = parent_basis(data, parents, rows=2 * float(np.median(self.sizes)))
        self.basis = basis.functions
        self.weights = np.concatenate([self.basis[:1], basis.slopes, basis.curves])
        constant, slopes = slice(0, 1), slice(1, 1 + len(basis.slopes))
        curves = slice(slopes.stop, len(self.weights))
        self.target = tamed(data.column(target))
        self.levels = None
        if data.kind(target) is Kind.CATEGORICAL:
            self.levels = indicators(data.column(target), MAX_TARGET_LEVELS)
            every = slice(0, len(self.levels))
            aspects = [_Aspect(constant, every, 2), _Aspect(slopes, every, 1), _Aspect(curves, every, 1)]
        else:
            mean, spread, shape = slice(0, 1), slice(1, 2), slice(2, 4)
            aspects = [
                _Aspect(constant, mean, 0.33),
                _Aspect(slopes, mean, 0.25),
                _Aspect(curves, mean, 0.2),
                _Aspect(constant, spread, 0.12),
                _Aspect(constant, shape, 0.07),
                _Aspect(slopes, spread, 0.03),
            ]
        self.aspects = [aspect for aspect in aspects if aspect.size]
        self.width = len(self.weights) + (4 if self.levels is None else len(self.levels))
        self.grams = np.stack([self.basis[:, rows] @ self.basis[:, rows].T for rows in self.slices])
        self.moments = np.stack([self.basis[:, rows] @ self.target[rows] for rows in self.slices])
        self.squares = np.array([self.target[rows] @ self.target[rows] for rows in self.slices])

    def pvalues(self, first: Ints, second: Ints) -> Floats:
        rows = self.sizes[first] + self.sizes[second]
        ridge = BASIS_RIDGE * rows
        identity = np.eye(len(self.basis))
        inverse = np.linalg.inv(self.grams[first] + self.grams[second] + ridge[:, None, None] * identity)
        fitted = len(identity) - ridge * np.einsum("pii->p", inverse)
        sides = [(c, np.flatnonzero((first == c) | (second == c))) for c in np.union1d(first, second)]
        logits, means, scales = self._first_fits(inverse, first, second)

        terms, moments = [], np.zeros((len(first), self.width, len(identity)))
        for context, pairs in sides:
            own = self._terms(context, first[pairs] == context, logits[pairs], means[pairs], scales[pairs])
            product = own.reshape(-1, own.shape[2]) @ self.basis[:, self.slices[context]].T
            moments[pairs] += product.reshape(len(pairs), self.width, -1)
            terms.append(own)
        coefficients = moments @ inverse

        count = sum(aspect.size for aspect in self.aspects)
        sums, covariance = np.zeros((len(first), count)), np.zeros((len(first), count, count))
        for (context, pairs), own in zip(sides, terms, strict=True):
            fit = coefficients[pairs].reshape(-1, len(identity)) @ self.basis[:, self.slices[context]]
            own -= fit.reshape(own.shape)
            products = self._products(own)
            sums[pairs] += products @ np.ones(products.shape[2])
            covariance[pairs] += products @ products.transpose(0, 2, 1)
        # Fitted residuals are smaller than the true ones.
        covariance *= (rows / np.maximum(rows - fitted, 1e-3))[:, None, None]
        return self._combine(sums, covariance)

    def _first_fits(self, inverse: Floats, first: Ints, second: Ints) -> tuple[Floats, Floats, Floats]:
        """For each pair: coefficients of the log-odds of `first` and of the target, and the noise's scale."""
        size, rows = self.sizes[first], self.sizes[first] + self.sizes[second]
        moments = np.stack([self.grams[first, 0], self.moments[first] + self.moments[second]], axis=1)
        coefficients = moments @ inverse
        explained = (coefficients * moments).sum(axis=2).T
        # Least squares on an indicator is Fisher's discriminant, which rescales into log-odds.
        unexplained = np.maximum(size - explained[0], 1e-3) / rows
        midpoint = (explained[0] / size + (size - explained[0]) / (rows - size)) / 2
        logits = coefficients[:, 0] / unexplained[:, None]
        logits[:, 0] += np.log(size / (rows - size)) - midpoint / unexplained
        noise = np.maximum(self.squares[first] + self.squares[second] - explained[1], 0) / rows
        return logits, coefficients[:, 1], np.sqrt(noise + 1e-9)

    def _terms(self, context: int, is_first: Floats, logits: Floats, means: Floats, scales: Floats) -> Floats:
        """Pairs × terms × the context's rows: the weighted surprise at the context, then the target's features."""
        rows, split = self.slices[context], len(self.weights)
        basis = self.basis[:, rows]
        terms = np.empty((len(logits), self.width, basis.shape[1]))
        surprise = is_first[:, None] - 1 / (1 + np.exp(np.minimum(-logits @ basis, 50)))
        np.multiply(surprise[:, None], self.weights[:, rows], out=terms[:, :split])
        if self.levels is not None:
            terms[:, split:] = self.levels[:, rows]
            return terms
        residual = (self.target[rows] - means @ basis) / scales[:, None]
        bounded = np.divide(residual, np.sqrt(1 + residual * residual / 4), out=terms[:, split])
        for power in (1, 2, 3):
            np.multiply(terms[:, split + power - 1], bounded, out=terms[:, split + power])
        return terms

    def _products(self, residuals: Floats) -> Floats:
        weights, features = residuals[:, : len(self.weights)], residuals[:, len(self.weights) :]
        products = np.empty((len(residuals), sum(aspect.size for aspect in self.aspects), residuals.shape[2]))
        start = 0
        for aspect in self.aspects:
            width = aspect.weights.stop - aspect.weights.start
            for feature in range(aspect.features.start, aspect.features.stop):
                place = products[:, start : start + width]
                np.multiply(weights[:, aspect.weights], features[:, feature, None], out=place)
                start += width
        return products

    def _combine(self, sums: Floats, covariance: Floats) -> Floats:
        """Whitening makes the aspects independent χ² tests; Šidák's rule shares the level among them."""
        whiten = np.linalg.inv(np.linalg.cholesky(covariance + VARIANCE_FLOOR * np.eye(sums.shape[1])))
        starts = np.cumsum([0] + [aspect.size for aspect in self.aspects[:-1]])
        statistics = np.add.reduceat((whiten @ sums[:, :, None])[:, :, 0] ** 2, starts, axis=1)
        freedom = np.add.reduceat(1 - VARIANCE_FLOOR * (whiten**2).sum(axis=2), starts, axis=1)
        pvalues = np.minimum(chdtrc(np.maximum(freedom, 1), statistics), 1 - 1e-16)
        shares = np.array([aspect.share for aspect in self.aspects]) * np.clip(freedom, 1e-9, 1)
        return -np.expm1((np.log1p(-pvalues) * shares.sum(axis=1, keepdims=True) / shares).max(axis=1))

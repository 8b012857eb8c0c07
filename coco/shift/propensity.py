"""The half of the fast shift test that does not involve the target: regressing the context on the parents."""

from functools import partial
from typing import NamedTuple

import numpy as np

from coco.arrays import Floats, Ints
from coco.shift.design import Block, DesignMatrix, blocks, whitening

BASIS_RIDGE = 1e-7  # for each row; only there to absorb collinear terms


class ContextResiduals(NamedTuple):
    """The residuals of the context on one block."""

    values: Floats  # pairs × 1 × rows: the indicator of the pair's first context, less its fitted probability
    deviations: Floats  # their standard deviations under the null
    squares: Floats  # contexts × pairs × 2: the sums of squares of those two


class Propensity:
    """For each pair of contexts (first[k], second[k]), the regression of the context on the parents.

    `blocks()` gives the rows of those contexts, and `residuals(block)` the residuals on one block.
    """

    def __init__(self, design: DesignMatrix, first: Ints, second: Ints) -> None:
        self.design, self.first, self.second = design, first, second
        self.n_rows = design.sizes[first] + design.sizes[second]
        grams = design.grams[first]
        grams += design.grams[second]
        self.whiten, freedom = whitening(grams, BASIS_RIDGE * self.n_rows)
        self.residual_share = 1 - freedom.sum(axis=1) / self.n_rows  # of the degrees of freedom

        self.blocks = partial(blocks, design, first, second)
        if design.keeps_rows:
            self.blocks = partial(iter, list(self.blocks()))
        logistic = design.cached(partial(_logistic_residuals, self._log_odds()))
        moments = np.zeros((2, len(first), 1, design.basis.n_functions))
        for block in self.blocks():
            block.add(moments, block.moments(logistic(block), block.functions))
        linear = self.solve(moments.sum(axis=0))
        self.residuals = design.cached(lambda block: _orthogonal(logistic(block), linear, block))

    def solve(self, moments: Floats) -> Floats:
        """Return least-squares coefficients from moments. Both are pairs × responses × functions."""
        return moments @ self.whiten.mT @ self.whiten

    def _log_odds(self) -> Floats:
        """Return coefficients for the log-odds of the second context, as pairs × 1 × functions.

        Least squares on an indicator is Fisher's discriminant, which rescales into log-odds.
        """
        size, rows = self.design.sizes[self.first, None], self.n_rows[:, None]
        totals = self.design.grams[self.first, :1]
        fits = self.solve(totals)
        explained = np.vecdot(fits, totals)
        unexplained = np.maximum(size - explained, 1e-3) / rows
        midpoint = (explained / size + (size - explained) / (rows - size)) / 2
        fits /= -unexplained[..., None]
        fits[..., 0] += midpoint / unexplained - np.log(size / (rows - size))
        return fits


def _logistic_residuals(log_odds: Floats, block: Block) -> Floats:
    """Return the indicator of each pair's first context, less its probability under these log-odds."""
    odds = block.fitted(log_odds)
    np.exp(np.minimum(odds, 50, out=odds), out=odds)
    odds += 1
    residuals = block.spread(1 - block.sides[..., None])
    residuals -= np.reciprocal(odds, out=odds)
    return residuals


def _orthogonal(residuals: Floats, coefficients: Floats, block: Block) -> ContextResiduals:
    """Subtract the linear fit from the residuals, in place, which leaves them orthogonal to the basis.

    Their variance is taken as e(1 − e), for the fitted probability e, whichever context a row fell in.
    Their squares would be too small where one context has the parents' values to itself.
    """
    residuals -= block.fitted(coefficients)
    variances = np.abs(residuals)
    variances *= 1 - variances
    np.abs(variances, out=variances)
    squares = block.moments(np.hstack([residuals**2, variances]), block.functions[:1])[..., 0]
    return ContextResiduals(residuals, np.sqrt(variances, out=variances), squares)

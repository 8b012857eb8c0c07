"""The half of the fast shift test that does not involve the target: regressing the context on the parents.

Arrays have one row for each pair of contexts, so that one matrix product serves many pairs.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from coco.arrays import Floats, Ints
from coco.data import MultiContextData
from coco.dependent_rows import has_dependent_rows
from coco.shift.linalg import product, whitening
from coco.stats.basis import Basis, lazy_parent_basis

BASIS_RIDGE = 1e-7  # for each row; only there to absorb collinear terms
MAX_BASIS_ROWS = 500_000  # the basis of a longer table is evaluated anew whenever it is needed
MAX_KEPT_ROWS = 8_192  # of one context; results for more rows are computed anew, block by block
BLOCK_ROWS = 4_096
ROW_TYPE = np.float32  # enough for one row's values, and faster; what is inverted has double precision

Item = TypeVar("Item")


class DesignMatrix:
    """A basis of the parents, with each context's Gram matrix. A pair's is the sum of two."""

    def __init__(self, data: MultiContextData, parents: Sequence[str]) -> None:
        self.data, self.sizes = data, np.array(data.sizes)
        self.keeps_rows = max(data.sizes) <= MAX_KEPT_ROWS or has_dependent_rows(data)
        median_size = sorted(data.sizes)[(len(data.sizes) - 1) // 2]
        self._evaluate = lazy_parent_basis(data, parents, 2 * median_size, ROW_TYPE)
        self._whole = self._evaluate(slice(None)) if len(data.values) <= MAX_BASIS_ROWS else None
        sample = self._whole or self._evaluate(slice(1))
        self.n_functions, self.n_weights = len(sample.functions), len(sample.weights)
        self.n_slopes = sample.slopes
        self.grams = np.zeros((len(data.sizes), self.n_functions, self.n_functions))
        for context, _, basis in self.blocks(range(len(data.sizes))):
            functions = basis.functions.astype(np.float64)
            self.grams[context] += functions @ functions.T

    def blocks(self, contexts: Iterable[int]) -> Iterator[tuple[int, slice, Basis]]:
        """Yield each context with its rows and the basis on them; a long one comes in several blocks."""
        for context in contexts:
            start, stop = self.data.slices[context].start, self.data.slices[context].stop
            step = stop - start if self.keeps_rows else BLOCK_ROWS
            for first in range(start, stop, step):
                rows = slice(first, min(first + step, stop))
                yield context, rows, self._basis(rows)

    def repeatable(self, make: Callable[[], Iterable[Item]]) -> Callable[[], Iterable[Item]]:
        """Return a function that gives the items of `make`, from memory unless the contexts are long."""
        if not self.keeps_rows:
            return make
        items = list(make())
        return lambda: items

    def _basis(self, rows: slice) -> Basis:
        if self._whole is None:
            return self._evaluate(rows)
        return Basis(self._whole.functions[:, rows], self._whole.weights[:, rows], self.n_slopes)


@dataclass
class Block:
    """Rows of one context, as they enter each pair that it belongs to."""

    context: int
    rows: slice
    basis: Basis
    pairs: Ints  # positions among the pairs of a `Propensity`
    residual: Floats  # pairs × rows: the indicator of the pair's first context, less its fitted chance
    deviation: Floats = field(init=False)  # the residual's standard deviation under the null


class Propensity:
    """For each pair of contexts (first[k], second[k]), the regression of the context on the parents."""

    def __init__(self, design: DesignMatrix, first: Ints, second: Ints) -> None:
        self.design, self.first, self.second = design, first, second
        self.n_rows = design.sizes[first] + design.sizes[second]
        grams = design.grams[first]
        for gram, context in zip(grams, second.tolist(), strict=True):
            gram += design.grams[context]
        self.whiten, freedom = whitening(grams, BASIS_RIDGE * self.n_rows)
        self.residual_share = 1 - freedom.sum(axis=1) / self.n_rows  # of the degrees of freedom

        log_odds = self._log_odds()
        logistic = design.repeatable(lambda: self._logistic_blocks(log_odds))
        moments = np.zeros((1, len(first), design.n_functions))
        for block in logistic():
            moments[0, block.pairs] += block.residual @ block.basis.functions.T
        remainder = self.solve(moments)[0]
        self.blocks = design.repeatable(lambda: (_completed(remainder, block) for block in logistic()))

    def solve(self, moments: Floats) -> Floats:
        """Return least-squares coefficients from moments. Both are responses × pairs × functions."""
        return (moments.transpose(1, 0, 2) @ self.whiten.transpose(0, 2, 1) @ self.whiten).transpose(1, 0, 2)

    def _log_odds(self) -> Floats:
        """Return coefficients for the log-odds of the second context, as pairs × functions.

        Least squares on an indicator is Fisher's discriminant, which rescales into log-odds.
        """
        size, rows = self.design.sizes[self.first], self.n_rows
        totals = self.design.grams[self.first, 0]
        fits = self.solve(totals[None])[0]
        explained = np.vecdot(fits, totals)
        unexplained = np.maximum(size - explained, 1e-3) / rows
        midpoint = (explained / size + (size - explained) / (rows - size)) / 2
        fits /= -unexplained[:, None]
        fits[:, 0] += midpoint / unexplained - np.log(size / (rows - size))
        return fits

    def _logistic_blocks(self, log_odds: Floats) -> Iterator[Block]:
        for context, rows, basis in self.design.blocks(sorted({*self.first.tolist(), *self.second.tolist()})):
            is_first = self.first == context
            pairs = (is_first | (self.second == context)).nonzero()[0]
            odds = product(log_odds[pairs], basis.functions)
            np.exp(np.minimum(odds, 50, out=odds), out=odds)
            odds += 1
            yield Block(context, rows, basis, pairs, is_first[pairs, None] - np.reciprocal(odds, out=odds))


def _completed(coefficients: Floats, block: Block) -> Block:
    """Subtract a linear fit from the block's residuals, which leaves them orthogonal to the basis.

    Their variance is taken as e(1 − e), for the fitted chance e, whichever context a row fell in. Their
    squares would be too small where one context has the parents' values to itself.
    """
    block.residual -= product(coefficients[block.pairs], block.basis.functions)
    variance = np.abs(block.residual)
    variance *= 1 - variance
    block.deviation = np.sqrt(np.abs(variance, out=variance), out=variance)
    return block

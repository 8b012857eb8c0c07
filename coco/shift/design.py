"""The design matrix of the fast shift test, and products with it for many pairs of contexts at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import DTypeLike
from scipy.linalg.lapack import dpotrf, dtrtri

from coco.arrays import Floats, Ints
from coco.data import MultiContextData
from coco.dependent_rows import has_dependent_rows
from coco.stats.basis import ParentBasis
from coco.stats.transforms import robust_standardise

MAX_BASIS_ROWS = 500_000  # the basis of a longer table is evaluated anew whenever it is needed
MAX_KEPT_ROWS = 8_192  # of one context; results for more rows are computed anew, block by block
BLOCK_ROWS = 5_000  # few enough for the processor's cache, and enough for threads to run side by side
ROW_TYPE: DTypeLike = np.float32  # enough for one row's values; what is inverted has double precision

Segment = tuple[int, slice]  # a context, and all or some of its rows
Value = TypeVar("Value")


class DesignMatrix:
    """A basis of the parents, with each context's Gram matrix and its moments with the targets."""

    def __init__(self, data: MultiContextData, parents: Sequence[str], targets: Sequence[str]) -> None:
        self.data, self.sizes = data, np.array(data.sizes)
        self.keeps_rows = max(data.sizes) <= MAX_KEPT_ROWS or has_dependent_rows(data)
        median_size = sorted(data.sizes)[(len(data.sizes) - 1) // 2]
        self.basis = ParentBasis(data, parents, 2 * median_size, ROW_TYPE)
        self._whole = self.basis.functions() if len(data.values) <= MAX_BASIS_ROWS else None
        self.targets = np.array([robust_standardise(data.column(name)) for name in targets], ROW_TYPE)
        n_contexts, n_functions = len(data.sizes), self.basis.n_functions
        self.grams = np.zeros((n_contexts, n_functions, n_functions))
        self.moments = np.zeros((len(targets), n_contexts, 1, n_functions))
        self.squares = np.zeros((len(targets), n_contexts, 1))
        for context, rows in self.segments(range(n_contexts)):
            functions = self.functions(rows).astype(np.float64)
            values = self.targets[:, None, rows].astype(np.float64)
            self.grams[context] += functions @ functions.T
            self.moments[:, context] += values @ functions.T
            self.squares[:, context] += np.vecdot(values, values)

    def functions(self, rows: slice) -> Floats:
        """Return the basis on these rows, as functions × rows."""
        return self.basis.functions(rows) if self._whole is None else self._whole[:, rows]

    def segments(self, contexts: Iterable[int]) -> Iterator[Segment]:
        """Yield each context with its rows. A long context comes in several segments."""
        for context in contexts:
            rows = self.data.slices[context]
            step = rows.stop - rows.start if self.keeps_rows else BLOCK_ROWS
            for start in range(rows.start, rows.stop, step):
                yield context, slice(start, min(start + step, rows.stop))

    def cached(self, function: Callable[..., Value]) -> Callable[..., Value]:
        """Return the function with its results cached, unless the contexts are too long for that."""
        return cache(function) if self.keeps_rows else function


class Block:
    """Consecutive rows, of contexts that each belong to the same number of pairs.

    Values on a block have the shape pairs × responses × rows. The first axis runs over the pairs that each
    row's own context belongs to, so that short contexts lie side by side and one operation serves them all.
    """

    def __init__(self, design: DesignMatrix, segments: Sequence[Segment], first: Ints, second: Ints) -> None:
        self.contexts = np.array([context for context, _ in segments])
        self.rows = slice(segments[0][1].start, segments[-1][1].stop)
        self.sizes = [rows.stop - rows.start for _, rows in segments]
        self.parts = [slice(*ends) for ends in pairwise(accumulate(self.sizes, initial=0))]
        self.functions = design.functions(self.rows)
        own = self.contexts[:, None]
        self.pairs = np.nonzero((first == own) | (second == own))[1].reshape(len(segments), -1)
        self.sides = (second[self.pairs] == own).astype(int)  # 0 in a pair's first context, 1 in its second

    def spread(self, values: Floats) -> Floats:
        """Return values of the shape contexts × pairs × responses, repeated for each context's rows."""
        return values.astype(ROW_TYPE).transpose(1, 2, 0).repeat(self.sizes, axis=2)

    def fitted(self, coefficients: Floats) -> Floats:
        """Return the values of regressions, given all coefficients as pairs × responses × functions."""
        if len(self.functions) == 1:  # matmul has no fast path for outer products
            return self.spread(coefficients[self.pairs, :, 0])
        stacked = coefficients[self.pairs].astype(ROW_TYPE).reshape(len(self.parts), -1, len(self.functions))
        fitted = np.empty((stacked.shape[1], self.functions.shape[1]), ROW_TYPE)
        for own, part in zip(stacked, self.parts, strict=True):
            np.matmul(own, self.functions[:, part], out=fitted[:, part])
        return fitted.reshape(self.pairs.shape[1], -1, fitted.shape[1])

    def moments(self, values: Floats, functions: Floats) -> Floats:
        """Return each context's sums of value × function, as contexts × pairs × responses × functions."""
        flat = values.reshape(-1, values.shape[2])
        moments = np.empty((len(self.parts), len(flat), len(functions)), ROW_TYPE)
        for own, part in zip(moments, self.parts, strict=True):
            np.matmul(flat[:, part], functions[:, part].T, out=own)
        return moments.reshape(*self.pairs.shape, -1, len(functions))

    def add(self, totals: Floats, sums: Floats) -> None:
        """Add sums of the shape contexts × pairs × … to totals of the shape 2 sides × all pairs × …."""
        totals[self.sides, self.pairs] += sums


def blocks(design: DesignMatrix, first: Ints, second: Ints) -> Iterator[Block]:
    """Yield the rows of all contexts that belong to a pair (first[k], second[k]), in blocks."""
    n_pairs = np.bincount(np.concatenate([first, second])).tolist()
    segments: list[Segment] = []
    for context, rows in design.segments(np.flatnonzero(n_pairs).tolist()):
        if segments:
            previous, start = segments[-1][0], segments[0][1].start
            is_alike = context == previous + 1 and n_pairs[context] == n_pairs[previous]
            if not is_alike or rows.stop - start > BLOCK_ROWS:
                yield Block(design, segments, first, second)
                segments = []
        segments.append((context, rows))
    yield Block(design, segments, first, second)


def whitening(matrices: Floats, ridges: Floats) -> tuple[Floats, Floats]:
    """Return inverse Cholesky factors with a ridge, and the degrees of freedom that each row adds.

    The matrices are overwritten.
    """
    np.einsum("pii->pi", matrices)[:] += ridges[:, None]
    for matrix in matrices.transpose(0, 2, 1):  # several times faster than NumPy's batched general inverse
        # LAPACK works in place on these views. Its options are positional because keywords slow the call.
        _, failed = dpotrf(matrix, False, True, True)
        if failed:
            raise np.linalg.LinAlgError("A Gram matrix is not positive definite.")
        dtrtri(matrix, False, False, True)
    return matrices, 1 - ridges[:, None] * np.vecdot(matrices, matrices)

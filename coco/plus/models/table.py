"""The data as blocks of equal length, so that work on all contexts is one batched product."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import ndtri

from coco.arrays import Bools, Floats, Ints
from coco.data import Kind, MultiContextData
from coco.plus.constants import TERMS
from coco.stats.transforms import indicators, robust_standardise, uniform_ranks

Reals = NDArray[np.floating]  # in single precision where that is enough, for speed

MAX_LEVELS = 100  # of a categorical variable; rarer ones are pooled
WHOLE_CONTEXT = 500  # a context with no more rows is never cut into blocks


class BlockTable:
    """A table whose rows are held in blocks, and whose variables are known by position.

    A block is a context, or a part of a context that is much larger than the others. Arrays are
    blocks × … × rows, and zero where a block is padded.
    """

    def __init__(self, data: MultiContextData, most_rows: int) -> None:
        self.is_series = data.times is not None
        blocks = _blocks(data, most_rows)
        rows = np.concatenate(blocks)
        self.contexts = data.context_index[[block[0] for block in blocks]]
        self.sizes = np.array([len(block) for block in blocks])
        self.rows = len(rows)
        self.mask = np.arange(self.sizes.max()) < self.sizes[:, None]
        self.kinds = data.kinds
        self.columns = [column[rows] for column in data.values.T]
        self._cluster_codes = None if data.clusters is None else data.clusters[rows]
        self._terms: dict[int, Floats] = {}

    def __len__(self) -> int:
        return len(self.columns)

    def terms(self, variable: int) -> Floats:
        """Return orthonormal functions of a variable, smoothest first. The first is the variable itself."""
        if variable not in self._terms:
            values = self._numbers(variable)
            linear = robust_standardise(values)
            waves = chebvander(np.cos(np.pi * uniform_ranks(values)), TERMS - 3).T[1:]
            square = linear * linear
            functions = np.stack([linear, waves[1], waves[0], square, waves[2], square * linear, *waves[3:]])
            functions -= functions.mean(axis=1, keepdims=True)
            self._terms[variable] = self.spread(orthonormal(functions, self.rows))
        return self._terms[variable]

    def values(self, variables: Iterable[int]) -> Floats:
        """Return the standardised variables as blocks × variables × rows."""
        return np.stack([self.terms(variable)[:, 0] for variable in variables], axis=1)

    def _numbers(self, variable: int) -> Floats:
        """Return the variable with numbers for its categories, and with its gaps filled by the median."""
        if self.kinds[variable] is Kind.CATEGORICAL:
            others = (_filled(column) for other, column in enumerate(self.columns) if other != variable)
            return _category_scores(_filled(self.columns[variable]), others)
        return _filled(self.columns[variable])

    def levels(self, variable: int, most: int = MAX_LEVELS) -> Floats:
        """Return an indicator for each of the variable's commonest values."""
        found = indicators(self.columns[variable], most)
        return self.spread(found[found.any(axis=1)])

    def observed(self, variables: Iterable[int]) -> Bools:
        """Return the rows in which none of these variables has a gap."""
        mask = self.mask.copy()
        for variable in variables:
            mask[self.mask] &= ~np.isnan(self.columns[variable])
        return mask

    def spread(self, functions: Floats) -> Floats:
        """Turn functions × all rows into blocks × functions × rows."""
        padded = np.zeros((len(self.sizes), len(functions), self.mask.shape[1]))
        for block, part in zip(padded, np.split(functions, self.sizes.cumsum()[:-1], axis=1), strict=True):
            block[:, : part.shape[1]] = part
        return padded

    def by_context(self, sums: Reals) -> Floats:
        """Add up the blocks of each context, along the first axis."""
        if self.contexts[-1] + 1 == len(self.contexts):
            return sums.astype(np.float64, copy=False)
        return np.add.reduceat(sums, np.flatnonzero(np.diff(self.contexts, prepend=-1)), dtype=np.float64)

    def centred(self, functions: Floats) -> Floats:
        """Return the functions with mean zero in every block."""
        mask = self.mask[:, None]
        return (functions - (functions * mask).sum(axis=2, keepdims=True) / self.sizes[:, None, None]) * mask

    @cached_property
    def cluster_labels(self) -> Ints | None:
        """The cluster of each row, as blocks × rows, or None if all rows are independent.

        A series of n rows is cut into stretches of √n, which hold what its autoregression leaves.
        """
        if self._cluster_codes is not None:
            codes = self._cluster_codes
        elif self.is_series:
            blocks, places = np.nonzero(self.mask)
            codes = blocks * self.mask.shape[1] + places // np.sqrt(self.sizes).astype(int)[blocks]
        else:
            return None
        labels = np.zeros(self.mask.shape, dtype=np.int64)
        labels[self.mask] = np.unique(codes, return_inverse=True)[1]
        return labels

    def cluster_sums(self, values: Reals) -> Reals:
        """Turn blocks × functions × rows into clusters × functions."""
        return self._membership @ values.swapaxes(1, 2).reshape(self.mask.size, -1)

    @cached_property
    def _membership(self) -> csr_array:
        """The indicator matrix of clusters × rows."""
        assert self.cluster_labels is not None
        ones = np.ones(self.mask.size, dtype=np.float32)
        return csr_array((ones, (self.cluster_labels.ravel(), np.arange(self.mask.size))))


def normal_scores(values: Floats, mask: Bools) -> Floats:
    """Return the normal scores of blocks × rows, by mid-rank within each block and zero outside the mask."""
    values = np.where(mask, values, 1e12)
    order = np.argsort(values, axis=1)
    distinct = np.diff(np.take_along_axis(values, order, axis=1), prepend=-np.inf) > 1e-7  # beyond rounding
    starts = np.flatnonzero(distinct)
    lengths = np.diff(starts, append=distinct.size)
    ranks = np.repeat(starts % distinct.shape[1] + lengths / 2, lengths).reshape(distinct.shape)
    sizes = mask.sum(axis=1, keepdims=True)
    shares = np.where(ranks < sizes, ranks / np.maximum(sizes, 1), 0.5)
    np.put_along_axis(values, order, ndtri(shares), axis=1)
    return values


def pooled_gram(functions: Floats) -> Floats:
    """Return the sums of products of blocks × functions × rows, over all blocks and rows."""
    return (functions @ functions.swapaxes(1, 2)).sum(axis=0)


def orthonormal(functions: Floats, rows: Ints | int) -> Floats:
    """Apply Gram–Schmidt to … × functions × rows, to mean square one. A redundant function becomes zero."""
    gram = functions @ functions.swapaxes(-1, -2) / np.asarray(rows)[..., None, None]
    weights = np.linalg.inv(np.linalg.cholesky(gram + 1e-7 * np.eye(gram.shape[-1])))
    # What is left of a redundant function is rounding error, which follows the order of the rows.
    is_new = np.sum(weights @ gram * weights, axis=-1, keepdims=True) > 0.5
    return (weights * is_new) @ functions


def _filled(column: Floats) -> Floats:
    """Return the column with its median in the gaps."""
    gaps = np.isnan(column)
    if not gaps.any():
        return column
    known = np.sort(column[~gaps])
    return np.where(gaps, known[len(known) // 2] if len(known) else 0.0, column)


def _category_scores(column: Floats, others: Iterable[Floats]) -> Floats:
    """Return numbers for the categories: those that correlate best with the other columns."""
    _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
    sums = np.array([np.bincount(codes, uniform_ranks(other) - 0.5) for other in others])
    return (np.linalg.svd(sums / np.sqrt(counts), full_matrices=False)[2][0] / np.sqrt(counts))[codes]


def _blocks(data: MultiContextData, most_rows: int) -> list[Ints]:
    """Return the row numbers of each block. Past `most_rows` in all, the largest contexts are thinned."""
    sizes = np.array(data.sizes)
    ordered = np.sort(sizes)
    fair = (most_rows - ordered.cumsum() + ordered) // np.arange(len(ordered), 0, -1)
    kept = np.minimum(sizes, fair.max())
    parts = np.ceil(kept / max(2 * kept.mean(), WHOLE_CONTEXT)).astype(int)
    blocks = []
    for rows, size, count, pieces in zip(data.slices, sizes, kept, parts, strict=True):
        if data.times is None:  # equal rows lie together in the canonical order, so take them evenly
            taken = rows.start + np.arange(count) * size // count
            blocks += [taken[piece::pieces] for piece in range(pieces)]
        else:
            blocks += np.array_split(rows.start + np.arange(count), pieces)
    return blocks

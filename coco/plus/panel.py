"""The data as blocks of equal length, so that work on all contexts is one batched product."""

from collections.abc import Sequence

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import ndtri

from coco.arrays import Floats, Ints
from coco.data import Kind, MultiContextData
from coco.stats.transforms import indicators, robust_standardise, uniform_ranks

Reals = NDArray[np.floating]  # in single precision where that is enough, for speed

TERMS = 10  # smooth functions of each variable
MAX_LEVELS = 100  # of a categorical variable; rarer ones are pooled
WHOLE_CONTEXT = 500  # a context with no more rows is never cut into blocks


class Panel:
    """Arrays are blocks × … × rows, and zero where a block is padded. Variables are known by position.

    A block is a context, or a part of a context that is much larger than the others.
    """

    def __init__(
        self, data: MultiContextData, contexts: Sequence[int], most_rows: int, rng: Generator
    ) -> None:
        blocks = _blocks([data.slices[context] for context in contexts], most_rows, rng)
        rows = np.concatenate(blocks)
        self.contexts = data.context_index[[block[0] for block in blocks]]
        self.sizes = np.array([len(block) for block in blocks])
        self.rows = len(rows)
        self.noise_scale = (self.rows / 5000) ** 0.5  # of a log-likelihood, relative to 5,000 rows
        self.mask = np.arange(self.sizes.max()) < self.sizes[:, None]
        self.kinds = data.kinds
        self.columns = [column[rows] for column in data.values.T]
        self.ordered = [
            _category_scores(column, self.columns) if kind is Kind.CATEGORICAL else column
            for column, kind in zip(self.columns, self.kinds, strict=True)
        ]
        self._terms: dict[int, Floats] = {}

    def __len__(self) -> int:
        return len(self.columns)

    def terms(self, variable: int) -> Floats:
        """Orthonormal functions of a variable, smoothest first. The first is the variable itself."""
        if variable not in self._terms:
            linear = robust_standardise(self.ordered[variable])
            waves = chebvander(np.cos(np.pi * uniform_ranks(self.ordered[variable])), TERMS - 3).T[1:]
            square = linear * linear
            functions = np.stack([linear, waves[1], waves[0], square, waves[2], square * linear, *waves[3:]])
            functions -= functions.mean(axis=1, keepdims=True)
            self._terms[variable] = self.spread(orthonormal(functions, self.rows))
        return self._terms[variable]

    def has_density(self, variable: int) -> bool:
        """Whether the variable is continuous, with no value that a tenth of the rows share."""
        commonest = np.unique(self.columns[variable], return_counts=True)[1].max()
        return self.kinds[variable] is Kind.CONTINUOUS and bool(commonest < self.rows / 10)

    def levels(self, variable: int) -> Floats:
        return self.spread(indicators(self.columns[variable], MAX_LEVELS))

    def spread(self, functions: Floats) -> Floats:
        """From functions × all rows to blocks × functions × rows."""
        padded = np.zeros((len(self.sizes), len(functions), self.mask.shape[1]))
        for block, part in zip(padded, np.split(functions, self.sizes.cumsum()[:-1], axis=1), strict=True):
            block[:, : part.shape[1]] = part
        return padded

    def centred(self, functions: Floats) -> Floats:
        """With mean zero in every block."""
        mask = self.mask[:, None]
        return (functions - (functions * mask).sum(axis=2, keepdims=True) / self.sizes[:, None, None]) * mask

    def normal_scores(self, values: Floats) -> Floats:
        """Of blocks × rows, by mid-rank within each block. Values that differ by rounding alone are tied."""
        values = np.where(self.mask, values, 1e12)
        order = np.argsort(values, axis=1)
        gaps = np.diff(np.take_along_axis(values, order, axis=1), prepend=-np.inf) > 1e-7
        starts = np.flatnonzero(gaps)
        lengths = np.diff(starts, append=gaps.size)
        ranks = np.repeat(starts % gaps.shape[1] + lengths / 2, lengths).reshape(gaps.shape)
        np.put_along_axis(values, order, ndtri(np.where(self.mask, ranks / self.sizes[:, None], 0.5)), axis=1)
        return values

    def entropy(self, values: Floats) -> float:
        """Summed over rows, from the spacings of each block's sorted values (Vasicek, 1976)."""
        sizes, place = self.sizes[:, None], np.arange(self.mask.shape[1])
        ordered = np.sort(np.where(self.mask, values, np.inf), axis=1)
        reach = np.sqrt(sizes).astype(int)
        low, high = np.clip(place - reach, 0, sizes - 1), np.minimum(place + reach, sizes - 1)
        width = np.take_along_axis(ordered, high, axis=1) - np.take_along_axis(ordered, low, axis=1)
        floor = 0.05 * values[self.mask].std() + 1e-3  # a block of equal values must not outweigh all others
        return float(np.log(np.hypot(width * sizes / np.maximum(high - low, 1), floor))[self.mask].sum())


def orthonormal(functions: Floats, rows: Ints | int) -> Floats:
    """Gram–Schmidt on … × functions × rows, to mean square one. A redundant function becomes zero."""
    gram = functions @ functions.swapaxes(-1, -2) / np.asarray(rows)[..., None, None]
    return np.linalg.inv(np.linalg.cholesky(gram + 1e-7 * np.eye(gram.shape[-1]))) @ functions


def _category_scores(column: Floats, columns: Sequence[Floats]) -> Floats:
    """Numbers for the categories: those that correlate best with the other columns."""
    _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
    others = (uniform_ranks(other) - 0.5 for other in columns if other is not column)
    sums = np.array([np.bincount(codes, other) for other in others])
    return (np.linalg.svd(sums / np.sqrt(counts), full_matrices=False)[2][0] / np.sqrt(counts))[codes]


def _blocks(contexts: Sequence[slice], most_rows: int, rng: Generator) -> list[Ints]:
    """Row numbers, shuffled, as the data's order may follow its values. Past `most_rows` in all, the largest
    contexts are thinned."""
    sizes = np.array([rows.stop - rows.start for rows in contexts])
    ordered = np.sort(sizes)
    fair = (most_rows - ordered.cumsum() + ordered) // np.arange(len(ordered), 0, -1)
    kept = np.minimum(sizes, fair.max())
    parts = np.ceil(kept / max(2 * kept.mean(), WHOLE_CONTEXT)).astype(int)
    return [
        block
        for rows, size, count, pieces in zip(contexts, sizes, kept, parts, strict=True)
        for block in np.array_split(rows.start + rng.choice(size, count, replace=False), pieces)
    ]

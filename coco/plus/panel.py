"""The data as blocks of equal length, so that work on all contexts is one batched product."""

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from scipy.special import ndtri

from coco.arrays import Floats, Ints, uniform_ranks
from coco.data import Kind, MultiContextData
from coco.shift.basis import indicators, tamed

TERMS = 10  # smooth functions of each variable
MAX_LEVELS = 60  # of a categorical variable; rarer ones are pooled


class Panel:
    """Arrays are blocks × … × rows, and zero where a block is padded. Variables are known by position.

    A block is a context, or a part of a context much larger than the others.
    """

    def __init__(self, data: MultiContextData, most_rows: int) -> None:
        blocks = _blocks(data, most_rows)
        rows = np.concatenate(blocks)
        self.contexts = [data.contexts[data.context_index[block[0]]] for block in blocks]
        self.sizes = np.array([len(block) for block in blocks])
        self.mask = np.arange(self.sizes.max()) < self.sizes[:, None]
        self.kinds = data.kinds
        self.columns = [column[rows] for column in data.values.T]
        self._terms: dict[int, Floats] = {}

    def __len__(self) -> int:
        return len(self.columns)

    def terms(self, variable: int) -> Floats:
        """Orthonormal functions of a variable, smoothest first. The first is the variable itself."""
        if variable not in self._terms:
            values = self._ordered(variable)
            linear = tamed(values)
            waves = chebvander(np.cos(np.pi * uniform_ranks(values)), TERMS - 3).T[1:]
            functions = np.stack(
                [linear, waves[1], waves[0], linear**2, waves[2], linear**2 * linear, *waves[3:]]
            )
            self._terms[variable] = self.spread(
                orthonormal(functions - functions.mean(axis=1, keepdims=True))
            )
        return self._terms[variable]

    def levels(self, variable: int) -> Floats:
        return self.spread(indicators(self.columns[variable], MAX_LEVELS))

    def _ordered(self, variable: int) -> Floats:
        """Categories get the scores that go best with the other columns."""
        column = self.columns[variable]
        if self.kinds[variable] is not Kind.CATEGORICAL:
            return column
        _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
        others = (uniform_ranks(other) - 0.5 for other in self.columns if other is not column)
        sums = np.array([np.bincount(codes, other) for other in others])
        scores = np.linalg.svd(sums / np.sqrt(counts), full_matrices=False)[2][0] / np.sqrt(counts)
        return scores[codes]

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
        """Of blocks × rows, by rank within each block."""
        scores = np.zeros_like(values)
        for block, size in enumerate(self.sizes):
            scores[block, :size] = ndtri(uniform_ranks(values[block, :size].round(6)))
        return scores


def orthonormal(functions: Floats, rows: Floats | Ints | None = None) -> Floats:
    """Gram–Schmidt on … × functions × rows, to mean square one. A redundant function becomes zero."""
    count = np.asarray(functions.shape[-1] if rows is None else rows)[..., None, None]
    gram = functions @ functions.swapaxes(-1, -2) / count
    return np.linalg.inv(np.linalg.cholesky(gram + 1e-7 * np.eye(gram.shape[-1]))) @ functions


def _blocks(data: MultiContextData, most_rows: int) -> list[Ints]:
    """Row numbers. Past `most_rows` in all, the largest contexts are thinned evenly."""
    ordered = np.sort(data.sizes)
    fair = (most_rows - ordered.cumsum() + ordered) // np.arange(len(ordered), 0, -1)
    kept = np.minimum(data.sizes, fair.max())
    longest = max(2 * kept.mean(), 500)
    return [
        block
        for rows, size, count in zip(data.slices, data.sizes, kept, strict=True)
        for block in np.array_split(
            rows.start + np.arange(count) * size // count, int(np.ceil(count / longest))
        )
    ]

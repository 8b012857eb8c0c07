"""What settings 2 and 3 take from a variable: one short summary for each context."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from baselines.cnf.sample import Sample, centred_ranks, factorize, rows_of
from coco.arrays import Bools, Floats, Ints
from coco.data import Kind, MultiContextData
from coco.knowledge import Targets


class Summaries:
    """Adjusted means, context by context, on disjoint parts of the rows.

    [ours] Each variable of a pair or set gets its own part. On shared rows, the sampling noise of any two
    dependent variables would look like means that move together.
    """

    def __init__(
        self, data: MultiContextData, targets: Targets | None, rng: Generator, *, parts: int, spread: bool
    ) -> None:
        self.data, self.parts, self.spread = data, parts, spread
        self.targets = [(targets or {}).get(context, {}) for context in data.contexts]
        self.part_of_row = np.concatenate([rng.permutation(size) % parts for size in data.sizes])
        large_enough = np.array(data.sizes) >= parts
        # A hard intervention cuts the variable off from its causes.
        self.usable: dict[str, Bools] = {
            name: large_enough & np.array([targeted.get(name) != "hard" for targeted in self.targets])
            for name in data.variables
        }
        self._all_rows = Sample(data, np.arange(len(data.values)))
        self.of = lru_cache(maxsize=4 * len(data.variables))(self._summarise)

    def _summarise(self, name: str, given: Sequence[str]) -> Floats:
        """Return the summary as parts × contexts × features. Only the `usable` contexts hold numbers."""
        rows = rows_of(self.data, np.flatnonzero(self.usable[name]))
        sample, shape = Sample(self.data, rows), (self.parts, len(self.data.contexts))
        group = self.part_of_row[rows] * shape[1] + self.data.context_index[rows]
        columns = sample.design(name)
        if given and sample.is_discrete([name, *given]):
            cells, count = self._all_rows.cells(given)
            means = _standardised_means(columns, cells[rows], count, group, shape[0] * shape[1])
        else:
            if given:
                columns = sample.residualiser(given)(columns)
            if self.spread and self.data.kind(name) is Kind.CONTINUOUS:
                ranks = centred_ranks(columns)
                columns = np.hstack([ranks, np.abs(ranks)])
            sizes = np.maximum(np.bincount(group, minlength=shape[0] * shape[1]), 1)
            means = _sums(group, columns, len(sizes)) / sizes[:, None]
        return means.reshape(*shape, -1)


def _standardised_means(columns: Floats, cells: Ints, n_cells: int, group: Ints, n_groups: int) -> Floats:
    """Return each group's cell means, weighted by the cells' pooled frequencies. [ours]

    Each cell of each group is padded with one row at the cell's pooled mean, so that none is empty.
    """
    sizes = np.bincount(cells, minlength=n_cells)
    pooled = _sums(cells, columns, n_cells) / np.maximum(sizes, 1)[:, None]
    joint = group * n_cells + cells
    if n_groups * n_cells > len(joint):
        joint = factorize(joint)[0]
    weights = sizes[cells] / len(cells) / (np.bincount(joint)[joint] + 1)
    return columns.mean(axis=0) + _sums(group, weights[:, None] * (columns - pooled[cells]), n_groups)


def _sums(codes: Ints, columns: Floats, count: int) -> Floats:
    """Return each column's sum over the rows with each code."""
    return np.column_stack([np.bincount(codes, column, count) for column in columns.T])

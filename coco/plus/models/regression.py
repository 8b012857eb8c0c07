"""Regression on a variable's parents, with no model of how they act."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations, islice, product
from math import prod

import numpy as np

from coco.arrays import Bools, Floats, Ints
from coco.data import Kind
from coco.plus.constants import MARGIN, MAX_FUNCTIONS, ROWS_PER_FUNCTION, TERMS
from coco.plus.models.table import BlockTable, pooled_gram

Function = tuple[int | None, Floats]  # the parent that it depends on alone, if one, and blocks × rows

# The degrees of the parents' terms in each product, the most needed first.
DEGREES = (
    *((degree,) for degree in range(1, 4)),
    (0, 0),
    *((degree,) for degree in range(4, TERMS)),
    *((0, 1), (1, 0), (1, 1), (0, 0, 0), (0, 2), (2, 0), (1, 2), (2, 1), (2, 2)),
)


class Regression:
    """A least-squares regression on functions of the parents, over the rows in `mask`.

    Each block has its own coefficients for as many functions as its rows allow, and shares the others.
    """

    def __init__(self, table: BlockTable, parents: Sequence[int], mask: Bools) -> None:
        self.table, self.parents, self.mask = table, parents, mask
        self.sizes = mask.sum(axis=1)
        main = _main_effects(table, parents)
        room = min(MAX_FUNCTIONS, self.sizes.sum() // ROWS_PER_FUNCTION) - len(main)
        functions = [(None, mask), *main, *islice(_further_effects(table, parents), max(room, 0))]
        self.owners = np.array([-1 if parent is None else parent for parent, _ in functions])
        self.basis = np.stack([values for _, values in functions], axis=1, dtype=np.float64)
        if not np.array_equal(mask, table.mask):
            self.basis *= mask[:, None]
        self.gram = self.basis @ self.basis.swapaxes(1, 2)

        # Slopes that shift must not be left in the residuals, so even a small block has its own.
        own = np.maximum(self.sizes // ROWS_PER_FUNCTION, np.minimum(1 + len(main), self.sizes // 2))
        own = np.clip(own, 1, len(functions))
        width = own.max()
        ridge = np.where(np.arange(width) < own[:, None], 1e-6, 1e12)[:, :, None] * np.eye(width)
        # By the Frisch–Waugh theorem, the shared coefficients are fitted to what the blocks' own leave.
        self._inverse = np.linalg.inv(self.gram[:, :width, :width] + ridge)
        self._absorbed = self._inverse @ self.gram[:, :width]
        left = self.gram.sum(axis=0) - np.tensordot(self.gram[:, :width], self._absorbed, ((0, 1), (0, 1)))
        self._shared = np.linalg.inv(left + 1e-3 * np.eye(len(left)))
        fitted = np.einsum("bii->b", self._absorbed[:, :, :width])
        # The share of each block's degrees of freedom that the regression takes.
        self.used = fitted / np.maximum(self.sizes, 1) + np.sum(self._shared * left) / max(mask.sum(), 1)

    def residuals(self, targets: Floats) -> Floats:
        """Return what the parents do not predict of blocks × targets × rows."""
        width = self._inverse.shape[1]
        moments = targets @ self.basis.swapaxes(1, 2)
        own = moments[:, :, :width]
        shared = (moments - own @ self._absorbed).sum(axis=0) @ self._shared
        coefficients = np.tile(shared, (len(targets), 1, 1))
        coefficients[:, :, :width] += own @ self._inverse - shared @ self._absorbed.swapaxes(1, 2)
        return targets * self.mask[:, None] - coefficients @ self.basis

    def innovations(self, targets: Floats) -> Floats:
        """Return the residuals. In a series, earlier residuals and the parents' last values predict too."""
        left = self.residuals(targets)
        if not self.table.is_series:
            return left
        causes = [_lagged(self.basis[:, term], 1) for term in range(1, 1 + len(self.parents))]
        for target in left.swapaxes(0, 1):
            lags = _autocorrelated_lags(target, self.sizes)
            if not lags:
                continue
            past = self.residuals(np.stack([*causes, *(_lagged(target, lag) for lag in lags)], axis=1))
            gram = pooled_gram(past) + 1e-9 * np.eye(past.shape[1])
            target -= np.linalg.solve(gram, (past @ target[:, :, None]).sum(axis=0))[:, 0] @ past
        return left

    @cached_property
    def used_of_clusters(self) -> float:
        """The share of the clusters' degrees of freedom that the regression takes."""
        labels = self.table.cluster_labels
        if labels is None:
            return 0.0
        # Hutchinson's estimate of a trace. Its probes are fixed, so that no seed enters a test.
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (8, labels.max() + 1))
        probes = signs[:, labels].swapaxes(0, 1) * self.mask[:, None]
        return float(1 - np.sum(self.residuals(probes) ** 2) / max(np.sum(probes**2), 1))


def _autocorrelated_lags(values: Floats, sizes: Ints) -> list[int]:
    """Return the lags with a clear autocorrelation, up to the longest that R's ar() would try."""
    longest = max(int(min(10 * np.log10(sizes.max() + 1), sizes.max() / ROWS_PER_FUNCTION)), 1)
    least = MARGIN * np.sum(values**2) / np.sqrt(max(sizes.sum(), 1))
    lags = range(1, longest + 1)
    return [lag for lag in lags if abs(np.einsum("br,br->", values[:, lag:], values[:, :-lag])) > least]


def _lagged(values: Floats, lag: int) -> Floats:
    """Return blocks × rows as they were `lag` rows earlier, and zero before a block began."""
    earlier = np.zeros_like(values)
    earlier[:, lag:] = values[:, :-lag]
    return earlier


def _terms(table: BlockTable, parent: int, degree: int) -> list[Floats]:
    """Return a parent's terms of one degree. All contrasts of a categorical one count as the first."""
    if table.kinds[parent] is Kind.CATEGORICAL:
        return list(table.levels(parent).swapaxes(0, 1)) if degree == 0 else []
    term = table.terms(parent)[:, degree]
    return [term] if table.kinds[parent] is Kind.CONTINUOUS or term.any() else []


def _main_effects(table: BlockTable, parents: Sequence[int]) -> list[Function]:
    """Return the first term of each parent, in order, and then the other levels of categorical ones."""
    terms = {parent: _terms(table, parent, 0) or [np.zeros(table.mask.shape)] for parent in parents}
    others = [(parent, term) for parent in parents for term in terms[parent][1:]]
    return [*((parent, terms[parent][0]) for parent in parents), *others]


def _further_effects(table: BlockTable, parents: Sequence[int]) -> Iterator[Function]:
    """Yield curves and interactions, the most needed first."""
    if all(table.kinds[parent] is not Kind.CONTINUOUS for parent in parents):
        return _cells(table, parents)
    return chain.from_iterable(_products(table, parents, degrees) for degrees in DEGREES)


def _products(table: BlockTable, parents: Sequence[int], degrees: tuple[int, ...]) -> Iterator[Function]:
    """Yield every product of terms of these degrees, each from another parent."""
    for chosen in combinations(parents, len(degrees)):
        terms = (_terms(table, parent, degree) for parent, degree in zip(chosen, degrees, strict=True))
        for first, *others in product(*terms):
            yield (None, prod(others, start=first)) if others else (chosen[0], first)


def _cells(table: BlockTable, parents: Sequence[int]) -> Iterator[Function]:
    """Yield an indicator for each combination of discrete parents' values, the commonest first."""
    if not parents:
        return
    cells = np.zeros(table.rows, dtype=np.int64)
    for parent in parents:
        codes = np.unique(table.columns[parent], return_inverse=True)[1]
        cells = np.unique(cells * (codes.max() + 1) + codes, return_inverse=True)[1]
    padded = np.full(table.mask.shape, -1)
    padded[table.mask] = cells
    for cell in np.argsort(-np.bincount(cells), kind="stable"):
        yield (parents[0] if len(parents) == 1 else None), 1.0 * (padded == cell)

"""Chosen rows of the data, and the two ways to condition on variables: cells and splines."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd
from scipy.interpolate import BSpline

from baselines.redundancy import LEAST_OWN_VARIANCE, dummies
from coco.arrays import Floats, Ints
from coco.data import Kind, MultiContextData
from coco.graph import Graph
from coco.knowledge import Knowledge
from coco.stats.transforms import uniform_ranks

KNOT_QUANTILES = (0.02, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 0.98)
CACHED_VALUES = 10_000_000


def adjusting_graph(adjust: bool | None, knowledge: Knowledge) -> Graph | None:
    """Return the graph whose parents are conditioned on, so that only hidden causes count.

    By default that is left out where the question is about any common cause, observed ones included.
    """
    wanted = knowledge.meaning == "hidden_parent" if adjust is None else adjust
    return knowledge.graph if wanted else None


def conditioning_set(
    data: MultiContextData, given: Iterable[str], graph: Graph | None, of: Iterable[str], but: Iterable[str]
) -> tuple[str, ...]:
    """Return W: the `given` variables and any parents of `of` in the graph, without those in `but`."""
    parents = (parent for name in of for parent in graph.parents(name)) if graph else ()
    return tuple(sorted({*given, *parents}.difference(but), key=data.index))


def rows_of(data: MultiContextData, contexts: Iterable[int]) -> Ints:
    """Return the positions of these contexts' rows."""
    return np.concatenate([np.arange(data.slices[c].start, data.slices[c].stop) for c in contexts])


def centred_ranks(columns: Floats) -> Floats:
    """Return each column's ranks, scaled into (-0.5, 0.5)."""
    return np.column_stack([uniform_ranks(column) for column in columns.T]) - 0.5


class Sample:
    """Some rows of the data. Codes and splines are kept, since many pairs condition on the same variable."""

    def __init__(self, data: MultiContextData, rows: Ints) -> None:
        self.data, self.rows = data, rows
        self._codes: dict[str, tuple[Ints, int]] = {}
        self._bases: dict[str, Floats] = {}

    def column(self, name: str) -> Floats:
        """Return the variable's values in these rows."""
        return self.data.column(name)[self.rows]

    def design(self, name: str) -> Floats:
        """Return the variable as one column, or as one for each category but the first."""
        column = self.column(name)
        categories = self.data.kind(name) is Kind.CATEGORICAL and np.ptp(column) > 0
        return dummies(column) if categories else column[:, None]

    def is_discrete(self, names: Iterable[str]) -> bool:
        """Return whether none of these variables is continuous."""
        return all(self.data.kind(name) is not Kind.CONTINUOUS for name in names)

    def cells(self, names: Iterable[str]) -> tuple[Ints, int]:
        """Return a code for each row's combination of values, and a bound on the codes."""
        cells, count = np.zeros(len(self.rows), dtype=np.int64), 1
        for name in names:
            if name not in self._codes:
                self._codes[name] = factorize(self.column(name))
            codes, levels = self._codes[name]
            cells, count = cells * levels + codes, count * levels
            if count > 2**40:
                cells, count = factorize(cells)
        return factorize(cells) if count > len(cells) else (cells, count)

    def residualiser(self, names: Sequence[str]) -> Callable[[Floats], Floats]:
        """Return a function that subtracts a fit on additive cubic splines of these variables. [ours]"""
        basis = np.hstack([np.ones((len(self.rows), 1)), *map(self._basis, names)])
        inverse = np.linalg.pinv(basis.T @ basis, rcond=1e-11, hermitian=True)

        def residuals(columns: Floats) -> Floats:
            centred = columns - columns.mean(axis=0)
            unexplained = centred - basis @ (inverse @ (basis.T @ centred))
            # Ranks would blow the rounding error of a perfect fit up into a signal.
            return unexplained * (unexplained.var(axis=0) > LEAST_OWN_VARIANCE * centred.var(axis=0))

        return residuals

    def _basis(self, name: str) -> Floats:
        basis = self._bases[name] if name in self._bases else self._splines(name)
        if len(self._bases) * basis.size < CACHED_VALUES:
            self._bases[name] = basis
        return basis

    def _splines(self, name: str) -> Floats:
        """Return a cubic spline basis of the variable, or dummies if it is discrete."""
        column = self.column(name)
        knots = np.unique(np.quantile(column, (0, *KNOT_QUANTILES, 1)))
        if self.is_discrete([name]) or len(knots) < 2:
            return dummies(column)
        padded = np.pad(knots, 3, mode="edge")
        return BSpline.design_matrix(column, padded, 3, extrapolate=True).toarray()


def factorize(values: np.ndarray) -> tuple[Ints, int]:
    """Return codes for the values, and their number. Hashing, unlike sorting, takes linear time."""
    codes, levels = pd.factorize(values)
    return codes, len(levels)

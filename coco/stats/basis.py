"""Fixed functions of a variable's parents, rich enough to regress on, and alike for every parent."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, combinations, pairwise, product, zip_longest
from math import prod

import numpy as np
from numpy.typing import DTypeLike

from coco.arrays import Floats, Ints
from coco.data import Kind, MultiContextData
from coco.stats.transforms import common_levels, robust_standardise

MAX_LEVELS = 40  # of a categorical parent; rarer ones are pooled
MAX_COSINES = 32  # of one parent
MAX_DEGREE = 5
MAX_INTERACTIONS = 120
MAX_CURVES = 12
ALL_ROWS = slice(None)

# A term is a row in the stack of a constant and all parents' `terms`.
Factors = list[range]  # stands for every product of one term from each range


class ParentBasis:
    """A basis for regressions on about `rows` rows. Order, names and units do not change its span.

    Its functions may be collinear. They are evaluated on demand, on any slice of the table's rows.
    """

    def __init__(
        self, data: MultiContextData, parents: Sequence[str], rows: float, dtype: DTypeLike = np.float64
    ) -> None:
        count = max(len(parents), 1)
        cosines = max(2, int(min(rows**0.2 * (1.5 + 2.5 / count**1.5), rows / (6 * count), MAX_COSINES)))
        self._values, self._dtype = data.values, dtype
        self._parents = [_Parent(data, name, cosines, dtype) for name in parents]
        widths = tuple(parent.widths for parent in self._parents)
        self._interactions, self._weights, self.n_slopes = _chosen_products(widths, rows)
        self.n_functions = 1 + sum(parent.n_functions for parent in self._parents) + len(self._interactions)
        self.n_weights = len(self._weights)

    def functions(self, rows: slice = ALL_ROWS) -> Floats:
        """Return a constant, smooth terms of each parent and their interactions, as functions × rows."""
        functions = np.empty((self.n_functions, len(self._values[rows])), self._dtype)
        functions[0], start = 1, 1
        for parent in self._parents:
            parent.write(rows, functions[start : start + parent.n_functions])
            start += parent.n_functions
        if len(self._interactions):
            functions[start:] = self._multiplied_out(self._interactions, rows)
        return functions

    def weights(self, rows: slice) -> Floats:
        """Return a constant, the `n_slopes` first-degree terms, and a few of the next degrees."""
        return self._multiplied_out(self._weights, rows)

    def _multiplied_out(self, products: Ints, rows: slice) -> Floats:
        """Return the values of the products, given as products × factors, on these rows."""
        constant = np.ones((1, len(self._values[rows])), self._dtype)
        terms = np.concatenate([constant, *(parent.terms(rows) for parent in self._parents)])
        values = terms[products[:, 0]]
        for factors in products.T[1:]:
            values *= terms[factors]
        return values


class _Parent:
    """The functions of one parent. `widths` counts its `terms` of degree 1, 2, …."""

    def __init__(self, data: MultiContextData, name: str, cosines: int, dtype: DTypeLike) -> None:
        self.column, self.kind, self.dtype = data.column(name), data.kind(name), dtype
        self.n_functions, n_degrees = 3 + cosines, MAX_DEGREE
        if self.kind is not Kind.CONTINUOUS:
            self.levels = common_levels(self.column, MAX_LEVELS)
            self.n_functions, n_degrees = len(self.levels), min(len(self.levels) - 1, MAX_DEGREE)
        if self.kind is Kind.CATEGORICAL:
            self.widths: tuple[int, ...] = (len(self.levels),)
            return
        self.widths = (1,) * max(n_degrees, 1)
        self.standardised = robust_standardise(self.column).astype(dtype, copy=False)
        self.first_cosine = np.cos((np.pi * data.ranks(name)).astype(dtype, copy=False))

    def write(self, rows: slice, out: Floats) -> None:
        """Write the additive functions into `out`: indicators, or three powers and cosines of the rank."""
        if self.kind is not Kind.CONTINUOUS:
            out[:] = self.levels[:, None] == self.column[rows]
            return
        out[0] = self.standardised[rows]
        np.multiply(out[0], out[0], out=out[1])
        np.multiply(out[1], out[0], out=out[2])
        _write_cosines(self.first_cosine[rows], out[3:])

    def terms(self, rows: slice) -> Floats:
        """Return the factors for products: indicators, or the value and the cosines from the second on."""
        if self.kind is Kind.CATEGORICAL:
            return (self.levels[:, None] == self.column[rows]).astype(self.dtype)
        terms = np.empty((len(self.widths), len(self.column[rows])), self.dtype)
        _write_cosines(self.first_cosine[rows], terms)
        terms[0] = self.standardised[rows]
        return terms


def _write_cosines(first: Floats, out: Floats) -> None:
    """Write cos θ, cos 2θ, … into the rows of `out`, given cos θ, by Chebyshev's recurrence."""
    out[0], twice = first, 2 * first
    before: Floats | float = 1.0
    last = first
    for wave in out[1:]:
        np.multiply(twice, last, out=wave)
        wave -= before
        before, last = last, wave


@lru_cache(maxsize=100)
def _chosen_products(widths: tuple[tuple[int, ...], ...], rows: float) -> tuple[Ints, Ints, int]:
    """Return the interactions, the weights and the number of slopes, given each parent's `widths`."""
    graded, start = [], 1
    for own in widths:
        graded.append([range(*ends) for ends in pairwise(accumulate(own, initial=start))])
        start += sum(own)
    interactions = _interactions(graded, room=min(MAX_INTERACTIONS, rows**0.5, rows / 12))
    slopes, curves = _products(graded, 1), _curves(graded, room=min(MAX_CURVES, rows / 20))
    return _listed(interactions), _listed([[range(1)], *slopes, *curves]), _count(slopes)


def _listed(chosen: Sequence[Factors]) -> Ints:
    """Return the terms of every product, as products × factors. The constant pads the shorter ones."""
    products = [terms for factors in chosen for terms in product(*factors)]
    return np.array(list(zip_longest(*products, fillvalue=0))).T


def _interactions(graded: Sequence[Sequence[range]], room: float) -> list[Factors]:
    """Return the products of several parents' terms, for as many whole degrees as there is room."""
    chosen: list[Factors] = []
    for degree in range(2, MAX_DEGREE + 1):
        crossed = [factors for factors in _products(graded, degree) if len(factors) > 1]
        if _count(chosen + crossed) > room:
            break
        chosen += crossed
    return chosen


def _curves(graded: Sequence[Sequence[range]], room: float) -> list[Factors]:
    """Return all second-degree terms, all products of two parents and all third-degree terms, if they fit."""
    squares, cubes = ([[terms] for by_degree in graded for terms in by_degree[k : k + 1]] for k in (1, 2))
    crossed = [a + b for a, b in combinations(_products(graded, 1), 2)]
    chosen: list[Factors] = []
    for wanted in (squares, crossed, cubes):
        if _count(chosen + wanted) <= room:
            chosen += wanted
    return chosen


def _products(graded: Sequence[Sequence[range]], degree: int) -> list[Factors]:
    """Return every choice of terms from different parents whose degrees add up to `degree`."""
    if degree == 0:
        return [[]]
    return [
        [terms, *rest]
        for position, by_degree in enumerate(graded)
        for used, terms in enumerate(by_degree[:degree], start=1)
        for rest in _products(graded[position + 1 :], degree - used)
    ]


def _count(products: Sequence[Factors]) -> int:
    return sum(prod(map(len, factors)) for factors in products)

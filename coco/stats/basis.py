"""Fixed functions of a variable's parents, rich enough to regress on, and alike for every parent."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from coco.arrays import Floats
from coco.data import Kind, MultiContextData
from coco.stats.transforms import common_levels, robust_standardise

MAX_LEVELS = 40  # of a categorical parent; rarer ones are pooled
MAX_COSINES = 32  # of one parent
MAX_DEGREE = 5
MAX_INTERACTIONS = 120
MAX_CURVES = 12


class _Term(NamedTuple):
    """The functions of one degree in one parent."""

    parent: int
    degree: int  # counted from zero
    width: int  # their number, which is above one only for the indicators of categories


Product = list[_Term]


@dataclass(frozen=True)
class Basis:
    """The values of functions of the parents, as functions × rows. They may be collinear."""

    functions: Floats  # a constant, smooth terms of each parent, and their interactions
    weights: Floats  # a constant, the first-degree terms, and a few of the next degrees
    slopes: int  # the number of first-degree terms


def parent_basis(data: MultiContextData, parents: Sequence[str], rows: float) -> Basis:
    """Return a basis for regressions on about `rows` rows. Order, names and units do not change its span."""
    return lazy_parent_basis(data, parents, rows)(slice(None))


def lazy_parent_basis(
    data: MultiContextData, parents: Sequence[str], rows: float, dtype: DTypeLike = np.float64
) -> Callable[[slice], Basis]:
    """Return a function that evaluates `parent_basis` on a slice of the rows, which saves memory."""
    count = max(len(parents), 1)
    cosines = max(2, int(min(rows**0.2 * (1.5 + 2.5 / count**1.5), rows / (6 * count), MAX_COSINES)))
    prepared = [_Parent(data, name, cosines, dtype) for name in parents]
    graded = [
        [_Term(position, degree, width) for degree, width in enumerate(parent.widths)]
        for position, parent in enumerate(prepared)
    ]
    interactions = _interactions(graded, room=min(MAX_INTERACTIONS, rows**0.5, rows / 12))
    slopes, curves = _products(graded, 1), _curves(graded, room=min(MAX_CURVES, rows / 20))

    def evaluate(part: slice) -> Basis:
        constant = np.ones((1, len(data.values[part])), dtype)
        terms = [parent.terms(part) for parent in prepared]
        additive = [block for blocks, _ in terms for block in blocks]
        by_degree = [blocks for _, blocks in terms]
        return Basis(
            np.concatenate([constant, *additive, *_multiplied_out(interactions, by_degree)]),
            np.concatenate([constant, *_multiplied_out(slopes + curves, by_degree)]),
            _count(slopes),
        )

    return evaluate


class _Parent:
    """What one parent's terms need to know of its whole column."""

    def __init__(self, data: MultiContextData, name: str, cosines: int, dtype: DTypeLike) -> None:
        self.column, self.kind, self.cosines, self.dtype = data.column(name), data.kind(name), cosines, dtype
        if self.kind is not Kind.CONTINUOUS:
            self.levels = common_levels(self.column, MAX_LEVELS)
        if self.kind is Kind.CATEGORICAL:
            self.widths = [len(self.levels)]
            return
        degrees = MAX_DEGREE if self.kind is Kind.CONTINUOUS else min(len(self.levels) - 1, MAX_DEGREE)
        self.widths = [1] * max(degrees, 1)
        self.standardised = robust_standardise(self.column).astype(dtype, copy=False)
        self.first_cosine = np.cos(np.pi * data.ranks(name)).astype(dtype, copy=False)

    def terms(self, part: slice) -> tuple[list[Floats], list[Floats]]:
        """Return the additive terms, and the terms of degree 1, 2, … for interactions."""
        if self.kind is Kind.CATEGORICAL:
            indicators = self._indicators(part)
            return [indicators], [indicators]
        linear = self.standardised[None, part]
        waves = _cosines(self.first_cosine[part], max(self.cosines, MAX_DEGREE))
        by_degree = [linear, *waves[1:MAX_DEGREE, None]]
        if self.kind is Kind.DISCRETE:
            return [self._indicators(part)], by_degree
        square = linear * linear
        return [linear, square, square * linear, waves[: self.cosines]], by_degree

    def _indicators(self, part: slice) -> Floats:
        return (self.levels[:, None] == self.column[part]).astype(self.dtype)


def _cosines(first: Floats, count: int) -> Floats:
    """Return cos(kθ) for k = 1 … count, given cos θ, by Chebyshev's recurrence."""
    waves = np.empty((count + 1, len(first)), first.dtype)
    waves[0], waves[1] = 1, first
    twice = 2 * first
    for k in range(2, count + 1):
        np.multiply(twice, waves[k - 1], out=waves[k])
        waves[k] -= waves[k - 2]
    return waves[1:]


def _interactions(graded: Sequence[Sequence[_Term]], room: float) -> list[Product]:
    """Return the products of several parents' terms, for as many whole degrees as there is room."""
    chosen: list[Product] = []
    for degree in range(2, MAX_DEGREE + 1):
        crossed = [factors for factors in _products(graded, degree) if len(factors) > 1]
        if _count(chosen + crossed) > room:
            break
        chosen += crossed
    return chosen


def _curves(graded: Sequence[Sequence[_Term]], room: float) -> list[Product]:
    """Return all second-degree terms, all products of two parents and all third-degree terms, if they fit."""
    squares, cubes = ([[terms] for by_degree in graded for terms in by_degree[k : k + 1]] for k in (1, 2))
    crossed = [a + b for a, b in combinations(_products(graded, 1), 2)]
    chosen: list[Product] = []
    for wanted in (squares, crossed, cubes):
        if _count(chosen + wanted) <= room:
            chosen += wanted
    return chosen


def _products(graded: Sequence[Sequence[_Term]], degree: int) -> list[Product]:
    """Return every choice of terms from different parents whose degrees add up to `degree`."""
    if degree == 0:
        return [[]]
    return [
        [terms, *rest]
        for position, by_degree in enumerate(graded)
        for used, terms in enumerate(by_degree[:degree], start=1)
        for rest in _products(graded[position + 1 :], degree - used)
    ]


def _count(products: Sequence[Product]) -> int:
    return sum(prod(term.width for term in factors) for factors in products)


def _multiplied_out(products: Sequence[Product], by_degree: Sequence[Sequence[Floats]]) -> Iterator[Floats]:
    """Yield each product's values, given those of every parent's terms."""
    for terms in products:
        block, *factors = (by_degree[term.parent][term.degree] for term in terms)
        for factor in factors:
            block = (block[:, None] * factor).reshape(-1, factor.shape[1])
        yield block

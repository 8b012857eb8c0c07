"""Fixed functions of a variable's parents, rich enough to regress on, and alike for every parent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import prod

import numpy as np

from coco.arrays import Floats
from coco.data import Kind, MultiContextData
from coco.stats.transforms import common_levels, robust_standardise

MAX_LEVELS = 40  # of a categorical parent; rarer ones are pooled
MAX_COSINES = 32  # of one parent
MAX_DEGREE = 5
MAX_INTERACTIONS = 120
MAX_CURVES = 12

Product = list[Floats]  # blocks of terms, to be multiplied out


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
    data: MultiContextData, parents: Sequence[str], rows: float
) -> Callable[[slice], Basis]:
    """Return a function that evaluates `parent_basis` on a slice of the rows, which saves memory."""
    count = max(len(parents), 1)
    cosines = max(2, int(min(rows**0.2 * (1.5 + 2.5 / count**1.5), rows / (6 * count), MAX_COSINES)))
    prepared = [_Parent(data, name, cosines) for name in parents]

    def evaluate(part: slice) -> Basis:
        constant = [np.ones((1, len(data.values[part])))]
        functions, graded = [constant], []
        for parent in prepared:
            additive, by_degree = parent.terms(part)
            functions += [[block] for block in additive]
            graded.append(by_degree)
        functions += _interactions(graded, room=min(MAX_INTERACTIONS, rows**0.5, rows / 12))
        slopes, curves = _products(graded, 1), _curves(graded, room=min(MAX_CURVES, rows / 20))
        return Basis(_stack(functions), _stack([constant, *slopes, *curves]), _count(slopes))

    return evaluate


class _Parent:
    """What one parent's terms need to know of its whole column."""

    def __init__(self, data: MultiContextData, name: str, cosines: int) -> None:
        self.column, self.kind, self.cosines = data.column(name), data.kind(name), cosines
        if self.kind is not Kind.CONTINUOUS:
            self.levels = common_levels(self.column, MAX_LEVELS)
        if self.kind is not Kind.CATEGORICAL:
            self.standardised = robust_standardise(self.column)
            self.first_cosine = np.cos(np.pi * data.ranks(name))

    def terms(self, part: slice) -> tuple[list[Floats], list[Floats]]:
        """Return the additive terms, and the terms of degree 1, 2, … for interactions."""
        if self.kind is Kind.CATEGORICAL:
            indicators = self._indicators(part)
            return [indicators], [indicators]
        linear = self.standardised[None, part]
        waves = _cosines(self.first_cosine[part], max(self.cosines, MAX_DEGREE))
        by_degree = [linear, *waves[1:MAX_DEGREE, None]]
        if self.kind is Kind.DISCRETE:
            return [self._indicators(part)], by_degree[: max(len(self.levels) - 1, 1)]
        square = linear * linear
        return [linear, square, square * linear, waves[: self.cosines]], by_degree

    def _indicators(self, part: slice) -> Floats:
        return (self.levels[:, None] == self.column[part]).astype(float)


def _cosines(first: Floats, count: int) -> Floats:
    """Return cos(kθ) for k = 1 … count, given cos θ, by Chebyshev's recurrence."""
    waves = np.empty((count + 1, len(first)))
    waves[0], waves[1] = 1, first
    twice = 2 * first
    for k in range(2, count + 1):
        np.multiply(twice, waves[k - 1], out=waves[k])
        waves[k] -= waves[k - 2]
    return waves[1:]


def _interactions(graded: Sequence[Sequence[Floats]], room: float) -> list[Product]:
    """Return the products of several parents' terms, for as many whole degrees as there is room."""
    chosen: list[Product] = []
    for degree in range(2, MAX_DEGREE + 1):
        crossed = [factors for factors in _products(graded, degree) if len(factors) > 1]
        if _count(chosen + crossed) > room:
            break
        chosen += crossed
    return chosen


def _curves(graded: Sequence[Sequence[Floats]], room: float) -> list[Product]:
    """Return all second-degree terms, all products of two parents and all third-degree terms, if they fit."""
    squares, cubes = ([[terms] for by_degree in graded for terms in by_degree[k : k + 1]] for k in (1, 2))
    crossed = [a + b for a, b in combinations(_products(graded, 1), 2)]
    chosen: list[Product] = []
    for wanted in (squares, crossed, cubes):
        if _count(chosen + wanted) <= room:
            chosen += wanted
    return chosen


def _products(graded: Sequence[Sequence[Floats]], degree: int) -> list[Product]:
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
    return sum(prod(map(len, factors)) for factors in products)


def _stack(products: Sequence[Product]) -> Floats:
    blocks = []
    for block, *factors in products:
        for factor in factors:
            block = (block[:, None] * factor).reshape(-1, factor.shape[1])
        blocks.append(block)
    return np.concatenate(blocks)

"""Fixed functions of a variable's parents, rich enough to regress on, and alike for every parent."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import prod

import numpy as np

from coco.arrays import Floats
from coco.data import Kind, MultiContextData
from coco.stats.transforms import indicators, robust_standardise

MAX_LEVELS = 40  # of a categorical parent; rarer ones are pooled
MAX_COSINES = 32  # of one parent
MAX_DEGREE = 5
MAX_INTERACTIONS = 120
MAX_CURVES = 12

Product = list[Floats]  # blocks of terms, to be multiplied out


@dataclass(frozen=True)
class Basis:
    """Each array is functions × rows. They may be collinear."""

    functions: Floats  # a constant, smooth terms of each parent, and their interactions
    weights: Floats  # a constant, the first-degree terms, and a few of the next degrees
    slopes: int  # the number of first-degree terms


def parent_basis(data: MultiContextData, parents: Sequence[str], rows: float) -> Basis:
    """A basis sized for regressions on about `rows` rows. Unchanged in span by order, names and units."""
    count = max(len(parents), 1)
    cosines = max(2, int(min(rows**0.2 * (1.5 + 2.5 / count**1.5), rows / (6 * count), MAX_COSINES)))
    constant = [np.ones((1, len(data.values)))]
    functions, graded = [constant], []
    for parent in parents:
        terms, by_degree = _terms(data, parent, cosines)
        functions += [[block] for block in terms]
        graded.append(by_degree)

    room = min(MAX_INTERACTIONS, rows**0.5, rows / 12)
    for degree in range(2, MAX_DEGREE + 1):
        crossed = [factors for factors in _products(graded, degree) if len(factors) > 1]
        if (room := room - _count(crossed)) < 0:
            break
        functions += crossed

    slopes, curves = _products(graded, 1), list[Product]()
    squares, cubes = ([[terms] for by_degree in graded for terms in by_degree[k : k + 1]] for k in (1, 2))
    for wanted in (squares, [a + b for a, b in combinations(slopes, 2)], cubes):
        if _count(curves + wanted) <= min(MAX_CURVES, rows / 20):
            curves += wanted
    return Basis(_stack(functions), _stack([constant, *slopes, *curves]), _count(slopes))


def _terms(data: MultiContextData, parent: str, cosines: int) -> tuple[list[Floats], list[Floats]]:
    """One parent's additive terms, and its terms of degree 1, 2, … for interactions."""
    column = data.column(parent)
    if data.kind(parent) is Kind.CATEGORICAL:
        levels = indicators(column, MAX_LEVELS)
        return [levels], [levels]
    linear = robust_standardise(column)[None]
    waves = _cosines(data.ranks(parent), max(cosines, MAX_DEGREE))
    by_degree = [linear, *waves[1:MAX_DEGREE, None]]
    if data.kind(parent) is Kind.DISCRETE:
        levels = indicators(column, MAX_LEVELS)
        return [levels], by_degree[: max(len(levels) - 1, 1)]
    square = linear * linear
    return [linear, square, square * linear, waves[:cosines]], by_degree


def _cosines(ranks: Floats, count: int) -> Floats:
    """cos(kπ · rank) for k = 1 … count, by Chebyshev's recurrence."""
    waves = np.empty((count + 1, len(ranks)))
    waves[0], waves[1] = 1, np.cos(np.pi * ranks)
    twice = 2 * waves[1]
    for k in range(2, count + 1):
        np.multiply(twice, waves[k - 1], out=waves[k])
        waves[k] -= waves[k - 2]
    return waves[1:]


def _products(graded: Sequence[Sequence[Floats]], degree: int) -> list[Product]:
    """Every choice of terms from different parents whose degrees add up to `degree`."""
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
    stacked, start = np.empty((_count(products), products[0][0].shape[1])), 0
    for block, *factors in products:
        for factor in factors:
            block = (block[:, None] * factor).reshape(-1, factor.shape[1])
        stacked[start : (start := start + len(block))] = block
    return stacked

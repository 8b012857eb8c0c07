"""Fixed functions of a variable's parents, rich enough to regress on, and alike for every parent."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from coco.arrays import Floats
from coco.data import Kind, MultiContextData

MAX_LEVELS = 40  # of a categorical parent; rarer ones are pooled
MAX_DEGREE = 6
MAX_INTERACTIONS = 70
MAX_CURVES = 12


@dataclass(frozen=True)
class Basis:
    """Each array is functions × rows. They may be collinear."""

    functions: Floats  # a constant, smooth terms of each parent, and their interactions
    slopes: Floats  # the first-degree terms
    curves: Floats  # a few terms of the next degrees


def tamed(values: Floats) -> Floats:
    """Standardised, with far outliers drawn in on a log scale. Free of units, and linear in the bulk."""
    ordered = np.sort(values)
    tenth = len(values) // 10
    low, high = ordered[tenth], ordered[-1 - tenth]
    if high > low:
        values = (values - (low + high) / 2) / (high - low)
        far = np.abs(values) > 2
        values[far] = np.sign(values[far]) * (2 + np.log(np.abs(values[far]) - 1))
    centred = values - values.mean()
    return centred / centred.std() if ordered[-1] > ordered[0] else np.zeros(len(values))


def indicators(codes: Floats, most: int) -> Floats:
    """Levels × rows, for the `most` commonest levels. Levels that tie at the cut all go."""
    levels, counts = np.unique(codes, return_counts=True)
    floor = np.sort(counts)[-most - 1] if len(levels) > most else 0
    return (levels[counts > floor, None] == codes).astype(float)


def parent_basis(data: MultiContextData, parents: Sequence[str], rows: float) -> Basis:
    """A basis sized for regressions on about `rows` rows. Unchanged in span by order, names and units."""
    cosines = int(np.clip(min(2 * rows**0.2, rows / (6 * max(len(parents), 1))), 2, 24))
    own, graded = [np.ones((1, len(data.values)))], []
    for parent in parents:
        terms, by_degree = _terms(data, parent, cosines)
        own.append(terms)
        graded.append(by_degree)

    interactions: list[Floats] = []
    for degree in range(2, MAX_DEGREE + 1):
        crossed = [factors for factors in _products(graded, degree) if len(factors) > 1]
        if _count(crossed) + sum(map(len, interactions)) > min(MAX_INTERACTIONS, rows / 12):
            break
        interactions += map(_multiply, crossed)

    curves: list[list[Floats]] = []
    for degree in (2, 3):
        products = _products(graded, degree)
        for wanted in ([f for f in products if len(f) == 1], [f for f in products if len(f) == degree == 2]):
            if _count(curves + wanted) <= min(MAX_CURVES, rows / 20):
                curves += wanted
    none = own[0][:0]
    return Basis(
        functions=np.concatenate(own + interactions),
        slopes=np.concatenate([none, *(by_degree[0] for by_degree in graded)]),
        curves=np.concatenate([none, *map(_multiply, curves)]),
    )


def _terms(data: MultiContextData, parent: str, cosines: int) -> tuple[Floats, list[Floats]]:
    """One parent's additive terms, and its terms of degree 1, 2, … for products with other parents."""
    column = data.column(parent)
    if data.kind(parent) is Kind.CATEGORICAL:
        levels = indicators(column, MAX_LEVELS)
        return levels, [levels]
    linear = tamed(column)
    waves = chebvander(np.cos(np.pi * data.ranks(parent)), max(cosines, MAX_DEGREE)).T[1:]  # cos(kπ · rank)
    by_degree = [linear[None], *waves[1:MAX_DEGREE, None]]
    if data.kind(parent) is Kind.DISCRETE:
        levels = indicators(column, MAX_LEVELS)
        return levels, by_degree[: max(len(levels) - 1, 1)]
    square = linear * linear
    return np.concatenate([[linear, square, square * linear], waves[:cosines]]), by_degree


def _products(graded: Sequence[Sequence[Floats]], degree: int) -> list[list[Floats]]:
    """Every choice of terms from different parents whose degrees add up to `degree`."""
    if degree == 0:
        return [[]]
    return [
        [terms, *rest]
        for position, by_degree in enumerate(graded)
        for used, terms in enumerate(by_degree[:degree], start=1)
        for rest in _products(graded[position + 1 :], degree - used)
    ]


def _count(products: Sequence[Sequence[Floats]]) -> int:
    return sum(prod(map(len, factors)) for factors in products)


def _multiply(factors: Sequence[Floats]) -> Floats:
    product = factors[0]
    for factor in factors[1:]:
        product = (product[:, None] * factor).reshape(-1, factor.shape[1])
    return product

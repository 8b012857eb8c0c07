"""Regression on a variable's parents, with no model of how they act."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice
from math import prod

import numpy as np

from coco.arrays import Floats
from coco.data import Kind
from coco.plus.panel import TERMS, Panel

MAX_FUNCTIONS = 120
ROWS_PER_FUNCTION = 8


class Regression:
    """Least squares on functions of the parents. Each block has its own coefficients for as many functions
    as its rows allow; the blocks share those of the rest."""

    def __init__(self, panel: Panel, parents: Sequence[int]) -> None:
        levels = [panel.levels(parent) for parent in parents if panel.kinds[parent] is Kind.CATEGORICAL]
        room = max(min(MAX_FUNCTIONS, panel.rows // ROWS_PER_FUNCTION), len(parents))
        functions = [panel.mask, *islice(_functions([panel.terms(parent) for parent in parents]), room)]
        functions[1 + len(parents) : 1 + len(parents)] = [f for each in levels for f in each.swapaxes(0, 1)]
        self.basis = np.stack(functions, axis=1, dtype=np.float64)
        own = np.clip(panel.sizes // ROWS_PER_FUNCTION, 1, len(functions))
        width = own.max()
        is_own = np.arange(width) < own[:, None]
        gram = self.basis @ self.basis.swapaxes(1, 2)
        ridge = np.where(is_own, 1e-6, 1e12)[:, :, None] * np.eye(width)
        self.inverse = np.linalg.inv(gram[:, :width, :width] + ridge)
        self.absorbed = self.inverse @ gram[:, :width]
        left = (gram - gram[:, :, :width] @ self.absorbed).sum(axis=0)
        self.shared = np.linalg.inv(left + 1e-3 * np.eye(len(left)))
        fitted = np.einsum("bii->b", self.absorbed[:, :, :width]) - 1
        self.used = (1 + fitted) / panel.sizes + np.sum(self.shared * left) / panel.rows

    def residuals(self, targets: Floats) -> Floats:
        width = self.inverse.shape[1]
        moments = targets @ self.basis.swapaxes(1, 2)
        shared = (moments - moments[:, :, :width] @ self.absorbed).sum(axis=0) @ self.shared
        coefficients = np.tile(shared, (len(targets), 1, 1))
        coefficients[:, :, :width] += moments[:, :, :width] @ self.inverse - shared @ self.absorbed.swapaxes(
            1, 2
        )
        return targets - coefficients @ self.basis


def _functions(terms: Sequence[Floats]) -> Iterator[Floats]:
    """Smooth terms of each parent and their products, the most needed first."""

    def single(degrees: range) -> Iterator[Floats]:
        return (each[:, degree] for degree in degrees for each in terms)

    def crossed(*degrees: int) -> Iterator[Floats]:
        for chosen in combinations(terms, len(degrees)):
            yield prod(
                (each[:, degree] for each, degree in zip(chosen, degrees, strict=True)), start=np.ones(1)
            )

    return chain(
        single(range(4)),
        crossed(0, 0),
        single(range(4, TERMS)),
        *(
            crossed(*degrees)
            for degrees in [(0, 1), (1, 0), (1, 1), (0, 0, 0), (0, 2), (2, 0), (1, 2), (2, 1), (2, 2)]
        ),
    )

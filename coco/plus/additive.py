"""Additive mechanisms: each parent acts through one curve, whose weight may differ between contexts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coco.arrays import Floats
from coco.plus.panel import TERMS, Panel

PENALTY = 1.25  # nats for each parameter
PRIOR_ROWS = 3  # pull each block's noise variance towards the common one
WEIGHT_PRIOR = 1.0  # pulls each block's weights towards one
CURVE_RIDGE = 1.0


@dataclass(frozen=True)
class Mechanism:
    parents: tuple[int, ...]
    curves: Floats  # parents × TERMS
    weights: Floats  # blocks × parents
    variances: Floats  # of the noise, in each block
    score: float  # Gaussian log-likelihood, less the penalty


class Moments:
    """Sums of products of the variables' terms in each block: all that a fit needs."""

    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self.terms = [panel.centred(panel.terms(variable)) for variable in range(len(panel))]
        self.edge_cost = PENALTY * (TERMS + len(panel.sizes) - 1)
        self._products: dict[tuple[int, int], Floats] = {}
        self._fits: dict[tuple[int, tuple[int, ...]], Mechanism] = {}

    def product(self, a: int, b: int) -> Floats:
        if (a, b) not in self._products:
            self._products[a, b] = self.terms[a] @ self.terms[b].swapaxes(1, 2)
            self._products[b, a] = self._products[a, b].swapaxes(1, 2)
        return self._products[a, b]

    def mechanism(self, variable: int, parents: Sequence[int]) -> Mechanism:
        key = variable, tuple(sorted(parents))
        if key not in self._fits:
            self._fits[key] = self.fit(*key)
        return self._fits[key]

    def fit(self, variable: int, parents: tuple[int, ...], start: Mechanism | None = None) -> Mechanism:
        """By alternating least squares on curves and weights."""
        sizes, count = self.panel.sizes, len(parents)
        total = self.product(variable, variable)[:, 0, 0]
        curves = np.zeros((count, TERMS))
        weights = start.weights if start else np.ones((len(sizes), count))
        variances = start.variances if start else self._variances(total)
        if parents:
            gram = np.array([[self.product(a, b) for b in parents] for a in parents])
            moments = np.array([self.product(parent, variable)[:, :, 0] for parent in parents])
            for _ in range(1 if start else 2):
                scaled = weights.T / variances
                pooled = (scaled[:, None] * weights.T)[:, :, None] @ gram.reshape(
                    count, count, len(sizes), -1
                )
                pooled = pooled.reshape(count, count, TERMS, TERMS).swapaxes(1, 2).reshape(count * TERMS, -1)
                pooled.flat[:: len(pooled) + 1] += CURVE_RIDGE
                curves = np.linalg.solve(pooled, (scaled[:, None] @ moments).ravel()).reshape(count, TERMS)
                outer = (curves[:, None, :, None] * curves[:, None]).reshape(count, count, -1, 1)
                between = (gram.reshape(count, count, len(sizes), -1) @ outer)[..., 0].transpose(2, 0, 1)
                towards = (moments @ curves[:, :, None]).swapaxes(0, 1)
                prior = WEIGHT_PRIOR * variances[:, None, None]
                solved = np.linalg.solve(between + prior * np.eye(count), towards + prior)
                weights = solved[:, :, 0]
                variances = self._variances(
                    total - (solved * (2 * towards - between @ solved)).sum(axis=(1, 2))
                )
        score = -0.5 * float(sizes @ np.log(variances)) - count * self.edge_cost
        return Mechanism(parents, curves, weights, variances, score)

    def _variances(self, squares: Floats) -> Floats:
        sizes = self.panel.sizes
        return (squares + PRIOR_ROWS * squares.sum() / sizes.sum()) / (sizes + PRIOR_ROWS) + 1e-6

"""A hidden cause inside an additive model: its fit, and the test of who its children are."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coco.arrays import Floats
from coco.graphs.dags import Parents
from coco.plus.models.additive import AdditiveModels, spacing_entropy
from coco.plus.models.factor import Factor, best_factor
from coco.plus.models.residuals import Residual, Residuals, shape_features
from coco.plus.models.table import orthonormal
from coco.plus.within.covariance_measure import ProductTests
from coco.plus.within.independence import summary_test

LEAK = 0.02  # the correlation that a parent may have with its children's summary, through fitting error
# Of an edge's cost, for a child: the fit understates the effect on one that it has not yet seen.
DISCOUNT = 0.4


@dataclass(frozen=True)
class FittedCause:
    observed: AdditiveModels
    parents: Parents  # observed ones
    children: tuple[int, ...]
    left: tuple[Floats, ...]  # of each child, once its observed parents' effects are taken out
    factor: Factor

    @classmethod
    def fit(
        cls,
        observed: AdditiveModels,
        parents: Parents,
        children: tuple[int, ...],
        earlier: "FittedCause | None" = None,
        restart: bool = True,
    ) -> "FittedCause":
        """One round. An earlier one keeps the cause's effects from being credited to observed parents."""
        left = tuple((earlier or observed).residual(child, parents[child]) for child in children)
        factor = best_factor(observed.table, left, earlier.factor if earlier else None, restart)
        return cls(observed, parents, children, left, factor)

    @cached_property
    def _moments(self) -> AdditiveModels:
        return self.observed.extended(*self.factor.expected())

    def best_score(self, variable: int, parents: tuple[int, ...]) -> float:
        """With the cause as one more parent or without it, whichever is better."""
        with_cause = self._moments.score(variable, (*parents, len(self.parents)))
        return max(with_cause + DISCOUNT * self.observed.edge_cost, self.observed.score(variable, parents))

    def residual(self, variable: int, parents: tuple[int, ...]) -> Floats:
        """The variable's noise plus the cause's effect on it."""
        return self._moments.residual(variable, (*parents, len(self.parents)))

    @cached_property
    def gain(self) -> float:
        """In penalised log-likelihood, over the same graph without the cause."""
        observed, total = self.observed, self.factor.gain
        for child, left in zip(self.children, self.left, strict=True):
            total -= spacing_entropy(observed.table, left) + observed.edge_cost * (
                len(self.parents[child]) + 1
            )
            total -= observed.likelihood(child, self.parents[child]) - observed.prior(
                child, self.parents[child]
            )
        return total

    def membership(self, variable: int, residuals: Residuals) -> tuple[Residual, ProductTests]:
        """Test a variable's residual against what the other children say about the cause."""
        is_parent = any(variable in self.parents[child] for child in self.children)
        proxies = self.factor.proxies(np.array(self.children) != variable)
        return summary_test(residuals, variable, self.parents[variable], proxies, LEAK if is_parent else 0)

    def misfit(self, among: Iterable[int], residuals: Residuals) -> float:
        """In nats: how far the value, spread and skew of what the model leaves still follow the parents."""
        table, total = residuals.table, 0.0
        for variable in sorted(among):
            if parents := self.parents[variable]:
                shapes = table.centred(shape_features(self._leftover(variable), table.mask))
                features = orthonormal(shapes, table.sizes)
                regression = residuals.regression(variable, parents)
                before = _variances(features, table.rows - len(table.sizes))
                after = _variances(regression.residuals(features), table.sizes @ (1 - regression.used))
                total += table.rows / 2 * float(np.log(before / after).sum())
        return total

    def _leftover(self, variable: int) -> Floats:
        if variable in self.children:
            return self.factor.surprise(self.children.index(variable))
        return self.observed.residual(variable, self.parents[variable])


def _variances(features: Floats, freedom: float) -> Floats:
    return ((features**2).sum(axis=(0, 2)) + 1) / max(freedom, 1)

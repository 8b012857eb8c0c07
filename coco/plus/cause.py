"""A hidden cause inside an additive model: its fit, and the test of who its children are."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coco.arrays import Floats
from coco.plus.additive import Moments
from coco.plus.factor import Factor, fit_factor, starts
from coco.plus.panel import orthonormal
from coco.plus.products import Stack, Tests, mean_test, product_tests
from coco.plus.residuals import FEATURES, Residual, Residuals, shape_features
from coco.plus.search import Parents, adjacency

# Of an edge's cost, for a child: the fit understates the effect on one that it has not yet seen.
DISCOUNT = 0.4


@dataclass(frozen=True)
class Cause:
    observed: Moments
    parents: Parents  # observed ones
    children: tuple[int, ...]
    left: tuple[Floats, ...]  # of each child, once its observed parents' effects are taken out
    factor: Factor

    @classmethod
    def fit(
        cls,
        observed: Moments,
        parents: Parents,
        children: tuple[int, ...],
        earlier: "Cause | None" = None,
        restart: bool = True,
    ) -> "Cause":
        """One round. An earlier one keeps the cause's effects from being credited to observed parents."""
        panel = observed.panel
        left = tuple((earlier or observed).residual(child, parents[child]) for child in children)
        scores = np.stack([panel.normal_scores(values) for values in left], axis=1)
        posteriors = [earlier.factor.posterior] if earlier else []
        if restart:
            posteriors += starts(panel, scores)
        factor = max((fit_factor(panel, scores, start) for start in posteriors), key=lambda fit: fit.gain)
        return cls(observed, parents, children, left, factor)

    @cached_property
    def _moments(self) -> Moments:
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
            total -= observed.panel.entropy(left) + observed.edge_cost * (len(self.parents[child]) + 1)
            total -= observed.likelihood(child, self.parents[child])
        return total

    def membership(self, residuals: Residuals, leak: float) -> Tests:
        """For each variable: does its residual depend on what the other variables say about the cause?

        A parent of the children leaks into what they say, through the error in its fitted effects. So it is
        allowed a correlation of `leak`.
        """
        panel = residuals.panel
        allowance = np.where(adjacency(self.parents)[list(self.children)].any(axis=0), leak, 0.0)
        own, proxies, means = [], [], []
        for variable, parents in enumerate(self.parents):
            regression = residuals.regression(parents)
            unpredicted = regression.residuals(self._proxies(variable))
            own.append(residuals.of(variable, parents))
            proxies.append(Residual(orthonormal(unpredicted[:, :FEATURES], panel.sizes), regression.used))
            means.append(mean_test(own[-1], unpredicted, panel.rows, allowance[variable]))
        tests = product_tests(Stack.of(own), Stack.of(proxies), panel.sizes, allowance)
        pvalues, strength = np.transpose(means)
        pvalues = np.minimum(2 * np.minimum(tests.pvalues, pvalues), 1)
        return Tests(pvalues, np.maximum(tests.strength, strength), tests.by_block)

    def _proxies(self, variable: int) -> Floats:
        return self.factor.proxies(self.children.index(variable) if variable in self.children else None)

    def unexplained(self, parent: int, residuals: Residuals) -> float:
        """How strongly the children of a variable still depend on it, once the cause is accounted for."""
        panel = residuals.panel
        surprises = [
            residuals.given(shape_features(panel, self.factor.surprise(position)), ())
            for position, child in enumerate(self.children)
            if parent in self.parents[child]
        ]
        own = Stack.of([residuals.of(parent, self.parents[parent])])
        return float(product_tests(own, Stack.of(surprises), panel.sizes).strength.sum())

    def misfit(self, among: Iterable[int], residuals: Residuals) -> float:
        """In nats: how far the value, spread and skew of what the model leaves still follow the parents."""
        panel, total = residuals.panel, 0.0
        for variable in sorted(among):
            if parents := self.parents[variable]:
                features = orthonormal(
                    panel.centred(shape_features(panel, self._leftover(variable))), panel.sizes
                )
                regression = residuals.regression(parents)
                before = _variances(features, panel.rows - len(panel.sizes))
                after = _variances(regression.residuals(features), panel.sizes @ (1 - regression.used))
                total += panel.rows / 2 * float(np.log(before / after).sum())
        return total

    def _leftover(self, variable: int) -> Floats:
        if variable in self.children:
            return self.factor.surprise(self.children.index(variable))
        return self.observed.residual(variable, self.parents[variable])


def _variances(features: Floats, freedom: float) -> Floats:
    return ((features**2).sum(axis=(0, 2)) + 1) / max(freedom, 1)

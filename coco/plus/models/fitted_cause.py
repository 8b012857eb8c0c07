"""A hidden cause inside an additive model of the observed variables."""

from dataclasses import dataclass
from functools import cached_property

from coco.arrays import Floats
from coco.graphs.dags import Parents
from coco.plus.models.additive import AdditiveModels, spacing_entropy
from coco.plus.models.factor import Factor, best_factor

# Of an edge's penalty, for a child: the fit understates the effect on one that it has not yet seen.
DISCOUNT = 0.4


@dataclass(frozen=True)
class FittedCause:
    """A DAG of the observed variables, and a factor that is fitted to the residuals of some of them."""

    observed: AdditiveModels
    parents: Parents
    children: tuple[int, ...]
    residuals: tuple[Floats, ...]  # of each child, given its observed parents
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
        """Fit the factor once. An earlier fit keeps its effects from being credited to observed parents."""
        residuals = tuple((earlier or observed).residual(child, parents[child]) for child in children)
        factor = best_factor(observed.table, residuals, earlier.factor if earlier else None, restart)
        return cls(observed, parents, children, residuals, factor)

    @cached_property
    def _with_cause(self) -> AdditiveModels:
        return self.observed.extended(*self.factor.expected())

    def best_score(self, variable: int, parents: tuple[int, ...]) -> float:
        """Return the score with the cause as one more parent or without it, whichever is better."""
        with_cause = self._with_cause.score(variable, (*parents, len(self.parents)))
        return max(with_cause + DISCOUNT * self.observed.edge_cost, self.observed.score(variable, parents))

    def residual(self, variable: int, parents: tuple[int, ...]) -> Floats:
        """Return the variable's noise plus the cause's effect on it."""
        return self._with_cause.residual(variable, (*parents, len(self.parents)))

    def noise(self, variable: int) -> Floats:
        """Return what neither the variable's observed parents nor the cause explain of it."""
        if variable in self.children:
            return self.factor.prediction_error(self.children.index(variable))
        return self.observed.residual(variable, self.parents[variable])

    @cached_property
    def gain(self) -> float:
        """The penalised log-likelihood that the cause adds to the same DAG."""
        observed, total = self.observed, self.factor.gain
        for child, residual in zip(self.children, self.residuals, strict=True):
            parents = self.parents[child]
            with_cause = -spacing_entropy(observed.table, residual) - observed.edge_cost * (len(parents) + 1)
            without_cause = observed.likelihood(child, parents) - observed.prior(child, parents)
            total += with_cause - without_cause
        return total

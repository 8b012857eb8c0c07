"""How far a model with a fitted hidden cause leads the best DAG without one."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from coco.graphs.dags import Parents
from coco.plus.models.additive import AdditiveModels
from coco.plus.models.fitted_cause import FittedCause
from coco.plus.models.residuals import Residuals
from coco.plus.no_graph.checks import remaining_misfit
from coco.plus.within.independence import independence_tests

REFERENCE_ROWS = 5000  # with more rows, leads are scaled down by the root of the ratio
USUAL_MISFIT = 0.05  # nats a row that even additive data leaves, in its far tails
MISFIT_WEIGHT = 3
SAVED_EDGE = 40  # nats for each edge that a cause saves beyond its own
SPENT_EDGE = 25  # nats for each edge that it needs more than the DAG
ADEQUATE_DAG = 3  # times as much lead is needed over a DAG that has fewer edges and passes its tests
SEARCH_LEVEL = 0.005  # of the tests that steer the search; fixed, so that its path does not depend on alpha


@dataclass(frozen=True)
class Comparison:
    """The DAG that a hidden cause has to beat."""

    additive: AdditiveModels
    residuals: Residuals
    dag: Parents
    free: frozenset[int]  # the variables whose parents may change
    eligible: list[int]  # those of them that a fitted cause may act on

    @property
    def rows(self) -> int:
        return self.additive.table.rows

    def lead(self, cause: FittedCause) -> float:
        """Return the penalised log-likelihood by which the model with the cause beats the DAG.

        Where all is linear and normal, enough edges fit exactly as well as a cause. What speaks for it then
        is that it needs fewer.
        """
        fit = cause.gain + self.additive.total(cause.parents) - self.additive.total(self.dag)
        return fit + max(self._saved_edges(cause), 0) * SAVED_EDGE * self._scale

    def misfit(self, cause: FittedCause) -> float:
        """Return the nats that the model with the cause leaves unexplained, beyond the usual."""
        return max(remaining_misfit(cause, self.free, self.residuals) - USUAL_MISFIT * self.rows, 0)

    def evidence(self, cause: FittedCause, children: tuple[int, ...]) -> float:
        """Return the lead at the reference number of rows, less what speaks against the cause.

        A hidden variable also gains by patching up mechanisms that are not additive. It then leaves much
        of their misfit, or its children keep their edges.
        """
        pairs = combinations([child for child in children if child in cause.children], 2)
        if sum(a not in cause.parents[b] and b not in cause.parents[a] for a, b in pairs) < 2:
            return 0.0
        spent_edges = max(-self._saved_edges(cause), 0)
        penalty = MISFIT_WEIGHT * self.misfit(cause) + spent_edges * SPENT_EDGE * self._scale
        lead = (self.lead(cause) - penalty) / self._scale
        if lead > 0 and spent_edges:
            tests = independence_tests(self.residuals, self.dag)
            if tests.corrected[np.ix_(children, children)].min() > np.log(SEARCH_LEVEL):
                return lead / ADEQUATE_DAG
        return lead

    def _saved_edges(self, cause: FittedCause) -> int:
        """Return how many fewer edges the model has than the DAG, counting those from the cause."""
        return sum(map(len, self.dag)) - sum(map(len, cause.parents)) - len(cause.children)

    @property
    def _scale(self) -> float:
        return max(self.rows / REFERENCE_ROWS, 1) ** 0.5

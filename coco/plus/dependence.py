"""Tests of the independences that a DAG implies. Given a graph, nothing else can raise an alarm."""

from dataclasses import dataclass

import numpy as np

from coco.arrays import Bools, Floats
from coco.parallel import each
from coco.plus.products import Stack, product_tests
from coco.plus.residuals import Residuals
from coco.plus.search import Parents, adjacency, ancestry

HARMLESS_MISFIT = 0.06  # of a pair together
MISFIT_ALLOWANCE = 0.6  # correlation allowed for each unit of misfit beyond that


@dataclass(frozen=True)
class Dependence:
    """Each matrix is variables × variables and symmetric."""

    parents: Parents
    tested: Bools
    raw: Floats  # p-values, each for itself
    strength: Floats
    misfits: Floats  # of each variable

    @property
    def pvalues(self) -> Floats:
        """Corrected for the number of tests (Bonferroni). 1 where there is no test."""
        return np.where(self.tested, np.minimum(self.raw * self.tested.sum() / 2, 1), 1)


@dataclass(frozen=True)
class Independences:
    """A variable's residual is independent of everything but its descendants.

    Across an edge a → b, that leaves something to test only if a has a parent that b lacks.
    """

    residuals: Residuals
    across_edges: bool
    allow_misfit: bool

    def test(self, parents: Parents, earlier: Dependence | None = None) -> Dependence:
        """Tests are taken over from `earlier` where neither variable's parents have changed."""
        residuals, count, sizes = self.residuals, len(parents), self.residuals.panel.sizes

        def misfit(variable: int) -> float:
            residuals.of(variable, parents[variable])
            return residuals.misfit(variable, parents[variable]) if self.allow_misfit else 0.0

        misfits = np.array(each(misfit, range(count), "Residuals"))
        ancestors = ancestry(parents).astype(float)
        related = ancestors @ ancestors.T > 0  # otherwise even badly fitted residuals are independent
        allowance = (
            related * MISFIT_ALLOWANCE * np.maximum(np.add.outer(misfits, misfits) - HARMLESS_MISFIT, 0)
        )
        stack = Stack.of([residuals.of(*family) for family in enumerate(parents)])
        raw = earlier.raw.copy() if earlier else np.ones((count, count))
        strength = earlier.strength.copy() if earlier else np.zeros((count, count))

        def run(b: int, others: slice | list[int], against: Stack) -> None:
            tests = product_tests(stack[b : b + 1], against, sizes, allowance[b, others])
            raw[b, others] = raw[others, b] = tests.pvalues
            strength[b, others] = strength[others, b] = tests.strength

        changed = {v for v in range(count) if not earlier or earlier.parents[v] != parents[v]}
        for b in sorted(changed):
            others = slice(count if earlier else b + 1)
            run(b, others, stack[others])
        tested = ~(adjacency(parents) | adjacency(parents).T | np.eye(count, dtype=bool))
        for b, causes in enumerate(parents):
            across = [a for a in causes if self.across_edges and not set(parents[a]) <= set(causes)]
            tested[b, across] = tested[across, b] = True
            if across and changed & {b, *across}:
                unpredicted = [residuals.given(residuals.of(a, parents[a]).features, causes) for a in across]
                run(b, across, Stack.of(unpredicted))
        return Dependence(parents, tested, raw, strength, misfits)

"""The test within contexts: a variable's residual is independent of everything but its descendants."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from coco.arrays import Bools, Floats, Ints
from coco.graphs.dags import Parents, ancestry, causal_order
from coco.parallel import progress
from coco.plus.models.residuals import Residuals, unpredicted
from coco.plus.within.covariance_measure import ProductTests, ResidualStack, product_tests, z_scores


@dataclass(frozen=True)
class IndependenceTests:
    """The tests of the independences that a DAG implies. Each matrix is symmetric, over the variables."""

    parents: Parents
    tested: Bools
    log_pvalues: Floats  # each for itself, and 0 where there is no test
    correlations: Floats
    features: Ints  # the feature of the row's variable that shows the dependence; not symmetric
    varies: Bools  # whether it shows best context by context

    @cached_property
    def is_linear(self) -> Bools:
        """The pairs whose clearest dependence is one correlation of their values."""
        return (self.features == 0) & (self.features.T == 0) & ~self.varies

    @classmethod
    def untested(cls, parents: Parents) -> "IndependenceTests":
        """Return the results where no pair has a test."""
        zeros = np.zeros((len(parents),) * 2)
        return cls(parents, zeros > 0, zeros, zeros, zeros.astype(np.int64), zeros > 0)

    def only(self, pairs: Bools) -> "IndependenceTests":
        """Return the tests of these pairs alone."""
        tested = self.tested & pairs
        return replace(self, tested=tested, log_pvalues=self.log_pvalues * tested)

    @cached_property
    def corrected(self) -> Floats:
        """The log p-values with Bonferroni's correction for the number of tests."""
        return np.minimum(self.log_pvalues + np.log(max(self.tested.sum() // 2, 1)), 0)

    @cached_property
    def z(self) -> Floats:
        """The uncorrected z-scores."""
        return z_scores(self.log_pvalues)


def independence_tests(
    residuals: Residuals, parents: Parents, earlier: IndependenceTests | None = None
) -> IndependenceTests:
    """Test each variable against those before it. Tests that no change affects are taken from `earlier`."""
    count, order = len(parents), causal_order(parents)
    start = earlier or IndependenceTests.untested(parents)
    log_pvalues, correlations = start.log_pvalues.copy(), start.correlations.copy()
    features, varies = start.features.copy(), start.varies.copy()
    changed = {v for v in range(count) if not earlier or earlier.parents[v] != parents[v]}

    def record(variable: int, others: Sequence[int], tests: ProductTests) -> None:
        log_pvalues[variable, others] = log_pvalues[others, variable] = tests.log_pvalues
        correlations[variable, others] = correlations[others, variable] = tests.correlations
        features[variable, others], features[others, variable] = tests.features.T
        varies[variable, others] = varies[others, variable] = tests.varies

    # A variable's parents and grandparents are tested apart, since its regression also explains them.
    near = [sorted({*causes}.union(*(parents[cause] for cause in causes))) for causes in parents]
    near_tests = {}
    for variable in progress("Residuals", iterable=order):
        residuals.of(variable, parents[variable])
        if near[variable] and changed & {variable, *near[variable]}:
            near_tests[variable] = tests_given(
                residuals, parents, variable, parents[variable], near[variable]
            )

    families = [residuals.of(*family) for family in enumerate(parents)]
    misfits, ancestors = np.array([family.misfit for family in families]), ancestry(parents)
    stack = None if earlier else ResidualStack.of([families[variable] for variable in order])
    for place, variable in enumerate(order):
        others = [other for other in order[:place] if variable in changed or other in changed]
        if others:
            against = stack.first(place) if stack else ResidualStack.of([families[other] for other in others])
            # Two regressions' errors can agree only if their parents depend on each other.
            related = ancestors[others][:, ancestors[variable]].any(axis=1, keepdims=True)
            theirs = np.where(ancestors[variable, others, None], misfits[variable], misfits[others] * related)
            misfit = np.sqrt(misfits[variable] * theirs)
            record(variable, others, product_tests(residuals.table, families[variable], against, misfit))
    for variable, tests in near_tests.items():
        record(variable, near[variable], tests)

    is_random = np.array([family.features.any() for family in families])
    tested = np.outer(is_random, is_random) & ~np.eye(count, dtype=bool)
    for child, causes in enumerate(parents):
        # Across an edge, there is something to test only if the parent has a parent that the child lacks.
        shielded = [cause for cause in causes if set(parents[cause]) <= set(causes)]
        tested[child, shielded] = tested[shielded, child] = False
    return IndependenceTests(parents, tested, log_pvalues * tested, correlations * tested, features, varies)


def tests_given(
    residuals: Residuals, parents: Parents, variable: int, given: tuple[int, ...], others: Sequence[int]
) -> ProductTests:
    """Test whether the variable is independent of the others' residuals, given some variables.

    Theirs are regressed on those too. That leaves the sums of products as they are, but gives them their
    true and smaller variance.
    """
    own, stack = (
        residuals.of(variable, given),
        ResidualStack.of([residuals.of(v, parents[v]) for v in others]),
    )
    left = ResidualStack.of(
        [unpredicted(stack.features, stack.shares, residuals.regression(variable, given))]
    )
    left = replace(left, ends=stack.ends, used_of_clusters=left.used_of_clusters.repeat(len(others)))
    return product_tests(residuals.table, own, left, own.misfit)

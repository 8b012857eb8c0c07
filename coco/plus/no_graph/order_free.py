"""Co-movement between contexts that no order of the variables can explain."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from coco.arrays import Bools
from coco.graphs.dags import Parents, positions
from coco.plus.between.comovement import ComovementTests, comovement_tests
from coco.plus.between.descriptions import describe
from coco.plus.models.residuals import Residuals
from coco.plus.models.table import pooled_gram
from coco.plus.no_graph.constraints import Constraints
from coco.plus.within.independence import independence_tests


def order_free_comovement(
    residuals: Residuals, constraints: Constraints, learned: Parents, rng: Generator
) -> ComovementTests:
    """Test the mechanisms given all earlier tiers, where the unknown edges within a tier cannot matter.

    A shift also reaches a variable's effects within its tier. To leave those out, the test must fail
    given the learned parents too.
    """
    earlier, tiers = constraints.earlier, constraints.tiers
    same_tier = tiers[:, None] == tiers
    testable = ~same_tier
    if same_tier.sum() > len(tiers) and residuals.table.contexts.any():
        testable |= _unrelated(residuals, earlier, same_tier)
    testable &= np.outer(tiers >= 0, tiers >= 0)
    descriptions = {v: describe(residuals, v, earlier[v]) for v in sorted(positions(testable.any(axis=0)))}
    between = comovement_tests(descriptions, testable, rng)

    wider = [tuple(sorted({*known, *found})) for known, found in zip(earlier, learned, strict=True)]
    if wider == list(earlier):
        return between
    given_learned = {
        v: descriptions[v] if wider[v] == earlier[v] else describe(residuals, v, wider[v])
        for v in positions(between.tested.any(axis=0))
    }
    again = comovement_tests(given_learned, between.tested, rng)
    return replace(
        between, pvalues=np.maximum(between.pvalues, again.pvalues), z=np.minimum(between.z, again.z)
    )


def _unrelated(residuals: Residuals, earlier: Parents, same_tier: Bools) -> Bools:
    """Return the pairs that are too weakly related within contexts for a path to explain a co-movement.

    With s the ratio of a variable's variance between contexts to that within them, paths that give a and b
    the correlation r within contexts give them at most r · max(s) / √(s_a · s_b) between contexts. That
    must be less than one standard error.
    """
    table, within = residuals.table, independence_tests(residuals, earlier)
    ratios = np.array([_variance_ratio(residuals, *family) for family in enumerate(earlier)])
    bound = np.abs(within.correlations) + 1 / np.sqrt(table.rows)
    largest = (same_tier * ratios).max(axis=1, keepdims=True)
    induced = bound * largest / np.sqrt(np.outer(ratios, ratios))
    return within.tested & (induced * np.sqrt(table.contexts[-1] + 1) < 1) & (within.z < 2)


def _variance_ratio(residuals: Residuals, variable: int, parents: tuple[int, ...]) -> float:
    """Return the variance between contexts over that within them, given the parents' pooled slopes."""
    table = residuals.table
    values = table.values((variable, *parents))
    total, within = pooled_gram(values), pooled_gram(table.centred(values))
    weights = np.append(1, -np.linalg.solve(within[1:, 1:] + np.eye(len(parents)), within[1:, 0]))
    return float(weights @ (total - within) @ weights + 1) / float(weights @ within @ weights + 1)

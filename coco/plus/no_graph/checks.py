"""Checks on a fitted hidden cause: who its children are, and what its model leaves unexplained."""

from collections.abc import Iterable

import numpy as np

from coco.arrays import Floats
from coco.plus.models.fitted_cause import FittedCause
from coco.plus.models.residuals import Residuals, shape_features
from coco.plus.models.table import orthonormal
from coco.plus.within.summary import SummaryTest, summary_test

LEAK = 0.02  # the correlation that a parent may have with its children's summary, through fitting error


def membership_test(cause: FittedCause, variable: int, residuals: Residuals) -> SummaryTest:
    """Test a variable's residual against what the other children say about the cause."""
    is_parent = any(variable in cause.parents[child] for child in cause.children)
    proxies = cause.factor.proxies(np.array(cause.children) != variable)
    return summary_test(residuals, variable, cause.parents[variable], proxies, LEAK if is_parent else 0)


def remaining_misfit(cause: FittedCause, variables: Iterable[int], residuals: Residuals) -> float:
    """Return the nats by which the parents still predict the value, spread and skew of the fitted noise."""
    table, total = residuals.table, 0.0
    for variable in sorted(variables):
        if not cause.parents[variable]:
            continue
        features = orthonormal(table.centred(shape_features(cause.noise(variable), table.mask)), table.sizes)
        regression = residuals.regression(variable, cause.parents[variable])
        before = _variances(features, table.rows - len(table.sizes))
        after = _variances(regression.residuals(features), table.sizes @ (1 - regression.used))
        total += table.rows / 2 * float(np.log(before / after).sum())
    return total


def _variances(features: Floats, freedom: float) -> Floats:
    return ((features**2).sum(axis=(0, 2)) + 1) / max(freedom, 1)

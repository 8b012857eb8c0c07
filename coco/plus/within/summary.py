"""Testing a variable against a summary of other residuals, which has more power than testing each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from coco.arrays import Floats
from coco.plus.models.residuals import Residual, Residuals, halving_shares, unpredicted
from coco.plus.models.table import orthonormal
from coco.plus.within.covariance_measure import ProductTests, ResidualStack, product_tests


@dataclass(frozen=True)
class SummaryTest:
    """The test of one variable against what some children say about their hidden cause."""

    variable: int
    parents: tuple[int, ...]
    summary: Residual
    result: ProductTests  # with one row

    @property
    def pvalue(self) -> float:
        """The p-value of this test alone."""
        return float(np.exp(self.result.log_pvalues[0]))


def summary_test(
    residuals: Residuals, variable: int, parents: tuple[int, ...], functions: Floats, misfit: ArrayLike = 0.0
) -> SummaryTest:
    """Test a variable's residual against blocks × functions × rows, of which the first count most."""
    table, regression = residuals.table, residuals.regression(variable, parents)
    summary = unpredicted(orthonormal(functions, table.sizes), halving_shares(functions.shape[1]), regression)
    result = product_tests(table, residuals.of(variable, parents), ResidualStack.of([summary]), misfit)
    return SummaryTest(variable, parents, summary, result)

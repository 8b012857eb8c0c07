"""The tests within and between contexts together, at one level for the whole data set."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coco.arrays import Bools, Floats
from coco.detection import Seen
from coco.plus.between.comovement import ComovementTests
from coco.plus.constants import BETWEEN_SHARE
from coco.plus.within.independence import IndependenceTests


@dataclass(frozen=True)
class Evidence:
    """The results of both tests, as symmetric matrices. Each p-value is corrected for all tests."""

    within: IndependenceTests
    between: ComovementTests
    alpha: float

    @cached_property
    def within_share(self) -> float:
        """The share of the level that the test within contexts has. It has all if it is the only one."""
        return 1 - BETWEEN_SHARE if self.between.tested.any() else 1.0

    @cached_property
    def between_share(self) -> float:
        """The share of the level that the test between contexts has."""
        return BETWEEN_SHARE if self.within.tested.any() else 1.0

    @cached_property
    def log_within(self) -> Floats:
        return np.minimum(self.within.corrected - np.log(self.within_share), 0)

    @cached_property
    def log_between(self) -> Floats:
        return np.minimum(self.between.corrected - np.log(self.between_share), 0)

    @cached_property
    def log_pvalues(self) -> Floats:
        return np.minimum(self.log_within, self.log_between)

    @cached_property
    def tested(self) -> Bools:
        return self.within.tested | self.between.tested

    @cached_property
    def failed_within(self) -> Bools:
        return self.log_within < np.log(self.alpha)

    @cached_property
    def failed_between(self) -> Bools:
        return self.log_between < np.log(self.alpha)

    @cached_property
    def failed(self) -> Bools:
        return self.failed_within | self.failed_between

    @cached_property
    def z(self) -> Floats:
        """The larger of each pair's two uncorrected z-scores."""
        return np.maximum(self.within.z, self.between.z)

    @cached_property
    def z_per_correlation(self) -> float:
        """The root of the effective number of rows, as the failed tests within contexts show it."""
        z, correlations = self.within.z[self.failed_within], self.within.correlations[self.failed_within]
        return float(np.median(z / (np.abs(correlations) + 1e-12))) if len(z) else 0.0

    def where_seen(self, pairs: Bools) -> Seen:
        """Return which of the two tests failed among these pairs."""
        if not (self.failed_between & pairs).any():
            return "within"
        return "both" if (self.failed_within & pairs).any() else "between"

"""What a set of hidden causes costs, given the tests that failed and those that passed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coco.arrays import Bools, Floats
from coco.plus.constants import CAUSE_COST
from coco.plus.evidence import Evidence
from coco.plus.explain.d_separation import Children, Implications
from coco.plus.explain.linear_model import LinearModel
from coco.plus.models.residuals import Residuals

MAX_STEPS = 200  # each accounts for at least one failed test
EARLIER_DISCOUNT = 0.7  # a test across an edge is noisier than the test of the instrument behind it

Causes = list[Children]


@dataclass(frozen=True)
class CauseSearch:
    """The tests that hidden causes must account for, and the cost by which explanations are compared."""

    evidence: Evidence
    residuals: Residuals
    eligible: Bools  # the variables that may have a hidden cause

    @cached_property
    def failed(self) -> Bools:
        """The failed tests that a hidden cause of the two variables themselves could account for."""
        return self.evidence.failed & np.outer(self.eligible, self.eligible)

    @cached_property
    def implications(self) -> Implications:
        return Implications(self.evidence.within.parents)

    @cached_property
    def model(self) -> LinearModel:
        return LinearModel(self.residuals, self.evidence)

    def cost(self, causes: Sequence[Children]) -> float:
        """Return the cost in nats of the causes and their children, and of what speaks against them."""
        return self.pattern_cost(causes) + self.model.cost(causes)

    def pattern_cost(self, causes: Sequence[Children]) -> float:
        """Return the part of the cost that depends only on which tests failed."""
        return sum(
            CAUSE_COST * (1 + len(children)) + self.objections(sorted(children), sorted(children)).sum() / 2
            for children in causes
        )

    def objections(self, candidates: Sequence[int], children: Sequence[int]) -> Floats:
        """Return candidates × children: the cost of each test that passed although a cause links the two.

        Under one linear cause, two children correlate at least as the product of their largest correlations
        with other children. Curved effects can give anything below that, so the cost is the log Bayes factor
        of "no dependence" against a z-score that is spread over this range.
        """
        pairs = np.ix_(candidates, children)
        largest = self._sizes[pairs].max(axis=1), self._sizes[np.ix_(children, children)].max(axis=1)
        predicted = np.outer(*largest) * self.evidence.z_per_correlation
        factor = np.log1p(predicted) - self.evidence.within.z[pairs] ** 2 / 2
        return np.maximum(factor, 0) * (self.evidence.within.tested[pairs] & ~self.evidence.failed[pairs])

    @cached_property
    def _sizes(self) -> Floats:
        """The size of each correlation that failed its test."""
        return np.abs(self.evidence.within.correlations) * self.evidence.failed_within

    def doubtful(self, causes: Causes, index: int) -> list[int]:
        """Return the children of one cause whose failed tests might all have another reason."""
        members = sorted(causes[index])
        alone = ~np.isin(members, list(set().union(*causes[:index], *causes[index + 1 :])))
        clear = (self.failed & ~self.implications.ancestors.T)[np.ix_(members, members)]
        firm = clear.any(axis=1) & alone
        doubtful = [child for child, is_firm in zip(members, firm, strict=True) if not is_firm]
        return sorted(doubtful, key=lambda child: self._support(child, members, doubtful))

    def _support(self, child: int, members: Sequence[int], doubtful: Sequence[int]) -> float:
        """Return a child's largest z-score, discounted for an ancestor so that the later wins a tie."""
        is_earlier = self.implications.ancestors[doubtful, child].any()
        return float(self.evidence.z[child, members].max()) * (EARLIER_DISCOUNT if is_earlier else 1)


def linked_children(children: Children, failed: Bools) -> Children:
    """Return the children that fail a test with another one."""
    members = np.array(sorted(children), dtype=np.int64)
    return frozenset(members[failed[np.ix_(members, members)].any(axis=0)].tolist())

"""Finding weak children: a variable is tested against a summary of the known children's residuals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coco.arrays import Floats
from coco.data import Kind
from coco.graphs.dags import positions
from coco.plus.constants import MARGIN, SUMMARY_SHARE
from coco.plus.explain.cost import Causes, CauseSearch
from coco.plus.explain.d_separation import Children
from coco.plus.models.additive import AdditiveModels
from coco.plus.models.factor import best_factor
from coco.plus.models.fitted_cause import FittedCause
from coco.plus.within.covariance_measure import z_scores
from coco.plus.within.summary import SummaryTest, summary_test
from coco.stats.multiple_testing import holm


@dataclass(frozen=True)
class WeakChild:
    """A variable that depends on a summary of some children of a hidden cause."""

    test: SummaryTest
    others: tuple[int, ...]  # those children
    pvalue: float  # corrected for the number of variables that were tried


def with_weak_children(
    search: CauseSearch, causes: Causes, additive: AdditiveModels
) -> tuple[Causes, list[WeakChild]]:
    """Return the causes with every variable that depends on a summary of their children, and those tests."""
    enlarged, failed = list(causes), []
    for index, children in enumerate(causes):
        members = sorted(children)
        if search.evidence.failed_within[np.ix_(members, members)].any():
            found = _weak_children(search, enlarged, members)
            enlarged[index] |= {child.test.variable for child in found}
            enlarged[index] |= _ancestors_that_are_children(search, enlarged, index, additive)
            failed += found
    return _merged(causes, enlarged), failed


def _weak_children(search: CauseSearch, causes: Causes, members: Sequence[int]) -> list[WeakChild]:
    """Test each other variable against the children of which the explanation so far makes it independent."""
    implications, residuals = search.implications, search.residuals
    implied = search.evidence.within.tested & ~implications.may_fail(causes) & ~implications.ancestors.T
    candidates = sorted(positions(implied[:, members].any(axis=1) & search.eligible))
    if not candidates:
        return []
    families = [residuals.of(member, implications.parents[member]) for member in members]
    factor = best_factor(residuals.table, [family.features[:, 0] for family in families])
    theirs = np.max([family.misfit for family in families], axis=0)

    def test(variable: int) -> SummaryTest:
        own: Floats = np.array(residuals.of(variable, implications.parents[variable]).misfit)
        proxies, misfit = factor.proxies(implied[variable, members]), np.sqrt(own * np.maximum(own, theirs))
        return summary_test(residuals, variable, implications.parents[variable], proxies, misfit)

    pvalues = holm(np.exp([test(variable).result.log_pvalues[0] for variable in candidates]))
    pvalues *= len(causes) / SUMMARY_SHARE
    return [
        WeakChild(test(variable), tuple(m for m in members if implied[variable, m]), pvalue)
        for variable, pvalue in zip(candidates, pvalues.tolist(), strict=True)
        if pvalue < search.evidence.alpha
    ]


def _ancestors_that_are_children(
    search: CauseSearch, causes: Causes, index: int, additive: AdditiveModels
) -> set[int]:
    """Return the variables whose failed tests with the children are no side effects of colliders.

    With the fitted cause in the children's regressions, a side effect shrinks and a real dependence grows.
    That needs errors that add to the parents' effects, which discrete children cannot have.
    """
    parents, members = search.implications.parents, tuple(sorted(causes[index]))
    failing = positions(search.evidence.failed_within[list(members)].any(axis=0) & search.eligible)
    candidates = failing.difference(*causes)
    if not candidates or any(additive.table.kinds[member] is not Kind.CONTINUOUS for member in members):
        return set()
    first = FittedCause.fit(additive, parents, members)
    second = FittedCause.fit(additive, parents, members, first, restart=False)

    def z(variable: int, fit: FittedCause) -> float:
        test = summary_test(search.residuals, variable, parents[variable], fit.factor.proxies())
        return float(z_scores(test.result.log_pvalues)[0])

    return {variable for variable in candidates if z(variable, second) > max(z(variable, first), MARGIN)}


def _merged(before: Causes, after: Causes) -> Causes:
    """Join two causes if most of the children that only one had have turned out to depend on the other."""
    merged: list[tuple[Children, Children]] = []
    for old, new in sorted(zip(before, after, strict=True), key=lambda pair: -len(pair[1])):
        for place, (other_old, other_new) in enumerate(merged):
            if _mostly_in(old - other_old, other_new) or _mostly_in(other_old - old, new):
                merged[place] = (old | other_old, new | other_new)
                break
        else:
            merged.append((old, new))
    return [new for _, new in merged]


def _mostly_in(children: Children, others: Children) -> bool:
    return children <= others or 2 * len(children & others) > len(children)

"""Finding weak children: a variable is tested against a summary of the known children's residuals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from coco.arrays import Bools, Floats
from coco.plus.causes import Causes, CauseSearch
from coco.plus.constants import SUMMARY_SHARE
from coco.plus.products import Stack, Tests, product_tests
from coco.plus.residuals import Residual, halving_shares, unpredicted
from coco.stats.multiple_testing import holm

COMPONENTS = 2  # of a summary: children may follow the hidden cause, or its distance from its centre


@dataclass(frozen=True)
class SummaryTest:
    variable: int
    others: tuple[int, ...]  # the children that the summary is made of
    summary: Residual
    tests: Tests  # with one row
    pvalue: float  # corrected for the number of variables that were tried


def with_weak_children(search: CauseSearch, causes: Causes) -> tuple[Causes, list[SummaryTest]]:
    """Return the causes with every variable that depends on a summary of their children, and those tests."""
    causes, failed = list(causes), []
    for index in range(len(causes)):
        members = sorted(causes[index])
        if search.evidence.failed_within[np.ix_(members, members)].any():
            # Only where the explanation so far implies independence does a dependence say anything new.
            implied = search.evidence.within.tested & ~search.patterns.may_fail(causes)
            found = _failed_tests(search, members, implied, len(causes))
            causes[index] |= {test.variable for test in found}
            failed += found
    return causes, failed


def _failed_tests(
    search: CauseSearch, members: Sequence[int], implied: Bools, causes: int
) -> list[SummaryTest]:
    parents, residuals = search.patterns.parents, search.residuals
    families = [residuals.of(member, parents[member]) for member in members]
    stack = Stack.of(families)
    owner = np.repeat(members, np.diff(stack.ends, prepend=0))
    loadings, misfit = _loadings(stack, owner), np.max([family.misfit for family in families], axis=0)

    def test(variable: int) -> tuple[Residual, Tests]:
        own, regression = (
            residuals.of(variable, parents[variable]),
            residuals.regression(variable, parents[variable]),
        )
        functions = (loadings * implied[variable, owner]).astype(np.float32) @ stack.features
        summary = unpredicted(functions, halving_shares(len(loadings)), regression)
        return summary, product_tests(
            residuals.panel, own, Stack.of([summary]), np.maximum(own.misfit, misfit)
        )

    candidates = np.flatnonzero(implied[members].any(axis=0) & search.eligible).tolist()
    pvalues = (
        holm(np.exp([test(variable)[1].log_pvalues[0] for variable in candidates])) * causes / SUMMARY_SHARE
    )
    return [
        SummaryTest(variable, tuple(m for m in members if implied[variable, m]), *test(variable), pvalue)
        for variable, pvalue in zip(candidates, pvalues.tolist(), strict=True)
        if pvalue < search.evidence.alpha
    ]


def _loadings(stack: Stack, owner: Floats) -> Floats:
    """Return components × features: the combinations on which different children agree most."""
    scale = np.sqrt(stack.norms) + 1e-9
    flat = stack.features.swapaxes(0, 1).reshape(len(owner), -1)
    correlations = flat @ flat.T / np.outer(scale, scale) * (owner[:, None] != owner)
    axes = eigh(correlations, subset_by_index=(len(owner) - COMPONENTS, len(owner) - 1))[1]
    return axes.T[::-1] / scale * np.sqrt(flat.shape[1])

"""From a dependent pair to all the variables that share its hidden cause."""

from dataclasses import dataclass

import numpy as np

from coco.arrays import Bools, Floats, Ints
from coco.plus.additive import Moments
from coco.plus.cause import Cause
from coco.plus.dependence import Dependence
from coco.plus.products import Tests
from coco.plus.residuals import Residuals
from coco.plus.search import adjacency
from coco.stats.multiple_testing import holm

ROUNDS = 4  # of fitting the cause and testing who its children are
CANDIDATE_LEVEL = 0.05  # enough to join the next fit, where the evidence may grow
CHANCE_CANDIDATES = 0.5  # the most to expect among many variables
LEAK = 0.008  # see Cause.membership
BACKING_LEVEL = 0.05
MOST_UNEXPLAINED = 0.4  # as a share of the evidence for an unbacked parent
CHANCE_UNEXPLAINED = 20
# Share of its evidence for one cause that a variable needs for another; colliders give less.
SECOND_CAUSE = 0.2


@dataclass(frozen=True)
class Grown:
    cause: Cause
    tests: Tests
    hold: Floats  # the strength of the evidence for each child, and zero for the other variables

    @property
    def children(self) -> set[int]:
        return set(_positions(self.hold > 0))


def grow(
    moments: Moments, residuals: Residuals, found: Dependence, core: Ints, claims: Floats, alpha: float
) -> Grown:
    """`core` begins with the pair. `claims` is how strongly earlier causes hold each variable."""
    count = len(claims)
    pair, barred = np.isin(np.arange(count), core[:2]), np.zeros(count, dtype=bool)
    cause = Cause.fit(moments, found.parents, tuple(sorted(core.tolist())))
    for turn in range(1, ROUNDS + 1):
        tests = cause.membership(residuals, LEAK)
        unbacked = _unbacked_parents(found, cause)
        for parent in cause.children:
            if unbacked[parent]:
                most = MOST_UNEXPLAINED * tests.strength[parent] + CHANCE_UNEXPLAINED
                barred[parent] |= cause.unexplained(parent, residuals) > most
        pvalues = np.where(barred, 1, tests.pvalues)
        children = (holm(pvalues) < alpha) & (tests.strength > SECOND_CAUSE * claims)
        children &= ~unbacked | np.isin(np.arange(count), cause.children)
        # The children of an earlier cause would draw the fit over to that one.
        free = pair | (tests.strength > claims)
        candidates = _positions(
            free & (children | (pvalues < min(CANDIDATE_LEVEL, CHANCE_CANDIDATES / count)))
        )
        if min(int(children.sum()), len(candidates)) < 2:
            children = pair
            break
        changed = candidates != cause.children
        if turn == ROUNDS or (turn > 1 and not changed):
            break
        cause = Cause.fit(moments, found.parents, candidates, cause, restart=changed)
    return Grown(cause, tests, np.maximum(tests.strength, 1) * children)


def _unbacked_parents(found: Dependence, cause: Cause) -> Bools:
    """Parents of the cause's children that break no independence with any of them.

    Such a parent also seems to share the cause if it merely acts on them in a way that is not additive. It
    counts only if the model with the cause leaves little of that unexplained.
    """
    children = list(cause.children)
    tested = found.tested[:, children]
    least = np.where(tested, found.raw[:, children], 1).min(axis=1) * np.maximum(tested.sum(axis=1), 1)
    return adjacency(found.parents)[children].any(axis=0) & (least > BACKING_LEVEL)


def _positions(chosen: Bools) -> tuple[int, ...]:
    return tuple(np.flatnonzero(chosen).tolist())

"""A first explanation: hidden causes, grown greedily, that account for every failed test."""

from collections.abc import Iterator

import numpy as np

from coco.arrays import Bools
from coco.graphs.dags import positions
from coco.plus.constants import CAUSE_COST
from coco.plus.explain.cost import MAX_STEPS, Causes, CauseSearch, linked_children
from coco.plus.explain.d_separation import Children


def cover(search: CauseSearch) -> Causes:
    """Account for the clearest open test, by a new cause or a larger one, until none is left."""
    causes: Causes = []
    for _ in range(MAX_STEPS):
        unexplained = search.failed & ~search.implications.may_fail(causes)
        if not unexplained.any():
            break
        pair = frozenset(divmod(int(np.argmax(search.evidence.z * unexplained)), len(unexplained)))
        causes = min(
            (_pruned(search, option) for option in _options(search, causes, pair)), key=search.pattern_cost
        )
    return causes


def _options(search: CauseSearch, causes: Causes, pair: Children) -> Iterator[Causes]:
    """Yield the ways to account for one failed test: by a new cause, or by enlarging or joining causes."""
    new = _grown(search, pair, causes)
    # Two causes with mostly the same children cannot be told from one whose effects are curved.
    if len(new) <= 2 or not any(2 * len(new & children) > len(new) for children in causes):
        yield [*causes, new]
    touched = [children for children in causes if children & new]
    for chosen in [[children] for children in touched] + ([touched] if len(touched) > 1 else []):
        others = [children for children in causes if children not in chosen]
        yield [*others, _grown(search, pair.union(*chosen), others)]


def _grown(search: CauseSearch, children: Children, others: Causes) -> Children:
    """Add the variables whose failed tests with the children outweigh their passed ones."""
    open_tests = search.failed & ~search.implications.siblings(others)
    members = sorted(children)
    while True:
        candidates = np.setdiff1d(np.flatnonzero(open_tests[members].any(axis=0)), members).tolist()
        if not candidates:
            return frozenset(members)
        gains = CAUSE_COST * open_tests[np.ix_(candidates, members)].sum(axis=1)
        gains -= search.objections(candidates, members).sum(axis=1)
        if gains.max() <= 0:
            return frozenset(members)
        members.append(candidates[int(np.argmax(gains))])


def _pruned(search: CauseSearch, causes: Causes) -> Causes:
    """Drop the children that no failed test needs, those with the least evidence first."""
    needed = search.failed & search.implications.may_fail(causes)
    for index in range(len(causes)):
        for child in search.doubtful(causes, index):
            fewer = [*causes[:index], causes[index] - {child}, *causes[index + 1 :]]
            if _accounts_for(search, fewer, needed, child):
                causes = fewer
    linked = [linked_children(children, search.failed) for children in causes]
    return [children for children in linked if children]


def _accounts_for(search: CauseSearch, causes: Causes, needed: Bools, dropped: int) -> bool:
    """Return whether the causes, which lack one child, still account for the needed tests."""
    siblings = set().union(*(children for children in causes if dropped in children))
    at_risk = sorted(
        positions(needed[dropped]) - siblings, key=lambda other: -search.evidence.z[dropped, other]
    )
    if not all(search.implications.pair_may_fail(causes, dropped, other) for other in at_risk):
        return False
    linked = [linked_children(children, search.failed) for children in causes]
    return not (needed & ~search.implications.may_fail(linked)).any()

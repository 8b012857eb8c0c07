"""The local search for the cheapest hidden causes, and for the rivals that cost about as much."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from coco.arrays import Bools
from coco.graphs.dags import positions
from coco.plus.constants import CAUSE_COST
from coco.plus.explain.cost import MAX_STEPS, Causes, CauseSearch, linked_children
from coco.plus.explain.cover import cover
from coco.plus.explain.d_separation import Children

MAX_SPLITS = 16  # common children that are tried, and cuts for each
TIE = CAUSE_COST / 2  # costs that differ by less are about the same


def best_causes(search: CauseSearch) -> Causes:
    """Return causes that account for the failed tests, and that no small change makes cheaper."""
    causes = [part for children in cover(search) for part in _split_by_test(search, children)]
    for _ in range(MAX_STEPS):
        cheaper = min(_neighbours(search, causes), key=search.cost, default=causes)
        if search.cost(cheaper) > search.cost(causes) - TIE:
            break
        causes = cheaper
    return causes


def rival_causes(search: CauseSearch, causes: Causes, index: int) -> list[Children]:
    """Return the sets that differ from one cause's in one child, and cost about the same."""
    swaps = (_replaced(causes, index, children) for children in _swaps(search, causes, index))
    limit, needed = search.cost(causes) + TIE, search.failed & search.implications.may_fail(causes)
    return [swap[-1] for swap in swaps if _is_valid(search, swap, needed) and search.cost(swap) < limit]


def _neighbours(search: CauseSearch, causes: Causes) -> Iterator[Causes]:
    """Yield the valid explanations that differ in one child, or by splitting or joining causes."""
    misfits = search.model.cost(causes) > TIE  # otherwise the pruned children are the right ones
    options = []
    for index, children in enumerate(causes):
        changes: list[Children] = []
        if misfits:
            changes += [children | {other} for other in _outsiders(search, children)]
            changes += _swaps(search, causes, index)
            changes += [children - {child} for child in search.doubtful(causes, index)]
        if misfits or search.objections(sorted(children), sorted(children)).sum() / 2 > CAUSE_COST:
            options += [_replaced(causes, index, *parts) for parts in _splits(search, children)]
        options += [_replaced(causes, index, changed) for changed in changes]
        for other in causes[:index]:
            if search.failed[np.ix_(sorted(children), sorted(other))].any():
                options.append([*(c for c in causes if c not in (children, other)), children | other])
    # The cost of the pattern is the cheapest check, and rules out most options.
    limit = search.cost(causes) - TIE
    needed = search.failed & search.implications.may_fail(causes)
    return (each for each in options if search.pattern_cost(each) < limit and _is_valid(search, each, needed))


def _outsiders(search: CauseSearch, children: Children) -> list[int]:
    """Return the other variables that fail a test with one of the children."""
    return sorted(positions(search.failed[sorted(children)].any(axis=0)) - children)


def _swaps(search: CauseSearch, causes: Causes, index: int) -> list[Children]:
    """Return the sets in which a doubtful child gives way to one of its ancestors or descendants."""
    children, ancestors = causes[index], search.implications.ancestors
    outsiders = _outsiders(search, children)
    return [
        children - {child} | {other}
        for child in search.doubtful(causes, index)
        for other in outsiders
        if ancestors[child, other] or ancestors[other, child]
    ]


def _splits(search: CauseSearch, children: Children) -> Iterator[tuple[Children, Children]]:
    """Yield two sets, of two or more children, that have at most one in common."""
    for common in [frozenset(), *(frozenset([child]) for child in sorted(children)[: MAX_SPLITS - 1])]:
        for half in _halves(search, sorted(children - common)):
            parts = common | half, children - half
            if min(map(len, parts)) > 1:
                yield parts


def _halves(search: CauseSearch, members: list[int]) -> list[Children]:
    """Return one side of every cut of a few variables, or of the cut that divides many most cleanly."""
    if 2 ** (len(members) - 1) <= MAX_SPLITS:
        others = (chosen for size in range(len(members)) for chosen in combinations(members[1:], size))
        return [frozenset({members[0], *chosen}) for chosen in others]
    # The leading eigenvector puts strong dependences on one side, and passed tests across.
    within, block = search.evidence.within, np.ix_(members, members)
    tested, strengths = within.tested[block], np.sqrt(within.z[block])
    links = (strengths - strengths.sum() / max(tested.sum(), 1)) * tested
    side = np.linalg.eigh(links)[1][:, -1] > 0
    return [frozenset(np.array(members)[side].tolist())]


def _replaced(causes: Causes, index: int, *parts: Children) -> Causes:
    """Return the causes with one replaced by the parts, which come last."""
    return [*causes[:index], *causes[index + 1 :], *(part for part in parts if len(part) > 1)]


def _is_valid(search: CauseSearch, option: Causes, needed: Bools) -> bool:
    """Return whether every child has a failed test, and the needed tests are accounted for."""
    if any(
        linked_children(children, search.failed) != children or len(_split_by_test(search, children)) > 1
        for children in option
    ):
        return False
    return not (needed & ~search.implications.may_fail(option)).any()


def _split_by_test(search: CauseSearch, children: Children) -> list[Children]:
    """Separate the children that fail within contexts from those that fail between, if only one does both."""
    within = linked_children(children, search.evidence.failed_within)
    between = linked_children(children, search.evidence.failed_between)
    return [within, between] if within and between and len(within & between) < 2 else [children]

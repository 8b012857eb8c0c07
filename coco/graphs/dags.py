"""DAGs as lists of parents, and a local search among them."""

from collections.abc import Callable, Collection, Container, Iterator, Sequence
from functools import cache
from graphlib import TopologicalSorter

import numpy as np
from numpy.typing import ArrayLike

from coco.arrays import Bools
from coco.graph import Graph

Parents = tuple[tuple[int, ...], ...]  # of each variable, in rising order
Score = Callable[[int, tuple[int, ...]], float]  # of a variable and its parents; higher is better
Move = tuple[tuple[int, int], ...]  # the edges (parent, child) to add or drop; a reversal has two
MAX_PARENTS = 12  # that a search gives a variable


def parent_lists(dag: Graph) -> Parents:
    """Return the positions of each node's parents."""
    position = {name: index for index, name in enumerate(dag.nodes)}
    return tuple(tuple(position[parent] for parent in dag.parents(name)) for name in dag.nodes)


def adjacency(parents: Parents) -> Bools:
    """Return the matrix child × parent."""
    matrix = np.zeros((len(parents),) * 2, dtype=bool)
    for child, causes in enumerate(parents):
        matrix[child, causes] = True
    return matrix


def ancestry(parents: Parents) -> Bools:
    """Return the matrix variable × ancestor, where a variable counts as its own ancestor."""
    reach = np.eye(len(parents), dtype=bool)
    for variable in causal_order(parents):
        reach[variable] |= reach[list(parents[variable])].any(axis=0)
    return reach


def causal_order(parents: Parents) -> list[int]:
    """Return the variables, each after its parents."""
    return list(TopologicalSorter(dict(enumerate(parents))).static_order())


def moves(parents: Parents, candidates: Sequence[Collection[int]]) -> Iterator[Move]:
    """Yield every way to add, drop or reverse an edge that makes no cycle.

    `candidates` lists for each variable the parents that it may gain or lose.
    """
    ancestors = ancestry(parents).tolist()
    for child, own in enumerate(parents):
        for parent in candidates[child]:
            if parent in own:
                yield ((parent, child),)
                has_detour = any(ancestors[other][parent] for other in own if other != parent)
                if child in candidates[parent] and not has_detour:
                    yield (parent, child), (child, parent)
            elif not ancestors[parent][child] and len(own) < MAX_PARENTS:
                yield ((parent, child),)


def gain(parents: Parents, move: Move, score: Score) -> float:
    """Return the change in score that a move makes, if it changes each variable's parents at most once."""
    return sum(score(b, _toggled(parents[b], a)) - score(b, parents[b]) for a, b in move)


def moved(parents: Parents, move: Move) -> Parents:
    """Return the DAG after a move."""
    changed = list(parents)
    for parent, child in move:
        changed[child] = _toggled(changed[child], parent)
    return tuple(changed)


def climb(parents: Parents, score: Score, free: Container[int], within: Parents | None = None) -> Parents:
    """Return a local best by hill climbing.

    Only the parents of `free` variables change, and only between variables that `within` joins.
    """
    count = len(parents)
    joined = np.ones((count, count), dtype=bool) if within is None else adjacency(within)
    candidates = [positions(row) if v in free else set() for v, row in enumerate(joined | joined.T)]
    score = cache(score)
    while True:
        gains = ((gain(parents, move, score), move) for move in moves(parents, candidates))
        best, move = max(gains, default=(0.0, ()))
        if best < 1e-6:
            return parents
        parents = moved(parents, move)


def _toggled(causes: tuple[int, ...], parent: int) -> tuple[int, ...]:
    return tuple(sorted({*causes} ^ {parent}))


def positions(chosen: ArrayLike) -> set[int]:
    """Return the variables that a mask marks."""
    return set(np.flatnonzero(chosen).tolist())

"""DAGs as lists of parents, and a local search among them."""

from collections.abc import Callable, Container, Iterator
from functools import cache
from graphlib import TopologicalSorter

import numpy as np
from numpy.typing import ArrayLike

from coco.arrays import Bools
from coco.graph import Graph

Parents = tuple[tuple[int, ...], ...]  # of each variable, in rising order
Score = Callable[[int, tuple[int, ...]], float]  # of a variable and its parents; higher is better
Move = tuple[tuple[int, int], ...]  # the edges (parent, child) to toggle: one, or two for a reversal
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


def moves(parents: Parents) -> Iterator[Move]:
    """Every way to add, drop or reverse an edge that makes no cycle."""
    ancestors = ancestry(parents).tolist()
    for child in range(len(parents)):
        for parent in range(len(parents)):
            if parent in parents[child]:
                yield ((parent, child),)
                if not any(ancestors[other][parent] for other in parents[child] if other != parent):
                    yield (parent, child), (child, parent)
            elif not ancestors[parent][child] and len(parents[child]) < MAX_PARENTS:
                yield ((parent, child),)


def gain(parents: Parents, move: Move, score: Score) -> float:
    return sum(score(b, _toggled(parents[b], a)) - score(b, parents[b]) for a, b in move)


def moved(parents: Parents, move: Move) -> Parents:
    changed = list(parents)
    for parent, child in move:
        changed[child] = _toggled(parents[child], parent)
    return tuple(changed)


def ascent(
    parents: Parents, score: Score, allowed: Callable[[Parents, Move], bool], least: float = 1e-6
) -> Iterator[tuple[Move, Parents]]:
    """The best move and the graph after it, for as long as one gains at least `least`."""
    score = cache(score)
    while True:
        gains = ((gain(parents, move, score), move) for move in moves(parents) if allowed(parents, move))
        best, move = max(gains, default=(0.0, ()))
        if best < least:
            return
        parents = moved(parents, move)
        yield move, parents


def climb(parents: Parents, score: Score, free: Container[int], within: Parents | None = None) -> Parents:
    """A local best. Only `free` variables' parents change, and only where `within` has an edge."""

    def allowed(_: Parents, move: Move) -> bool:
        return all(b in free and (within is None or a in within[b] or b in within[a]) for a, b in move)

    return [parents, *(graph for _, graph in ascent(parents, score, allowed))][-1]


def _toggled(causes: tuple[int, ...], parent: int) -> tuple[int, ...]:
    return tuple(sorted({*causes} ^ {parent}))


def positions(chosen: ArrayLike) -> set[int]:
    """Return the variables that a mask marks."""
    return set(np.flatnonzero(chosen).tolist())

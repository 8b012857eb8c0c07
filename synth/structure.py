"""Random graphs, child sets of latents, and partitions of contexts."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from coco.arrays import Ints
from coco.graph import Graph


def erdos_renyi(nodes: Sequence[str], edge_probability: float, rng: Generator) -> Graph:
    """Draw a DAG along a random order, so that the order of `nodes` says nothing about causes."""
    order = rng.permutation(len(nodes)).tolist()
    present = np.triu(rng.random((len(nodes), len(nodes))) < edge_probability, 1)
    return Graph(nodes, ((nodes[order[a]], nodes[order[b]]) for a, b in np.argwhere(present)))


def scale_free(nodes: Sequence[str], edge_probability: float, rng: Generator) -> Graph:
    """Draw a DAG by preferential attachment, with about as many edges as `erdos_renyi`."""
    order = rng.permutation(len(nodes)).tolist()
    degrees, edges = np.ones(len(nodes)), []
    for new in range(1, len(nodes)):
        count = min(rng.binomial(len(nodes), edge_probability / 2), new)
        for old in rng.choice(new, count, replace=False, p=degrees[:new] / degrees[:new].sum()):
            edges.append((nodes[order[old]], nodes[order[new]]))
            degrees[[int(old), new]] += 1
    return Graph(nodes, edges)


def child_sets(nodes: Sequence[str], count: int, overlap: bool, rng: Generator) -> list[tuple[str, ...]]:
    """Draw two or more children for each latent. Without overlap, two are left for each later latent."""
    free, sets = list(nodes), []
    for later in reversed(range(count)):
        size = rng.integers(2, len(free) - (0 if overlap else 2 * later), endpoint=True)
        sets.append(tuple(free[index] for index in np.sort(rng.choice(len(free), size, replace=False))))
        if not overlap:
            free = [node for node in free if node not in sets[-1]]
    return sets


def cut(ordering: Ints, shifts: int, rng: Generator) -> Ints:
    """Return a group for each context, by cutting `ordering` (each context's place) at `shifts` places."""
    cuts = np.sort(rng.choice(np.arange(1, len(ordering)), shifts, replace=False))
    return np.searchsorted(cuts, ordering, side="right")

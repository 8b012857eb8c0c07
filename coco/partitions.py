"""From pairwise shift tests to a partition of the contexts (Alg. 3, line 5)."""

from collections.abc import Sequence

import numpy as np

from coco.arrays import Bools, Floats, Ints
from coco.errors import require_choice
from coco.knowledge import Partition
from coco.stats.multiple_testing import holm

CORRECTIONS = ("holm", "none")


def differences(pvalues: Floats, alpha: float, correction: str = "holm") -> Bools:
    """Return which contexts differ, given the symmetric matrix of one variable's p-values."""
    require_choice("correction", correction, CORRECTIONS)
    upper = ~np.tri(len(pvalues), dtype=bool)
    differ = np.zeros(pvalues.shape, dtype=bool)
    differ[upper] = (holm(pvalues[upper]) if correction == "holm" else pvalues[upper]) < alpha
    return differ | differ.T


def partition_labels(pvalues: Floats, alpha: float, correction: str = "holm") -> Ints:
    """Group contexts by complete linkage, most alike first, never joining two that differ.

    Tied links are taken together. If they cannot all hold, none is taken: that is the paper's
    "in favour of more mechanism changes", and it keeps the order of the contexts from deciding.
    """
    forbidden = -1.0
    links = np.where(differences(pvalues, alpha, correction), forbidden, pvalues)
    np.fill_diagonal(links, forbidden)
    labels = np.arange(len(links))
    while links.max() > forbidden:
        tied = links == links.max()
        groups = _reachable(tied, int(tied.any(axis=1).argmax()))
        block = np.ix_(groups, groups)
        if (links[block] == forbidden).sum() > len(groups):
            links[block] = np.where(tied[block], forbidden, links[block])
            continue
        merged = links[groups].min(axis=0)
        links[groups] = links[:, groups] = forbidden
        links[groups[0]] = links[:, groups[0]] = merged
        labels[np.isin(labels, groups)] = groups[0]
    return np.unique(labels, return_inverse=True)[1]


def _reachable(linked: Bools, start: int) -> Ints:
    """Return the connected component of `start`."""
    reached = linked[start]
    while True:
        wider = reached | linked[reached].any(axis=0)
        if (wider == reached).all():
            return np.flatnonzero(reached)
        reached = wider


def refine(*partitions: Ints) -> Ints:
    """Return the common refinement, in which contexts stay together if every partition keeps them so."""
    labels = np.zeros(len(partitions[0]), dtype=np.int64)
    for other in partitions:
        labels = np.unique(labels * (other.max() + 1) + other, return_inverse=True)[1]
    return labels


def named(labels: Ints, contexts: Sequence[str]) -> Partition:
    """Return the partition as groups of the contexts' names."""
    groups: dict[int, list[str]] = {}
    for label, context in zip(labels.tolist(), contexts, strict=True):
        groups.setdefault(label, []).append(context)
    return tuple(map(tuple, groups.values()))


def labelled(partition: Partition, contexts: Sequence[str]) -> Ints:
    """Return a partition of the contexts as one label for each context.

    Parameters
    ----------
    partition : tuple of tuple of str
        Groups of contexts' names, as in `Result.partitions`.
    contexts : sequence of str
        The contexts, in the order that the labels should have.

    Returns
    -------
    array of int
        The position of each context's group.

    Examples
    --------
    >>> labelled((("north", "west"), ("south",)), ["north", "south", "west"])
    array([0, 1, 0])
    """
    group_of = {context: index for index, group in enumerate(partition) for context in group}
    return np.array([group_of[context] for context in contexts])

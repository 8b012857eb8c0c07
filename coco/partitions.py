"""From pairwise shift tests to a partition of the contexts (Alg. 3, line 5)."""

from collections.abc import Sequence

import numpy as np

from coco.arrays import Bools, Floats, Ints
from coco.errors import require_choice
from coco.knowledge import Partition
from coco.stats.multiple_testing import holm

CORRECTIONS = ("holm", "none")


def differences(pvalues: Floats, alpha: float, correction: str = "holm") -> Bools:
    """Which contexts differ, given the symmetric matrix of one variable's shift tests."""
    require_choice("correction", correction, CORRECTIONS)
    upper = np.triu_indices(len(pvalues), 1)
    differ = np.zeros(pvalues.shape, dtype=bool)
    differ[upper] = (holm(pvalues[upper]) if correction == "holm" else pvalues[upper]) < alpha
    return differ | differ.T


def partition_labels(pvalues: Floats, alpha: float, correction: str = "holm") -> Ints:
    """Group contexts by complete linkage, most alike first, never joining two that differ.

    Tied links are taken together. If they cannot all hold, none is taken: that is the paper's
    "in favour of more mechanism changes", and it keeps the order of the contexts from deciding.
    """
    barred = -1.0
    links = np.where(differences(pvalues, alpha, correction), barred, pvalues)
    np.fill_diagonal(links, barred)
    labels = np.arange(len(links))
    while (strongest := links.max()) > barred:
        tied = links == strongest
        groups = _reachable(tied, int(tied.any(axis=1).argmax()))
        block = np.ix_(groups, groups)
        if (links[block] == barred).sum() > len(groups):
            links[block] = np.where(tied[block], barred, links[block])
            continue
        merged = links[groups].min(axis=0)
        links[groups] = links[:, groups] = barred
        links[groups[0]] = links[:, groups[0]] = merged
        labels[np.isin(labels, groups)] = groups[0]
    return np.unique(labels, return_inverse=True)[1]


def _reachable(linked: Bools, start: int) -> Ints:
    reached = linked[start]
    while ((wider := reached | linked[reached].any(axis=0)) != reached).any():
        reached = wider
    return np.flatnonzero(reached)


def refine(*partitions: Ints) -> Ints:
    """The common refinement: contexts stay together only if every partition keeps them so."""
    labels = np.zeros(len(partitions[0]), dtype=np.int64)
    for other in partitions:
        labels = np.unique(labels * (other.max() + 1) + other, return_inverse=True)[1]
    return labels


def named(labels: Ints, contexts: Sequence[str]) -> Partition:
    groups: dict[int, list[str]] = {}
    for label, context in zip(labels.tolist(), contexts, strict=True):
        groups.setdefault(label, []).append(context)
    return tuple(map(tuple, groups.values()))


def labelled(partition: Partition, contexts: Sequence[str]) -> Ints:
    """The inverse of `named`, up to the numbering of the groups."""
    group_of = {context: index for index, group in enumerate(partition) for context in group}
    return np.array([group_of[context] for context in contexts])

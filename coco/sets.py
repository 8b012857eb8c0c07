"""Finding the sets of variables that share one hidden cause (§3.4 and §4 of the paper)."""

import warnings
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.random import Generator
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtr

from coco.agreement import entropy
from coco.arrays import Bools, Floats, Ints
from coco.partitions import refine

SPLIT_EIGENVALUE = 0.35  # of two sets that each keep about two thirds of their information inside


@dataclass(frozen=True)
class JointTest:
    """The outcome of testing three variables for one shared latent."""

    margin: float  # I(a, b) + I(a, c) + I(b, c) − T(a, b, c) as observed, in nats
    statistic: float  # the margin corrected for chance
    z: float
    pvalue: float  # small when one latent is shared by all three


def total_correlation(*partitions: Ints) -> float:
    """Return the sum of the partitions' entropies less their joint entropy, in nats."""
    return max(sum(map(entropy, partitions)) - entropy(*partitions), 0.0)


def joint_test(a: Ints, b: Ints, c: Ints) -> JointTest:
    """Test whether one latent confounds three variables, rather than one latent each pair.

    Theorem 3.1 prints the condition T < I(a, b) + I(b, c), which never holds. The proof's is
    T < I(a, b) + I(a, c) + I(b, c). That margin tends to the shared latent's entropy, and to zero for
    pairwise latents, but chance inflates it up to hundreds of contexts. So the test takes the same margin of
    collision entropies, −ln P(two contexts share a group), which add up alike and can be estimated without
    that bias. The jackknife gives its error.

    Parameters
    ----------
    a, b, c : array of int
        The partitions of the three variables, each as one label for each context.

    Returns
    -------
    JointTest
        The observed `margin`, the corrected `statistic`, its `z`, and the `pvalue` of pairwise latents.

    Examples
    --------
    >>> halves = np.repeat([0, 1], 20)
    >>> joint_test(halves, halves, halves).pvalue < 0.001
    True
    """
    count = len(a)
    cells = [refine(*subset) for size in (1, 2, 3) for subset in combinations((a, b, c), size)]
    signs = np.array([1, 1, 1, -1, -1, -1, 1])
    margin = float(signs @ [entropy(labels) for labels in cells])
    partners = np.array([np.bincount(labels)[labels] - 1 for labels in cells])
    collisions = partners.sum(axis=1)
    without_each = collisions[:, None] - 2 * partners
    if not without_each.all():  # too few contexts share all three mechanisms
        return JointTest(margin, 0.0, 0.0, 1.0)
    whole = -signs @ np.log(collisions / (count * (count - 1)))
    pseudo_values = count * whole + (count - 1) * signs @ np.log(without_each / ((count - 1) * (count - 2)))
    statistic, error = float(pseudo_values.mean()), float(pseudo_values.std(ddof=1)) / count**0.5
    z = statistic / max(error, 1 / count)  # one context's weight is the finest that can be resolved
    return JointTest(margin, statistic, z, float(ndtr(-z)))


def confounded_sets(
    information: Floats, flagged: Bools, count: int | None = None, *, rng: Generator
) -> list[list[int]]:
    """Return sets of variables, by spectral clustering on the flagged pairs' mutual information.

    The paper leaves two things open. Here a variable in no flagged pair stays ungrouped, and the number of
    sets, unless given, is the number of large eigenvalues. Fewer sets come back if the pairs allow no
    more; if they fall apart into more, the strongest are kept.
    """
    weights = np.where(flagged, information, 0.0)
    linked = np.flatnonzero(weights.any(axis=1))
    if not len(linked):
        return []
    affinity = weights[np.ix_(linked, linked)]
    pieces, labels = connected_components(affinity > 0)
    count = min(count or _number_of_sets(affinity), len(linked) // 2)
    if count > pieces:
        labels = _spectral_labels(affinity, count, rng)
    sets = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    sets.sort(key=lambda members: -affinity[np.ix_(members, members)].sum())
    return [linked[members].tolist() for members in sets[:count] if len(members) > 1]


def _number_of_sets(affinity: Floats) -> int:
    """Return the number of large eigenvalues: a separate component gives 1, and a loose one nearly 1."""
    scale = affinity.sum(axis=1) ** -0.5
    return int((np.linalg.eigvalsh(affinity * scale * scale[:, None]) > SPLIT_EIGENVALUE).sum())


def _spectral_labels(affinity: Floats, count: int, rng: Generator) -> Ints:
    from sklearn.cluster import spectral_clustering

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Graph is not fully connected")
        seed = int(rng.integers(2**31))
        return spectral_clustering(affinity, n_clusters=count, assign_labels="cluster_qr", random_state=seed)

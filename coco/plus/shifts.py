"""Graded shifts: do two mechanisms change by much in the same pairs of contexts?

Mechanisms may shift together for reasons other than a hidden cause, so this only ranks pairs.
"""

import numpy as np
from scipy.spatial.distance import pdist

from coco.arrays import Floats, Ints
from coco.plus.panel import Panel
from coco.plus.search import Parents
from coco.stats.transforms import uniform_ranks


def shift_agreement(panel: Panel, parents: Parents) -> Floats:
    """Variables × variables: the correlation, over pairs of contexts, of how far apart the residuals lie."""
    contexts = np.unique(panel.contexts, return_inverse=True)[1].repeat(panel.sizes)
    if contexts.max() < 3:
        return np.zeros((len(panel),) * 2)
    distances = np.array([pdist(_signatures(panel, v, each, contexts)) for v, each in enumerate(parents)])
    distances -= distances.mean(axis=1, keepdims=True)
    distances /= np.linalg.norm(distances, axis=1, keepdims=True) + 1e-9
    return distances @ distances.T


def _signatures(panel: Panel, variable: int, parents: tuple[int, ...], contexts: Ints) -> Floats:
    """Contexts × 2: the level and spread of the residual from one regression for all contexts."""
    left = panel.terms(variable)[:, 0]
    if parents:
        terms = np.concatenate([panel.terms(parent) for parent in parents], axis=1)
        gram = (terms @ terms.swapaxes(1, 2)).sum(axis=0) + np.eye(terms.shape[1])
        left = left - np.linalg.solve(gram, (terms @ left[:, :, None]).sum(axis=0))[:, 0] @ terms
    ranks = 2 * uniform_ranks(left[panel.mask].round(9)) - 1
    legendre = 3**0.5 * ranks, 5**0.5 * (3 * ranks**2 - 1) / 2
    return np.transpose([np.bincount(contexts, feature) / np.bincount(contexts) for feature in legendre])

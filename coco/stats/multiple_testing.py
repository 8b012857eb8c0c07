"""Corrections for testing many hypotheses."""

import numpy as np

from coco.arrays import Floats


def holm(pvalues: Floats) -> Floats:
    """Return Holm's adjusted p-values, which bound the family-wise error under any dependence."""
    order = np.argsort(pvalues)
    adjusted = np.empty(len(pvalues))
    adjusted[order] = np.maximum.accumulate(pvalues[order] * np.arange(len(pvalues), 0, -1))
    return np.minimum(adjusted, 1.0)

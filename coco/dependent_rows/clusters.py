"""Clusters of rows, and how much information they cost."""

import numpy as np
import pandas as pd

from coco.arrays import Floats, Ints


def cluster_codes(labels: Floats) -> Ints:
    """Return the cluster of each row, counted from 0. A row whose label is NaN is a cluster of its own."""
    codes = pd.factorize(labels)[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def design_effect(deviations: Floats, clusters: Ints) -> float:
    """Return the factor by which the clusters raise the variance of a mean (Kish, 1965).

    The deviations are a variable's values less their mean, with NaN for a gap.
    """
    deviations = np.nan_to_num(deviations)
    sums = np.bincount(clusters, deviations)
    return float(sums @ sums / (deviations @ deviations)) if deviations.any() else 1.0

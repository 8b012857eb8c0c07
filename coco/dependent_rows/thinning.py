"""Choosing a subset of the rows for which a likelihood of independent rows is about right."""

from dataclasses import replace

import numpy as np
import pandas as pd

from coco.arrays import Floats
from coco.data import MultiContextData
from coco.dependent_rows import has_dependent_rows
from coco.dependent_rows.clusters import design_effect
from coco.stats.groups import centred


def nearly_independent_rows(data: MultiContextData) -> MultiContextData:
    """Return evenly spaced complete rows, as many as the rows are worth for estimating a correlation.

    If every row has a gap, the rows are chosen among all of them.
    """
    complete = np.flatnonzero(~np.isnan(data.values).any(axis=1))
    if len(complete):
        data = data.take(complete)
    if not has_dependent_rows(data):
        return data
    ranks = centred(pd.DataFrame({name: data.ranks(name) for name in data.variables}), data.context_index)
    spacing = max(_spacing(data, column) for column in ranks.to_numpy().T)
    # Rounded, the spacing of clusters of six identical rows is 6, and not a hair less.
    rows = np.arange(0, len(data.values), round(spacing, 9)).astype(np.int64)
    return replace(data.take(rows), clusters=None, times=None)


def _spacing(data: MultiContextData, deviations: Floats) -> float:
    """Return how many rows are worth one independent row for the correlation of two such variables.

    The product of two independent variables has the square of their correlation between rows.
    """
    spacing = 1.0
    if data.clusters is not None:
        others = design_effect(np.ones(len(deviations)), data.clusters) - 1  # in a typical row's cluster
        excess = design_effect(deviations, data.clusters) - 1  # `others` times the intraclass correlation
        if excess > 0 and others > 0:
            spacing += excess**2 / others
    if data.times is not None:  # Bartlett's formula
        total = deviations @ deviations
        for lag in range(1, max(data.sizes)):
            covariance = deviations[lag:] @ deviations[:-lag]
            if covariance <= 0:
                break
            spacing += 2 * float(covariance / total) ** 2
    return spacing

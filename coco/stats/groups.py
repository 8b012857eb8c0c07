"""Rank statistics that compare groups of rows."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from coco.arrays import Ints

LEVEL = 1e-3  # for one grouping, over all variables


def centred(values: pd.DataFrame, contexts: Ints) -> pd.DataFrame:
    """Return each column less its mean in each context."""
    return values - values.groupby(contexts).transform("mean")


def centred_ranks(values: pd.DataFrame, contexts: Ints) -> pd.DataFrame:
    """Return each column's ranks within its contexts, as shares that are centred on zero. Gaps stay."""
    return centred(values.groupby(contexts).rank(pct=True), contexts)


def differing_variables(ranks: pd.DataFrame, groups: np.ndarray | pd.Series) -> list[str]:
    """Return the columns of centred ranks that differ between the groups, by a Kruskal–Wallis test."""
    grouped = ranks.groupby(groups)
    statistics = (grouped.count() * grouped.mean() ** 2).sum() / ranks.var().clip(lower=1e-12)
    pvalues = chdtrc(max(grouped.ngroups - 1, 1), statistics)
    return list(ranks.columns[pvalues * ranks.shape[1] < LEVEL])

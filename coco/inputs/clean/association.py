"""Whether groups of rows differ in any variable. Several steps of the cleaning ask this."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from coco.inputs.clean.table import Draft

LEVEL = 1e-3  # for one question, over all variables
MOST_ROWS = 50_000


def centred_ranks(draft: Draft, names: Iterable[str], *, all_rows: bool = False) -> pd.DataFrame:
    """Return ranks within contexts, centred on zero and indexed by row. A large table is thinned."""
    rows = np.arange(0, len(draft.rows), 1 if all_rows else 1 + len(draft.rows) // MOST_ROWS)
    values = pd.DataFrame({name: draft.columns[name][rows] for name in names}, index=rows)
    ranks = values.groupby(draft.context_of[rows]).rank(pct=True)
    return ranks - ranks.groupby(draft.context_of[rows]).transform("mean")


def differing(ranks: pd.DataFrame, groups: np.ndarray | pd.Series) -> list[str]:
    """Return the variables that differ between the groups, by a Kruskal–Wallis test."""
    grouped = ranks.groupby(groups)
    statistics = (grouped.count() * grouped.mean() ** 2).sum() / ranks.var().clip(lower=1e-12)
    pvalues = chdtrc(max(grouped.ngroups - 1, 1), statistics)
    return list(ranks.columns[pvalues * ranks.shape[1] < LEVEL])

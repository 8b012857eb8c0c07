"""How much of each variable, and of each association, is due to differences between contexts."""

from collections.abc import Sequence

import numpy as np

from coco.arrays import Bools, Floats, Ints
from coco.data import Kind, MultiContextData
from coco.detection import PoolingEffect
from coco.plus.constants import MARGIN
from coco.plus.models.table import BlockTable

NOTABLE_DIFFERENCE = 0.1  # between a pooled correlation and that within contexts
MAX_LISTED = 100


def context_effects(data: MultiContextData, variables: Sequence[int]) -> dict[str, float]:
    """Return the share of each variable's variance between contexts, less what chance gives (ε²)."""
    shares = {}
    for variable in variables:
        name, column, kind = data.variables[variable], data.values[:, variable], data.kinds[variable]
        known = ~np.isnan(column)
        values, contexts = column[known], data.context_index[known]
        targets = [values == level for level in np.unique(values)] if kind is Kind.CATEGORICAL else [values]
        sizes, total, between = np.bincount(contexts), 0.0, 0.0
        for target in targets if len(values) else ():
            centred = target - target.mean()
            total += centred @ centred
            between += np.sum(np.bincount(contexts, centred) ** 2 / np.maximum(sizes, 1))
        within = (total - between) * (len(values) - 1) / max(len(values) - int(np.count_nonzero(sizes)), 1)
        shares[name] = float(np.clip(1 - within / total, 0, 1)) if total > 0 else 0.0
    return shares


def pooling_effects(
    data: MultiContextData, table: BlockTable, variables: Sequence[int]
) -> tuple[PoolingEffect, ...]:
    """Return the pairs of numeric variables whose pooled correlation clearly differs from that within."""
    numeric = [variable for variable in variables if data.kinds[variable] is not Kind.CATEGORICAL]
    if len(numeric) < 2:
        return ()
    values = np.array([table.columns[variable] for variable in numeric])
    known = ~np.isnan(values)
    values[~known] = 0
    starts = np.flatnonzero(np.diff(table.contexts.repeat(table.sizes), prepend=-1))
    pooled, within = (_correlations(values, known, groups) for groups in (starts[:1], starts))
    difference = np.triu(np.abs(pooled - within), 1)
    least = max(NOTABLE_DIFFERENCE, MARGIN / np.sqrt(table.rows))
    largest = np.argsort(-difference, axis=None)[: min(np.sum(difference > least), MAX_LISTED)]
    names = [data.variables[variable] for variable in numeric]
    return tuple(
        PoolingEffect(names[a], names[b], float(pooled[a, b]), float(within[a, b]))
        for a, b in zip(*np.unravel_index(largest, difference.shape), strict=True)
    )


def _correlations(values: Floats, known: Bools, starts: Ints) -> Floats:
    """Return the correlations of variables × rows, centred in the groups of rows that begin at `starts`."""
    counts = np.add.reduceat(known, starts, axis=1, dtype=np.int64)
    means = np.add.reduceat(values, starts, axis=1) / np.maximum(counts, 1)
    centred = (values - means.repeat(np.diff(starts, append=values.shape[1]), axis=1)) * known
    # Each variance is taken over the rows that the other variable has too.
    squares = centred**2 @ known.T if not known.all() else np.sum(centred**2, axis=1, keepdims=True)
    return centred @ centred.T / (np.sqrt(squares) * np.sqrt(squares.T) + 1e-300)

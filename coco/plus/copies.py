"""Contexts that repeat another's sample, and would count the same chance dependence twice."""

from collections import defaultdict

import numpy as np
from scipy.sparse.csgraph import connected_components

from coco.data import Kind, MultiContextData

COPIED_COLUMNS = 2  # one column may well be a design that all contexts share, such as a list of doses


def distinct_contexts(data: MultiContextData) -> list[int]:
    """One context, by position, from each set that holds the same measured values in several columns."""
    holders = defaultdict(list)
    for variable, column in enumerate(data.values.T):
        if data.kinds[variable] is Kind.CONTINUOUS:
            for context, rows in enumerate(data.slices):
                holders[variable, column[rows].min(), column[rows].max(), data.sizes[context]].append(context)
    shared = np.zeros((len(data.contexts),) * 2, dtype=int)
    for (variable, *_, size), contexts in holders.items():
        if len(contexts) > 1 and size > 2:
            values = np.sort([data.values[data.slices[context], variable] for context in contexts])
            measured = (np.diff(values) > 0).mean(axis=1) > 0.5
            sample = np.unique(values, axis=0, return_inverse=True)[1].ravel()
            shared[np.ix_(contexts, contexts)] += (sample[:, None] == sample) & measured
    _, family = connected_components(shared >= COPIED_COLUMNS)
    return sorted(np.unique(family, return_index=True)[1].tolist())

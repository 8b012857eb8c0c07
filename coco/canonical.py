"""One order of rows, variables, contexts and categories that owes nothing to names, units or input order.

Methods get their data in this order. Then tie-breaking, random splits and order-dependent searches give
one answer however the table was laid out, and no method has to see to that itself.
"""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.util import hash_array

from coco.data import Kind, MultiContextData

Keys = NDArray[np.uint64]

_done: WeakKeyDictionary[MultiContextData, MultiContextData] = WeakKeyDictionary()


def canonical(data: MultiContextData) -> MultiContextData:
    """Return the same data, sorted by hashes of its ranks, whose sums do not depend on order.

    Where the rows have times, those of each context come in the order of time.
    """
    if data not in _done:
        _done[data] = _reorder(data)
    return _done[data]


def _reorder(data: MultiContextData) -> MultiContextData:
    """Return the data sorted by hashes of its columns, contexts and rows, each built from the one before."""
    cells = [_cell_keys(data, name) for name in data.variables]
    rough_rows = hash_array(sum(cells, np.zeros_like(cells[0])))
    column_keys = np.array([hash_array(cell + rough_rows).sum() for cell in cells])
    row_keys = np.zeros_like(rough_rows)
    for cell, key in zip(cells, column_keys, strict=True):
        row_keys += hash_array(cell + key)
    context_keys = _sums(hash_array(row_keys), data.context_index)

    values, levels = list(data.values.T), dict(data.levels)
    for column, name in enumerate(data.variables):
        if data.kinds[column] is Kind.CATEGORICAL:
            values[column] = values[column].copy()
            known = ~np.isnan(values[column])
            seen, codes = np.unique(values[column][known], return_inverse=True)
            order = np.argsort(_sums(hash_array(row_keys + context_keys[data.context_index])[known], codes))
            values[column][known] = np.argsort(order)[codes]
            row_keys[known] += hash_array(values[column][known].astype(np.uint64) + column_keys[column])
            if name in levels:
                levels[name] = tuple(levels[name][int(code)] for code in seen[order])

    columns, contexts = np.argsort(column_keys, kind="stable"), np.argsort(context_keys, kind="stable")
    blocks = (data.slices[context] for context in contexts)
    rows = np.concatenate([block.start + np.argsort(row_keys[block]) for block in blocks])
    if data.times is not None:
        rows = rows[np.lexsort((data.times[rows], np.argsort(contexts)[data.context_index[rows]]))]
    ordered = np.empty(data.values.shape, order="F")
    for position, column in enumerate(columns):
        ordered[:, position] = values[column][rows]
    return MultiContextData(
        ordered,
        tuple(data.variables[column] for column in columns),
        tuple(data.contexts[context] for context in contexts),
        tuple(data.sizes[context] for context in contexts),
        tuple(data.kinds[column] for column in columns),
        levels,
        data.notes,
        data.has_gaps,
        None if data.clusters is None else pd.factorize(data.clusters[rows])[0],
        None if data.times is None else data.times[rows],
        data.independent,
    )


def _cell_keys(data: MultiContextData, name: str) -> Keys:
    """Return a hash of each value that does not depend on the variable's name, units or labels."""
    if data.kind(name) is Kind.CATEGORICAL:  # codes follow the labels; frequencies do not
        _, codes, counts = np.unique(data.column(name), return_inverse=True, return_counts=True)
        return hash_array(np.where(np.isnan(data.column(name)), 0, counts[codes]))
    return hash_array(data.ranks(name))


def _sums(keys: Keys, groups: NDArray[np.intp]) -> Keys:
    """Return the sum of each group's keys, which wraps around and so is exact in any order."""
    totals = np.zeros(groups.max(initial=-1) + 1, dtype=np.uint64)
    np.add.at(totals, groups, keys)
    return totals

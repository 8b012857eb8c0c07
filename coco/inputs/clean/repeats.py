"""Rows that are repeated within a context, as a join leaves them. They would count as fresh evidence."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from pandas.util import hash_array

from coco.arrays import Floats
from coco.inputs.clean.table import WorkingTable

MIN_DISTINCT_ROWS = 20  # by chance, so many counts share a factor once in a million tables


def drop_repeats(table: WorkingTable, names: Sequence[str]) -> None:
    """Count rows once that agree in all these columns far more often than chance allows.

    Rounded values do repeat by chance, and dropping those repeats would distort their distribution.
    """
    columns = [table.columns[name] for name in names]
    if not columns or not _has_ties(columns[0]):
        return
    context = table.context_of.astype(np.float64)
    codes = pd.factorize(row_keys([context, *columns]))[0]
    counts = np.bincount(codes)
    if counts.max() == 1:
        return
    earlier = pd.Series(codes).groupby(codes).cumcount().to_numpy()
    first = earlier == 0
    factors = np.zeros(len(table.contexts), dtype=np.int64)
    np.gcd.at(factors, table.context_of[first], counts)
    factors[table.sizes(first) < MIN_DISTINCT_ROWS] = 1
    spare = earlier % factors[table.context_of] > 0  # if every row is there three times, a third are real
    if _beyond_chance(context[first], [column[first] for column in columns], np.bincount(codes[~spare])):
        spare = ~first
    table.drop_rows(spare, f"as repeated within {table.name_contexts(table.sizes(spare) > 0)}")


def row_keys(columns: Iterable[Floats]) -> np.ndarray:
    """Return a hash of each row, as a sum over its cells, so that one cell can be exchanged."""
    return np.asarray(sum(_hashed(column, position) for position, column in enumerate(columns)))


def _hashed(column: Floats, position: int) -> np.ndarray:
    """Return a hash of each cell and of its column's position."""
    bits = np.where(np.isnan(column), np.nan, column + 0.0).view(np.uint64)  # one NaN, and one zero
    return hash_array(hash_array(bits) + np.uint64(position + 1))


def _has_ties(column: Floats) -> bool:
    """Return whether a value repeats, or is missing."""
    ordered = np.sort(column)
    return not np.all(ordered[1:] > ordered[:-1])


def _beyond_chance(context: Floats, columns: Sequence[Floats], counts: np.ndarray) -> bool:
    """Return whether these distinct rows, which occur `counts` times each, repeat more than by chance."""
    levels = [np.unique(column, return_inverse=True)[1].astype(np.float64) for column in columns]
    ties = sorted(1 - level.max() / len(level) for level in levels)
    if len(ties) > 1 and ties[1] < 0.05 and len(counts) >= MIN_DISTINCT_ROWS:
        return True  # two columns hardly ever repeat a value, let alone together
    # Where rows agree by chance, about as many miss each other by one step in one column.
    keys = row_keys([*levels, context])
    near_misses = max(
        pd.Series(keys - _hashed(level, position) + _hashed(level + 1, position)).isin(keys).sum()
        for position, level in enumerate(levels)
    )
    return bool(np.count_nonzero(counts > 1) > 4 * near_misses + MIN_DISTINCT_ROWS)

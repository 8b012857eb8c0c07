"""Columns that repeat what other columns say. Kept, they would look like the strongest of confounding."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from coco.arrays import Floats
from coco.data import MAX_CATEGORIES
from coco.inputs.clean.table import WorkingTable
from coco.stats.transforms import uniform_ranks
from coco.wording import quoted

FIRST_ROWS = 2000  # columns that agree everywhere agree here, so these rows rule out most pairs at once
ROUNDING = (1e-7, 1e-3)  # the least and the greatest share of a variance that is put down to rounding


def drop_duplicates(table: WorkingTable, named: Collection[str]) -> None:
    """Of columns that are one quantity in other units, on another scale or under other labels, keep one."""
    names = list(table.columns)
    if not names:
        return
    steps = np.sign(np.diff([table.columns[name][:FIRST_ROWS] for name in names]))
    # From one row to the next, copies change together, and numbers in one direction or in opposite ones.
    directions = np.nan_to_num(steps)
    changes, labelled = np.abs(directions), np.array([name in table.levels for name in names])
    alone = changes @ (steps == 0).T
    monotone = np.abs(directions @ directions.T) == changes @ changes.T
    suspects = (alone + alone.T == 0) & (monotone | labelled | labelled[:, None])
    for first, second in np.argwhere(np.triu(suspects, 1)):
        a, b = names[first], names[second]
        if a in table.columns and b in table.columns and _same(table, a, b):
            stays, goes = sorted((a, b), key=lambda name: (name not in named, *_preference(table, name)))
            why = f"it is a copy of {stays!r}, up to units, scale or labels"
            table.leave_out(goes, why, replacement=stays)


def _same(table: WorkingTable, a: str, b: str) -> bool:
    """Return whether two columns have the same ranks or categories, on the rows that both have."""
    rows = table.has_values([a, b])
    x, y = table.columns[a][rows], table.columns[b][rows]
    if rows.mean() <= 0.5 * max(table.has_values([name]).mean() for name in (a, b)) or not np.ptp(x):
        return False
    if a in table.levels or b in table.levels:
        return np.array_equal(pd.factorize(x)[0], pd.factorize(y)[0])
    return any(np.array_equal(uniform_ranks(x), uniform_ranks(sign * y)) for sign in (1, -1))


def _preference(table: WorkingTable, name: str) -> tuple[int, bool, float]:
    """Return a key that sorts copies: fewer gaps, then numbers before labels, then less skew."""
    column, labelled = pd.Series(table.columns[name]), name in table.levels
    return -column.count(), labelled, 0 if labelled else round(abs((column / column.abs().max()).skew()), 2)


def drop_collinear(table: WorkingTable, named: Collection[str]) -> None:
    """From each linear relation exact up to rounding, leave out the weightiest column, such as the total."""
    rows = table.has_values([])
    names: list[str] = []
    for name in sorted(table.numeric, key=lambda name: np.isnan(table.columns[name]).sum()):
        if (rows & table.has_values([name])).sum() >= 2 * len(names) + 12:  # fewer rows would always fit
            rows &= table.has_values([name])
            names.append(name)
    names = [name for name in table.numeric if name in names and np.ptp(table.columns[name][rows])]
    if not names:
        return
    values = np.array([table.columns[name][rows] for name in names])
    rounding = np.sqrt([_rounding_share(column) for column in values])
    # In units of the rounding error, a combination with a variance below 1 is an exact relation.
    covariances = _robust_correlations(values) / np.outer(rounding, rounding)
    left = list(range(len(names)))
    while True:
        variances, directions = np.linalg.eigh(covariances[np.ix_(left, left)])
        if variances[0] >= 1:
            return
        relations = np.linalg.qr(directions[:, variances < 1] / rounding[left, None])[0]
        involved = relations @ relations.T
        weights = np.diag(involved).round(3)
        goes = max(np.flatnonzero(weights), key=lambda i: (names[left[i]] not in named, weights[i], i))
        others = [names[left[i]] for i in np.flatnonzero(abs(involved[goes]) > 5e-3) if i != goes]
        name = names[left.pop(goes)]
        if len(others) == 1:
            why = f"it is a copy of {others[0]!r}, up to units and rounding"
            table.leave_out(name, why, replacement=others[0])
        else:
            why = f"it is collinear with {quoted(others) or 'other columns'}, which give its value"
            table.leave_out(name, why)


def _rounding_share(column: Floats) -> float:
    """Return the share of the column's variance that its last digit could explain, with room for chance."""
    values = np.unique(column[:: 1 + len(column) // 5000])
    spread = np.subtract(*np.quantile(values, [0.84, 0.16])) / 2
    share = (np.diff(values).min() / spread) ** 2 / 12 if len(values) > MAX_CATEGORIES else 0
    return float(np.clip(2 * share, *ROUNDING))


def _robust_correlations(columns: Floats) -> Floats:
    """Return correlations in which far-out rows weigh little, so that one shared outlier is no relation."""
    for column in columns:
        column -= np.median(column[:: 1 + len(column) // 5000])
        spread = np.abs(column[column != 0])
        column /= np.median(spread[:: 1 + len(spread) // 5000])
    weights = 1 / np.maximum(1, np.maximum(columns.max(axis=0), -columns.min(axis=0)) / 5)
    columns -= (columns @ weights**2 / (weights @ weights))[:, None]
    columns *= weights
    products = columns @ columns.T
    scales = np.sqrt(np.diag(products))
    return products / np.outer(scales, scales)

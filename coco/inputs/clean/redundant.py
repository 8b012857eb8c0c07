"""Columns that repeat what other columns say. Kept, they would look like the strongest of confounding."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from coco.arrays import Floats
from coco.inputs.clean.columns import MAX_CATEGORIES
from coco.inputs.clean.table import Draft
from coco.stats.transforms import uniform_ranks
from coco.wording import quoted

FIRST_ROWS = 2000  # columns that agree everywhere agree here, so these rows rule out most pairs at once
ROUNDING = (1e-7, 1e-3)  # the least and the greatest share of a variance that is put down to rounding


def drop_duplicates(draft: Draft, named: Collection[str]) -> None:
    """Of columns that are one quantity in other units, on another scale or under other labels, keep one."""
    names = list(draft.columns)
    if not names:
        return
    steps = np.sign(np.diff([draft.columns[name][:FIRST_ROWS] for name in names]))
    # From one row to the next, copies change together, and numbers in one direction or in opposite ones.
    directions = np.nan_to_num(steps)
    changes, labelled = np.abs(directions), np.array([name in draft.levels for name in names])
    alone = changes @ (steps == 0).T
    monotone = np.abs(directions @ directions.T) == changes @ changes.T
    for first, second in np.argwhere(
        np.triu((alone + alone.T == 0) & (monotone | labelled | labelled[:, None]), 1)
    ):
        a, b = names[first], names[second]
        if a in draft.columns and b in draft.columns and _same(draft, a, b):
            stays, goes = sorted((a, b), key=lambda name: (name not in named, *_preference(draft, name)))
            draft.leave_out(goes, f"it is a copy of {stays!r}, up to units, scale or labels", stand_in=stays)


def _same(draft: Draft, a: str, b: str) -> bool:
    rows = draft.complete([a, b])
    x, y = draft.columns[a][rows], draft.columns[b][rows]
    if rows.mean() <= 0.5 * max(draft.complete([name]).mean() for name in (a, b)) or not np.ptp(x):
        return False
    if a in draft.levels or b in draft.levels:
        return np.array_equal(pd.factorize(x)[0], pd.factorize(y)[0])
    return any(np.array_equal(uniform_ranks(x), uniform_ranks(sign * y)) for sign in (1, -1))


def _preference(draft: Draft, name: str) -> tuple[int, bool, float]:
    """Order copies: fewer gaps first, then numbers before labels, then the less skewed scale."""
    column, labelled = pd.Series(draft.columns[name]), name in draft.levels
    return -column.count(), labelled, 0 if labelled else round(abs((column / column.abs().max()).skew()), 2)


def drop_collinear(draft: Draft, named: Collection[str]) -> None:
    """From each linear relation exact up to rounding, leave out the weightiest column, such as the total."""
    rows = draft.complete([])
    names: list[str] = []
    for name in sorted(draft.numeric, key=lambda name: np.isnan(draft.columns[name]).sum()):
        if (rows & draft.complete([name])).sum() >= 2 * len(names) + 12:  # fewer are collinear of themselves
            rows &= draft.complete([name])
            names.append(name)
    names = [name for name in draft.numeric if name in names and np.ptp(draft.columns[name][rows])]
    if not names:
        return
    values = np.array([draft.columns[name][rows] for name in names])
    rounding = np.sqrt([_rounding_share(column) for column in values])
    scatter = _scatter(values) / np.outer(rounding, rounding)
    left = list(range(len(names)))
    while True:
        variances, directions = np.linalg.eigh(scatter[np.ix_(left, left)])
        if variances[0] >= 1:
            return
        relations = np.linalg.qr(directions[:, variances < 1] / rounding[left, None])[0]
        involved = relations @ relations.T
        weights = np.diag(involved).round(3)
        goes = max(np.flatnonzero(weights), key=lambda i: (names[left[i]] not in named, weights[i], i))
        others = [names[left[i]] for i in np.flatnonzero(abs(involved[goes]) > 5e-3) if i != goes]
        name = names[left.pop(goes)]
        if len(others) == 1:
            draft.leave_out(
                name, f"it is a copy of {others[0]!r}, up to units and rounding", stand_in=others[0]
            )
        else:
            draft.leave_out(
                name, f"it is collinear with {quoted(others) or 'other columns'}, which give its value"
            )


def _rounding_share(column: Floats) -> float:
    """Return the share of the column's variance that its last digit could explain, with room for chance."""
    values = np.unique(column[:: 1 + len(column) // 5000])
    spread = np.subtract(*np.quantile(values, [0.84, 0.16])) / 2
    share = (np.diff(values).min() / spread) ** 2 / 12 if len(values) > MAX_CATEGORIES else 0
    return float(np.clip(2 * share, *ROUNDING))


def _scatter(columns: Floats) -> Floats:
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

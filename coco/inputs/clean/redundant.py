"""Columns that repeat what other columns say. Kept, they would look like the strongest of confounding."""

from collections import defaultdict
from collections.abc import Collection
from itertools import combinations

import numpy as np
import pandas as pd

from coco.arrays import Floats
from coco.inputs.clean.columns import MAX_CATEGORIES
from coco.inputs.clean.draft import Draft
from coco.stats.transforms import uniform_ranks
from coco.wording import quoted

FIRST_ROWS = 200  # columns that agree everywhere agree here, so these rows rule out most pairs at once
ROUNDING = (1e-7, 1e-3)  # the least and the greatest share of a variance that is put down to rounding


def drop_duplicates(draft: Draft, kept: Collection[str]) -> None:
    """Of columns that are one quantity in other units, on another scale or under other labels, keep one."""
    alike = defaultdict(list)
    for name, column in draft.columns.items():
        alike[_signature(column[:FIRST_ROWS])].append(name)
    for a, b in (pair for names in alike.values() for pair in combinations(names, 2)):
        if a in draft.columns and b in draft.columns and _same(draft, a, b):
            stays, goes = sorted((a, b), key=lambda name: (name not in kept, *_awkwardness(draft, name)))
            draft.replace_by(goes, stays, f"it is a copy of {stays!r}, up to units, scale or labels")


def _signature(head: Floats) -> bytes:
    """Equal for copies, and for few other columns."""
    if len(pd.unique(head)) <= MAX_CATEGORIES:
        return _pattern(head)
    return min(uniform_ranks(sign * head).tobytes() for sign in (1, -1))


def _pattern(column: Floats) -> bytes:
    """Which rows hold equal values."""
    return pd.factorize(column)[0].tobytes()


def _same(draft: Draft, a: str, b: str) -> bool:
    x, y = draft.columns[a], draft.columns[b]
    if a in draft.levels or b in draft.levels:
        return _pattern(x) == _pattern(y)
    return any(
        all(
            np.array_equal(uniform_ranks(x[:rows]), uniform_ranks(sign * y[:rows]))
            for rows in (20, FIRST_ROWS, None)
        )
        for sign in (1, -1)
    )


def _awkwardness(draft: Draft, name: str) -> tuple[bool, float]:
    """Numbers come before labels, and the less skewed scale first."""
    labelled = name in draft.levels
    column = draft.columns[name] / np.abs(draft.columns[name]).max()
    return labelled, 0 if labelled else round(abs(pd.Series(column).skew()), 2)


def drop_collinear(draft: Draft, kept: Collection[str]) -> None:
    """From each linear relation exact up to rounding, leave out the weightiest column, such as the total."""
    names = draft.numeric
    if not names or len(draft.context_of) < 2 * len(names) + 10:
        return  # so few rows are collinear of themselves
    rounding = np.sqrt([_rounding_share(draft.columns[name]) for name in names])
    scatter = _scatter(np.array([draft.columns[name] for name in names])) / np.outer(rounding, rounding)
    left = list(range(len(names)))
    while True:
        variances, directions = np.linalg.eigh(scatter[np.ix_(left, left)])
        if variances[0] >= 1:
            return
        relations = np.linalg.qr(directions[:, variances < 1] / rounding[left, None])[0]
        involved = relations @ relations.T
        weights = np.diag(involved).round(3)
        goes = max(np.flatnonzero(weights), key=lambda i: (names[left[i]] not in kept, weights[i], i))
        others = [names[left[i]] for i in np.flatnonzero(abs(involved[goes]) > 5e-3) if i != goes]
        name = names[left.pop(goes)]
        if len(others) == 1:
            draft.replace_by(name, others[0], f"it is a copy of {others[0]!r}, up to units and rounding")
        else:
            draft.leave_out(
                name, f"it is collinear with {quoted(others) or 'other columns'}, which give its value"
            )


def _rounding_share(column: Floats) -> float:
    """The share of the column's variance that its last digit could explain, with room for chance."""
    values = np.unique(column[:: 1 + len(column) // 5000])
    spread = np.subtract(*np.quantile(values, [0.84, 0.16])) / 2
    share = (np.diff(values).min() / spread) ** 2 / 12 if len(values) > MAX_CATEGORIES else 0
    return float(np.clip(2 * share, *ROUNDING))


def _scatter(columns: Floats) -> Floats:
    """A correlation matrix in which far-out rows weigh little, so that one shared outlier is no relation."""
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

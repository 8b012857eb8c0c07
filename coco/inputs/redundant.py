"""Columns that repeat what other columns say. Kept, they would look like the strongest of confounding."""

from collections.abc import Collection
from itertools import combinations

import numpy as np
import pandas as pd

from coco.arrays import Floats, uniform_ranks
from coco.inputs.draft import Draft
from coco.wording import quoted

FIRST_ROWS = 200  # columns that agree everywhere agree here, so these rows rule out most pairs at once
COLLINEAR = 1e-7  # the share of variance that rounding may leave


def drop_duplicates(draft: Draft, kept: Collection[str]) -> None:
    """Of columns that are one quantity in other units, on another scale or under other labels, keep one."""
    heads = {name: _pattern(column[:FIRST_ROWS]) for name, column in draft.columns.items()}
    for a, b in combinations(heads, 2):
        if heads[a] == heads[b] and a in draft.columns and b in draft.columns and _same(draft, a, b):
            stays, goes = sorted((a, b), key=lambda name: (name not in kept, *_awkwardness(draft, name)))
            draft.leave_out(goes, f"it is a copy of {stays!r}, up to units, scale or labels")
            draft.stand_ins = {old: stays if new == goes else new for old, new in draft.stand_ins.items()}
            draft.stand_ins[goes] = stays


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
    """From each exact linear relation, leave out the column with the most weight in it, such as the total."""
    names = draft.numeric
    if not names or len(draft.context_of) < 2 * len(names) + 10:
        return  # so few rows are collinear of themselves
    scatter = _scatter(np.array([draft.columns[name] for name in names]))
    left = list(range(len(names)))
    while True:
        variances, directions = np.linalg.eigh(scatter[np.ix_(left, left)])
        relations = directions[:, variances < COLLINEAR]
        if not relations.size:
            return
        involved = relations @ relations.T
        weights = np.diag(involved).round(6)
        goes = max(np.flatnonzero(weights > 1e-3), key=lambda i: (names[left[i]] not in kept, weights[i], i))
        others = [names[left[i]] for i in np.flatnonzero(abs(involved[goes]) > 1e-3) if i != goes]
        draft.leave_out(names[left.pop(goes)], f"it is collinear with {quoted(others)}, which give its value")


def _scatter(columns: Floats) -> Floats:
    """A correlation matrix in which far-out rows weigh little, so that one shared outlier is no relation."""
    for column in columns:
        column -= np.median(column)
        column /= np.median(np.abs(column[column != 0]))
    weights = 1 / np.maximum(1, np.maximum(columns.max(axis=0), -columns.min(axis=0)) / 5)
    columns -= (columns @ weights**2 / (weights @ weights))[:, None]
    columns *= weights
    products = columns @ columns.T
    scales = np.sqrt(np.diag(products))
    return products / np.outer(scales, scales)

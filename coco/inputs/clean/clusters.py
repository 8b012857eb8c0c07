"""Noticing a column that labels clusters of rows, such as the visits of one subject."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from coco.arrays import Floats, Ints
from coco.data import MAX_DISCRETE_LEVELS
from coco.inputs.clean.association import centred_ranks
from coco.inputs.clean.columns import MAX_CATEGORIES, holds_objects
from coco.inputs.clean.counters import ID_NAME
from coco.inputs.clean.draft import Draft
from coco.inputs.clean.numbers import read_numbers
from coco.inputs.read.sheet import is_blank

STANDARD_ERRORS = 5


def find_cluster_column(draft: Draft, cells: Mapping[str, pd.Series]) -> str | None:
    """Return the column that labels clusters. Of several, such as pupil and class, it is the finest."""
    found = {}
    for name, column in cells.items():
        if name in draft.numeric:
            values = draft.columns[name]
        elif column.dtype.kind == "f" and not _are_whole(column.to_numpy(float, na_value=np.nan)[:20]):
            continue
        elif not holds_objects(column):
            values = read_numbers({name: column}, ".")[name][draft.rows]
        else:
            continue
        is_text = name not in draft.numeric and bool(np.isnan(values).mean() > 0.5)
        if is_text:
            values = label_codes(column)[draft.rows]
        if _are_whole(values) and name not in draft.dates:
            found[name] = _count_units(draft, name, values, is_text)
    return max(filter(found.get, found), key=found.__getitem__, default=None)


def label_codes(column: pd.Series) -> Floats:
    """Return a number for each label, and NaN for an empty cell."""
    return np.where(is_blank(column), np.nan, pd.factorize(column)[0])


def cluster_codes(labels: Floats) -> Ints:
    """Return the cluster of each row. A row without a label is a cluster of its own."""
    return pd.factorize(np.where(np.isnan(labels), -1 - np.arange(len(labels)), labels))[0]


def _are_whole(values: Floats) -> bool:
    return np.array_equal(values, values.round(), equal_nan=True)


def _count_units(draft: Draft, name: str, values: Floats, is_text: bool) -> int:
    """Return how many pairs of context and label there are, or 0 if the values are no repeating IDs."""
    rows = np.flatnonzero(~np.isnan(values))
    _, labels, sizes = np.unique(values[rows], return_inverse=True, return_counts=True)
    if not MAX_DISCRETE_LEVELS < len(sizes) <= len(rows) / 1.5 or sizes.max() > len(values) / 4:
        return 0
    units = labels * len(draft.contexts) + draft.context_of[rows]
    count = len(pd.unique(units))
    repeats_within_contexts = count <= len(rows) / 1.5
    if ID_NAME.search(name) and repeats_within_contexts:
        return count
    nested = count == len(sizes) and len(draft.contexts) > 1
    many = len(sizes) > MAX_CATEGORIES  # fewer labels that recur in every context may be treatments
    balanced = np.bincount(sizes).max() >= 0.8 * len(sizes)
    in_runs = repeats_within_contexts and np.count_nonzero(np.diff(units)) < count
    if is_text and (nested or (many and repeats_within_contexts and (balanced or in_runs))):
        return count
    if nested or (many and (is_text or balanced or in_runs)):
        return count if _rows_resemble(draft, name, values) else 0
    return 0


def _rows_resemble(draft: Draft, name: str, values: Floats) -> bool:
    """Return whether, in some variable, rows with one value are alike but those with the next value are not.

    That tells an ID from a measurement such as age, whose neighbouring values act alike.
    """
    ranks = centred_ranks(draft, [other for other in draft.columns if other != name], all_rows=True)
    grouped = ranks.groupby(values)
    means, sizes = grouped.mean(), grouped.count()
    freedom = (sizes - 1).clip(lower=0).sum()
    within = (grouped.var() * (sizes - 1)).sum() / freedom
    between = (sizes * means**2).mean()
    neighbours = (means.diff() ** 2 / (1 / sizes + 1 / sizes.shift())).mean()  # von Neumann's statistic
    error = np.sqrt(3 / means.count() + 2 / freedom)  # of its ratio to `within`, for independent rows
    return bool(((neighbours > within * (1 + STANDARD_ERRORS * error)) & (neighbours > between / 2)).any())

"""Noticing the columns that label clusters of rows, such as the visits of one subject."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from coco.arrays import Floats, Ints
from coco.data import MAX_DISCRETE_LEVELS
from coco.inputs.clean.association import centred_ranks
from coco.inputs.clean.columns import MAX_CATEGORIES, holds_objects
from coco.inputs.clean.counters import ID_NAME
from coco.inputs.clean.numbers import read_numbers
from coco.inputs.clean.table import Draft
from coco.inputs.read.layout import is_blank

STANDARD_ERRORS = 5


class _Candidate(NamedTuple):
    """A column that, taken alone, looks like a repeating ID."""

    units: int
    called_id: bool
    values: Floats
    is_text: bool


def find_id_columns(draft: Draft, cells: Mapping[str, pd.Series]) -> list[str]:
    """Return the columns of repeating IDs, such as pupil and class, with the largest design effect first."""
    candidates = {}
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
        units = _are_whole(values) and name not in draft.dates and _count_units(draft, name, values, is_text)
        if units:
            candidates[name] = _Candidate(units, _is_called_id(draft, name), values, is_text)
    ids: dict[str, Floats] = {}
    for name in sorted(candidates, key=lambda name: candidates[name][:2], reverse=True):
        _, called_id, values, is_text = candidates[name]
        # A subject's age repeats with the subject. A coarser ID must look like one with each subject once.
        repeated = np.zeros(len(values), dtype=bool)
        for finer in ids.values():
            repeated |= (
                pd.DataFrame({"finer": cluster_codes(finer), "coarser": values}).duplicated().to_numpy()
            )
        if not ids or called_id or _count_units(draft, name, np.where(repeated, np.nan, values), is_text):
            ids[name] = values
    if len(ids) < 2:
        return list(ids)
    ranks = centred_ranks(draft, [name for name in draft.columns if name not in ids], all_rows=True)
    return sorted(ids, key=lambda name: -_design_effect(ranks, ids[name]))


def label_codes(column: pd.Series) -> Floats:
    """Return a number for each label, and NaN for an empty cell."""
    return np.where(is_blank(column), np.nan, pd.factorize(column)[0])


def cluster_codes(labels: Floats) -> Ints:
    """Return the cluster of each row. A row without a label is a cluster of its own."""
    return pd.factorize(np.where(np.isnan(labels), -1 - np.arange(len(labels)), labels))[0]


def _are_whole(values: Floats) -> bool:
    return not (np.floor(values) < values).any()


def _is_called_id(draft: Draft, name: str) -> bool:
    return name == draft.cluster_column or bool(ID_NAME.search(name))


def _design_effect(ranks: pd.DataFrame, labels: Floats) -> float:
    """Return the factor by which these clusters raise the variance of a mean, averaged over the variables."""
    return float(((ranks.groupby(cluster_codes(labels)).sum() ** 2).sum() / (ranks**2).sum()).mean())


def _count_units(draft: Draft, name: str, values: Floats, is_text: bool) -> int:
    """Return how many pairs of context and label there are, or 0 if the values are no repeating IDs."""
    rows = np.flatnonzero(~np.isnan(values))
    _, labels, sizes = np.unique(values[rows], return_inverse=True, return_counts=True)
    if not MAX_DISCRETE_LEVELS < len(sizes) <= len(rows) / 1.5 or sizes.max() > len(rows) / 4:
        return 0
    units = labels * len(draft.contexts) + draft.context_of[rows]
    count = len(pd.unique(units))
    if count == len(pd.unique(draft.context_of[rows])):
        return 0  # the column only restates the context
    repeats_within_contexts = count <= len(rows) / 1.5
    if _is_called_id(draft, name) and repeats_within_contexts:
        return count
    nested = count == len(sizes) and len(draft.contexts) > 1
    many = len(sizes) > MAX_CATEGORIES  # fewer labels that recur in every context may be treatments
    balanced = np.bincount(sizes)[2:].max() >= 0.8 * len(sizes)  # values that occur once are no clusters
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

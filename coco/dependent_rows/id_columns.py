"""Noticing the columns that label clusters of rows, such as the visits of one subject."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from coco.arrays import Floats, Ints
from coco.data import MAX_CATEGORIES, MAX_DISCRETE_LEVELS
from coco.dependent_rows.clusters import cluster_codes, design_effect
from coco.stats.groups import centred_ranks

LEAST_MEAN_SIZE = 1.5  # rows for each label; with fewer, the labels hardly repeat
STANDARD_ERRORS = 5


class Candidate(NamedTuple):
    """A column of whole numbers or of text, which may hold IDs."""

    name: str
    labels: Floats  # a number for each row, or NaN
    is_text: bool
    is_called_id: bool


def find_id_columns(
    candidates: list[Candidate], variables: Mapping[str, Floats], contexts: Ints
) -> list[str]:
    """Return the columns of repeating IDs, such as pupil and class, with the largest design effect first."""
    counts = {each.name: _count_clusters(each, variables, contexts) for each in candidates}
    plausible = [each for each in candidates if counts[each.name]]
    ids: dict[str, Ints] = {}
    for candidate in sorted(plausible, key=lambda each: (counts[each.name], each.is_called_id), reverse=True):
        # A subject's age repeats with the subject. A coarser ID must look like one with each subject once.
        once = candidate.labels.copy()
        for finer in ids.values():
            once[pd.DataFrame({"finer": finer, "coarser": candidate.labels}).duplicated()] = np.nan
        thinned = candidate._replace(labels=once)
        if not ids or candidate.is_called_id or _count_clusters(thinned, variables, contexts):
            ids[candidate.name] = cluster_codes(candidate.labels)
    if len(ids) < 2:
        return list(ids)
    ranks = centred_ranks(pd.DataFrame(variables).drop(columns=list(ids), errors="ignore"), contexts)
    return sorted(ids, key=lambda name: -sum(design_effect(each, ids[name]) for each in ranks.to_numpy().T))


def _count_clusters(candidate: Candidate, variables: Mapping[str, Floats], contexts: Ints) -> int:
    """Return how many pairs of context and label there are, or 0 if the labels are no repeating IDs."""
    rows = np.flatnonzero(~np.isnan(candidate.labels))
    labels = pd.factorize(candidate.labels[rows])[0]
    sizes = np.bincount(labels)
    if not MAX_DISCRETE_LEVELS < len(sizes) <= len(rows) / LEAST_MEAN_SIZE or sizes.max() > len(rows) / 4:
        return 0
    clusters = labels * (contexts.max() + 1) + contexts[rows]
    count = len(pd.unique(clusters))
    if count == len(pd.unique(contexts[rows])):
        return 0  # the column only restates the context
    repeats_within_contexts = count <= len(rows) / LEAST_MEAN_SIZE
    if candidate.is_called_id and repeats_within_contexts:
        return count
    nested = count == len(sizes) and contexts.any()  # each label lies in one of several contexts
    many = len(sizes) > MAX_CATEGORIES  # fewer labels that recur in every context may be treatments
    balanced = np.bincount(sizes)[2:].max() >= 0.8 * len(sizes)  # values that occur once are no clusters
    in_runs = repeats_within_contexts and np.count_nonzero(np.diff(clusters)) < count
    if candidate.is_text and (nested or (many and repeats_within_contexts and (balanced or in_runs))):
        return count
    if nested or (many and (candidate.is_text or balanced or in_runs)):
        others = pd.DataFrame(variables).drop(columns=candidate.name, errors="ignore")
        return count if _rows_resemble(centred_ranks(others, contexts), candidate.labels) else 0
    return 0


def _rows_resemble(ranks: pd.DataFrame, labels: Floats) -> bool:
    """Return whether, in some variable, rows with one label are alike but those with the next label are not.

    That tells an ID from a measurement such as age, whose neighbouring values act alike.
    """
    grouped = ranks.groupby(labels)
    means, sizes = grouped.mean(), grouped.count()
    freedom = (sizes - 1).clip(lower=0).sum()
    within = (grouped.var() * (sizes - 1)).sum() / freedom
    between = (sizes * means**2).mean()
    neighbours = (means.diff() ** 2 / (1 / sizes + 1 / sizes.shift())).mean()  # von Neumann's statistic
    error = np.sqrt(3 / means.count() + 2 / freedom)  # of its ratio to `within`, for independent rows
    return bool(((neighbours > within * (1 + STANDARD_ERRORS * error)) & (neighbours > between / 2)).any())

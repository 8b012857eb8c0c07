"""Noticing clusters of rows from values that are tied far beyond chance."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from coco.arrays import Ints
from coco.data import Kind, MultiContextData
from coco.dependent_rows import has_dependent_rows
from coco.dependent_rows.clusters import design_effect


def notice_tied_rows(data: MultiContextData) -> tuple[MultiContextData, list[str]]:
    """Return the data with the clusters that its ties reveal, if any, and a note on them."""
    if data.independent:
        return data, []
    alike = np.ones(len(data.values))  # a variable that is constant in each cluster has the largest effect
    known_effect = 0 if data.clusters is None else design_effect(alike, data.clusters)
    for name in data.variables:
        groups = _groups_sharing_a_value(data, name)
        if groups is not None and design_effect(alike, groups) > known_effect:
            note = (
                f"{name!r} takes only a few of its values in each context, as a property of classes or wards "
                "would, so rows that share one count as a cluster. --independent turns this off."
            )
            return replace(data, clusters=groups), [note]
    units = None if has_dependent_rows(data) else _reused_units(data)
    if units is None:
        return data, []
    note = "Some contexts repeat others' values row for row, so such rows count as one cluster."
    return replace(data, clusters=units), [note]


def _groups_sharing_a_value(data: MultiContextData, name: str) -> Ints | None:
    """Return a label for each context and value, if contexts hold under half as many values as they should.

    A context is compared with as many rows from all contexts, drawn from within its own range.
    """
    first = data.column(name)[data.slices[int(np.argmax(data.sizes))]]
    if data.kind(name) is not Kind.CONTINUOUS or 2 * len(pd.unique(first)) > len(first):
        return None
    known = ~np.isnan(data.column(name))
    codes = np.unique(data.ranks(name), return_inverse=True)[1]
    counts, observed, expected = np.bincount(codes), 0, 0.0
    for rows in data.slices:
        own = codes[rows][known[rows]]
        if len(own):
            in_range = counts[own.min() : own.max() + 1]
            observed += len(pd.unique(own))
            expected += float(np.sum(1 - (1 - in_range / in_range.sum()) ** len(own)))
    if 2 * observed > expected:
        return None
    return pd.factorize(codes * len(data.contexts) + data.context_index)[0].astype(np.int64)


def _reused_units(data: MultiContextData) -> Ints | None:
    """Return a label for the rows that share a measured value across contexts, as one list of doses would.

    A chance dependence among such rows recurs in every context, and must count once. Only columns in which
    no value recurs within a context are used, and the rows must match up alike in all of them.
    """
    rows, contexts = np.arange(len(data.values)), data.context_index
    links = []  # from each row to the first row with the same value
    for name in data.variables:
        if data.kind(name) is Kind.CONTINUOUS and pd.Index(data.column(name)[data.slices[0]]).is_unique:
            _, first, codes = np.unique(data.ranks(name), return_index=True, return_inverse=True)
            reused = np.bincount(contexts, np.bincount(codes)[codes] > 1) > np.array(data.sizes) / 2
            if reused.any() and pd.Index(codes * len(data.contexts) + contexts).is_unique:
                links.append([rows, first[codes]])
    if not links:
        return None
    sources, targets = np.hstack(links)
    graph = coo_array((np.ones(len(sources)), (sources, targets)), shape=(len(rows), len(rows)))
    units = connected_components(graph)[1].astype(np.int64)
    # Columns that were ranked in each context share their values too, but link unrelated rows.
    return units if pd.Index(units * len(data.contexts) + contexts).is_unique else None

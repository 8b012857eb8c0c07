"""Noticing that several contexts hold the same units: one list of doses, or one draw of noise."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from coco.data import Kind, MultiContextData
from coco.dependent_rows import has_dependent_rows


def cluster_reused_rows(data: MultiContextData) -> MultiContextData:
    """Return the data with rows that share a measured value across contexts as clusters, or else unchanged.

    A chance dependence among such rows recurs in every context, and must count once. Only columns in which
    no value recurs within a context are used, and the rows must match up alike in all of them.
    """
    if has_dependent_rows(data) or len(data.contexts) < 2:
        return data
    rows, contexts = np.arange(len(data.values)), data.context_index
    sources, targets = [], []
    for name in data.variables:
        if data.kind(name) is Kind.CONTINUOUS and pd.Index(data.column(name)[data.slices[0]]).is_unique:
            _, first, codes = np.unique(data.ranks(name), return_index=True, return_inverse=True)
            reused = np.bincount(contexts, np.bincount(codes)[codes] > 1) > np.array(data.sizes) / 2
            if reused.any() and pd.Index(codes * len(data.contexts) + contexts).is_unique:
                sources.append(rows)
                targets.append(first[codes])
    if not sources:
        return data
    links = np.concatenate(sources), np.concatenate(targets)
    _, clusters = connected_components(coo_array((np.ones(len(links[0])), links), shape=(len(rows),) * 2))
    clusters = clusters.astype(np.int64)
    if not pd.Index(clusters * len(data.contexts) + contexts).is_unique:  # as after ranking in each context
        return data
    return replace(data, clusters=clusters)

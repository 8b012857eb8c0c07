"""Noticing that the rows of each context form a series. docs/dependent-rows.md describes the test."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from coco.arrays import Bools, Floats, Ints
from coco.data import Kind, MultiContextData

LEVEL = 1e-4  # the chance that a table of independent rows is taken for a series
TREND_VALUES, TREND_DEGREE = 10, 2  # over so few of its values, a sorted column's effect is nearly a parabola
ROUNDING = 1e-12
LEAST_RUN = 3  # in shorter runs, no row is nearer to one of the others than to the rest

SERIES_NOTE = (
    "Each row resembles the one before it, so the rows of each context were treated as a series in time. "
    "Rows that are sorted by something outside the table look the same. If the order means nothing, "
    "pass --independent (independent=True in Python)."
)


def notice_series(data: MultiContextData) -> MultiContextData:
    """Return the data with `times` and a note if its rows are serially dependent, and else unchanged.

    Nothing is tested if the data has times already, or is declared independent.
    """
    if data.independent or data.times is not None:
        return data
    if not _serially_dependent(_one_row_per_cluster(data)):
        return data
    positions = np.concatenate([np.arange(size, dtype=float) for size in data.sizes])
    return replace(data, times=positions, notes=(*data.notes, SERIES_NOTE))


def _one_row_per_cluster(data: MultiContextData) -> MultiContextData:
    """Keep each cluster's first row in each context, since the clusters account for the others."""
    if data.clusters is None:
        return data
    repeated = pd.DataFrame({"context": data.context_index, "cluster": data.clusters}).duplicated()
    return data.take(np.flatnonzero(~repeated))


def _serially_dependent(data: MultiContextData) -> bool:
    """Test each variable for positive autocorrelation, given the columns by which the table is sorted."""
    blocks, trend, unsorted = _sorting(data)
    position = np.concatenate([np.arange(size) for size in data.sizes])
    critical = -ndtri(LEVEL / len(data.variables))
    for name in unsorted:
        rows = np.flatnonzero(~np.isnan(data.column(name) + trend))
        curves = _orthonormal_powers(trend[rows], blocks[rows], TREND_DEGREE if trend.any() else 0)
        residuals = _residuals(_scores(data, name)[rows], curves, blocks[rows])
        if _autocorrelation_z(residuals, curves, blocks[rows], position[rows]) > critical:
            return True
    return False


def _sorting(data: MultiContextData) -> tuple[Ints, Floats, list[str]]:
    """Return each row's block, a trend, and the variables by which the table is not sorted.

    Within a block, the order of independent rows says nothing but for a smooth effect of the trend.
    A sorted column with long runs of one value splits the blocks, which a further column may sort in turn.
    """
    starts = np.diff(data.context_index, prepend=-1) > 0
    unsorted = list(data.variables)
    while True:
        blocks = np.cumsum(starts) - 1
        keys = [name for name in unsorted if _is_sorted(data, name, blocks)]
        if not keys:
            return blocks, np.zeros(len(blocks)), unsorted
        unsorted = [name for name in unsorted if name not in keys]
        ranks = np.array([data.ranks(name) for name in keys])  # gaps share one rank
        steps = np.abs(np.diff(ranks, prepend=ranks[:, :1])).sum(axis=0)
        runs = starts | (steps > 0)
        if runs.sum() * LEAST_RUN > len(runs):
            run = np.cumsum(runs)
            cuts = runs & ((run - run[starts][blocks]) % TREND_VALUES == 0)
            trend = np.cumsum(steps)
            trend[np.isnan(data.select(keys).values).any(axis=1)] = np.nan
            return np.cumsum(cuts) - 1, trend, unsorted
        starts = runs


def _is_sorted(data: MultiContextData, name: str, blocks: Ints) -> bool:
    """Return whether the variable only rises or only falls within blocks, or has its categories in runs."""
    column = data.column(name)
    known: Bools = ~np.isnan(column)
    column, blocks = column[known], blocks[known]
    steps = np.diff(column)[blocks[1:] == blocks[:-1]]
    if data.kind(name) is Kind.CATEGORICAL:
        cells = pd.unique(blocks * (column.max(initial=0) + 1) + column)
        return np.count_nonzero(steps) == len(cells) - len(pd.unique(blocks))
    return bool(steps.min(initial=0) == 0 or steps.max(initial=0) == 0)


def _scores(data: MultiContextData, name: str) -> Floats:
    """Return the variable's ranks, or for categories the indicator of the commonest."""
    if data.kind(name) is not Kind.CATEGORICAL:
        return data.ranks(name)
    codes = pd.factorize(data.column(name), use_na_sentinel=False)[0]
    counts = np.bincount(codes, weights=~np.isnan(data.column(name)))
    return (codes == counts.argmax()).astype(float)


def _orthonormal_powers(trend: Floats, blocks: Ints, degree: int) -> list[Floats]:
    """Return polynomials of the trend, from degree zero up, that are orthonormal within each block."""
    curves = [(np.maximum(np.bincount(blocks), 1) ** -0.5)[blocks]]
    for _ in range(degree):
        curve = _residuals(curves[-1] * _residuals(trend, curves[:1], blocks), curves, blocks)
        curves.append(curve / np.sqrt(np.bincount(blocks, curve**2) + ROUNDING**2)[blocks])
    return curves


def _residuals(values: Floats, curves: list[Floats], blocks: Ints) -> Floats:
    """Return the values less their projection on the curves in each block, with no rounding error left."""
    for curve in curves:
        values = values - np.bincount(blocks, values * curve)[blocks] * curve
    return values * (np.abs(values) > ROUNDING)


def _autocorrelation_z(residuals: Floats, curves: list[Floats], blocks: Ints, position: Ints) -> float:
    """Return the sum of the products of neighbouring residuals, over its standard error."""
    neighbours = blocks[1:] == blocks[:-1]
    # The fit makes independent neighbours covary negatively, by an amount that is known and added back.
    covariance = sum(curve[:-1] * curve[1:] for curve in curves)
    leverage, squares = np.square(curves).sum(axis=0), residuals**2
    variance = (squares[:-1] + squares[1:]) / np.maximum(2 - leverage[:-1] - leverage[1:], ROUNDING)
    products = (residuals[:-1] * residuals[1:] + variance * covariance)[neighbours]
    if not products.any():
        return 0.0
    # Contexts that repeat each other row for row are no fresh evidence; their sums by position vary more.
    jumps = np.diff(np.bincount(position[:-1][neighbours], products - products.mean()))
    return float(products.sum() / np.sqrt(max(products @ products, jumps @ jumps / 2)))

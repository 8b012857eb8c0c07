"""Noticing that the rows of each context form a series. docs/dependent-rows.md describes the test."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from coco.arrays import Bools, Floats, Ints
from coco.data import Kind, MultiContextData

LEVEL = 1e-4  # the chance that a table of independent rows is taken for a series
TREND_VALUES = 10  # over so few of its values, a sorted column's effect is nearly a parabola
TREND_DEGREE = 2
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
    return replace(data, times=_positions(data).astype(float), notes=(*data.notes, SERIES_NOTE))


def _positions(data: MultiContextData) -> Ints:
    """Return the position of each row within its context."""
    return np.concatenate([np.arange(size) for size in data.sizes])


def _one_row_per_cluster(data: MultiContextData) -> MultiContextData:
    """Return each cluster's first row in each context, since the clusters account for the others."""
    if data.clusters is None:
        return data
    repeated = pd.DataFrame({"context": data.context_index, "cluster": data.clusters}).duplicated()
    return data.take(np.flatnonzero(~repeated))


def _serially_dependent(data: MultiContextData) -> bool:
    """Test each variable for positive autocorrelation, given the columns by which the table is sorted."""
    blocks, trend, unsorted = _sorting(data)
    critical = -ndtri(LEVEL / len(data.variables))
    rows: Bools | slice = slice(None)
    fit = None
    for name in unsorted:
        if data.has_gaps:
            rows = ~np.isnan(data.column(name) + trend)
            if not rows.any():
                continue
        if fit is None or data.has_gaps:
            fit = _BlockFit(blocks[rows], trend[rows])
        products = fit.neighbour_products(_scores(data, name)[rows])
        if products.sum() > critical * np.sqrt(products @ products):
            # Contexts that repeat each other row for row are no fresh evidence. Their sums by position
            # vary more than the products suggest, so the standard error is taken from those as well.
            positions = _positions(data)[rows][:-1][fit.neighbours]
            jumps = np.diff(np.bincount(positions, products - products.mean()))
            if products.sum() > critical * np.sqrt(jumps @ jumps / 2):
                return True
    return False


def _sorting(data: MultiContextData) -> tuple[Ints, Floats, list[str]]:
    """Return each row's block, a trend, and the variables by which the table is not sorted.

    Within a block, the order of independent rows says nothing but for a smooth effect of the trend.
    The blocks begin as the contexts. A sorted column with long runs of one value splits them into its runs,
    which a further column may sort in turn. One with short runs becomes the trend.
    """
    blocks, unsorted = data.context_index, list(data.variables)
    while True:
        keys = [name for name in unsorted if _is_sorted(data, name, blocks)]
        if not keys:
            return blocks, np.zeros(len(blocks)), unsorted
        unsorted = [name for name in unsorted if name not in keys]
        ranks = np.array([data.ranks(name) for name in keys])  # gaps share one rank
        steps = np.abs(np.diff(ranks, prepend=ranks[:, :1])).sum(axis=0)
        starts_block = np.diff(blocks, prepend=-1) > 0
        starts_run = starts_block | (steps > 0)
        runs = np.cumsum(starts_run) - 1
        if starts_run.sum() * LEAST_RUN > len(runs):
            cuts = starts_run & ((runs - runs[starts_block][blocks]) % TREND_VALUES == 0)
            trend = np.cumsum(steps)
            trend[np.isnan(data.select(keys).values).any(axis=1)] = np.nan
            return np.cumsum(cuts) - 1, trend, unsorted
        blocks = runs


def _is_sorted(data: MultiContextData, name: str, blocks: Ints) -> bool:
    """Return whether the variable only rises or only falls within blocks, or has its categories in runs."""
    column = data.column(name)
    if data.has_gaps:
        known = ~np.isnan(column)
        column, blocks = column[known], blocks[known]
    neighbours = blocks[1:] == blocks[:-1]
    rises, falls = neighbours & (column[1:] > column[:-1]), neighbours & (column[1:] < column[:-1])
    if data.kind(name) is Kind.CATEGORICAL:
        cells = pd.unique(blocks * (column.max(initial=0) + 1) + column)
        return bool(np.count_nonzero(rises | falls) == len(cells) - len(pd.unique(blocks)))
    return not (rises.any() and falls.any())


def _scores(data: MultiContextData, name: str) -> Floats:
    """Return the variable's ranks, or for categories the indicator of the commonest."""
    if data.kind(name) is not Kind.CATEGORICAL:
        return data.ranks(name)
    codes = pd.factorize(data.column(name), use_na_sentinel=False)[0]
    counts = np.bincount(codes, weights=~np.isnan(data.column(name)))
    return (codes == counts.argmax()).astype(float)


class _BlockFit:
    """A least-squares fit, in each block of adjacent rows, of a mean and a polynomial of the trend."""

    def __init__(self, blocks: Ints, trend: Floats) -> None:
        self.neighbours = blocks[1:] == blocks[:-1]
        edges = np.concatenate([[0], np.flatnonzero(~self.neighbours) + 1, [len(blocks)]])
        self._starts, self._sizes = edges[:-1], np.diff(edges)
        self._basis = [np.repeat(self._sizes**-0.5, self._sizes)]  # orthonormal within each block
        if trend.any():
            centred_trend = self._residuals(trend)
            for _ in range(TREND_DEGREE):
                curve = self._residuals(self._basis[-1] * centred_trend)
                self._basis.append(curve / np.sqrt(self._block_sums(curve**2) + ROUNDING**2))
        # The fit makes independent neighbours covary negatively, by this share of their squared residuals.
        covariance = sum(curve[:-1] * curve[1:] for curve in self._basis)
        freedom = np.asarray(1 - sum(curve**2 for curve in self._basis))
        self._bias = covariance / np.maximum(freedom[:-1] + freedom[1:], ROUNDING)

    def neighbour_products(self, values: Floats) -> Floats:
        """Return the products of neighbouring residuals, corrected to a mean of zero for independent rows."""
        residuals = self._residuals(values)
        squares = residuals**2
        return (residuals[:-1] * residuals[1:] + self._bias * (squares[:-1] + squares[1:]))[self.neighbours]

    def _residuals(self, values: Floats) -> Floats:
        """Return the values less their projection on the basis, with rounding errors set to zero."""
        for curve in self._basis:
            values = values - self._block_sums(values * curve) * curve
        return np.where(np.abs(values) > ROUNDING, values, 0)

    def _block_sums(self, values: Floats) -> Floats:
        """Return, for each row, the sum over its block."""
        return np.repeat(np.add.reduceat(values, self._starts), self._sizes)

"""What is left of a variable once its parents are accounted for."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.spatial import KDTree

from coco.arrays import Bools, Floats, Ints
from coco.data import Kind
from coco.plus.constants import MARGIN, NEIGHBOURS
from coco.plus.models.regression import Regression
from coco.plus.models.table import BlockTable, Reals, normal_scores

MAX_CATEGORIES = 16  # of a variable that is tested; rarer ones are pooled
CACHED_ROWS = 200_000  # summed over the regressions kept, each of which holds its whole basis
PROBED_ROWS = 5_000  # at which the misfit is measured

# The share of a residual's variance that is the regression's error: overall, and in the worst block.
Misfit = tuple[float, float]


@dataclass(frozen=True)
class Residual:
    """Features of a variable that have mean zero whatever its parents' values: blocks × features × rows.

    They are its value, spread and skew, or the indicators of its categories.
    """

    features: Reals
    squares: Reals  # enlarged by the degrees of freedom that the regression took
    shares: Floats  # of a test's level, for each feature
    used_of_clusters: float
    misfit: Misfit = (0.0, 0.0)
    variances: Reals | None = None  # the squares, as the parents predict them


class Residuals:
    """The residuals of one table. Each is computed once for a variable and a choice of parents."""

    def __init__(self, table: BlockTable) -> None:
        self.table = table
        self._has_gaps = [bool(np.isnan(column).any()) for column in table.columns]
        self._regression = lru_cache(max(CACHED_ROWS // table.rows, 2))(self._fit)
        self._known: dict[tuple[int, tuple[int, ...]], Residual] = {}

    def regression(self, variable: int, parents: tuple[int, ...]) -> Regression:
        """Return the regression on the parents, over the rows that have them and the variable."""
        return self._regression(parents, (variable,) if self._has_gaps[variable] else ())

    def _fit(self, parents: tuple[int, ...], needed: tuple[int, ...]) -> Regression:
        return Regression(self.table, parents, self.table.observed((*parents, *needed)))

    def of(self, variable: int, parents: tuple[int, ...]) -> Residual:
        """Return the residual of a variable given these parents."""
        if (variable, parents) not in self._known:
            regression = self.regression(variable, parents)
            functions, shares = self._functions(variable, regression)
            features = regression.innovations(functions)
            features[np.abs(features) < 1e-5] = 0  # what rounding leaves of a perfect fit
            squares = _squares(features, regression)
            variances = np.maximum(squares - regression.residuals(squares), 0) * regression.mask[:, None]
            self._known[variable, parents] = Residual(
                features.astype(np.float32),
                squares.astype(np.float32),
                shares,
                regression.used_of_clusters,
                _misfit(features, regression),
                variances.astype(np.float32),
            )
        return self._known[variable, parents]

    def _functions(self, variable: int, regression: Regression) -> tuple[Floats, Floats]:
        """Return the functions of a variable that are tested, and their shares of the level."""
        table, kind = self.table, self.table.kinds[variable]
        if kind is Kind.CONTINUOUS:
            left = regression.innovations(table.terms(variable)[:, :1])[:, 0]
            return shape_features(left, regression.mask), halving_shares(3)
        values = self.tested_values(variable)
        if kind is Kind.DISCRETE and len(values) > 1:
            count = min(len(values) - 1, 3)
            return table.terms(variable)[:, :count], halving_shares(count)
        indicators = table.spread(1.0 * (values[:, None] == table.columns[variable]))
        return indicators, np.full(len(values), 1 / len(values))

    def tested_values(self, variable: int) -> Floats:
        """Return the commonest values of a discrete variable. Of two, one stands for both."""
        column = self.table.columns[variable]
        values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
        if len(values) <= 2:
            return np.array([values.max(initial=-np.inf)])
        return values[np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]]


def unpredicted(functions: Reals, shares: Floats, regression: Regression) -> Residual:
    """Return the part of any functions that the regression does not predict."""
    features = regression.residuals(functions.astype(np.float64, copy=False))
    features[np.abs(features) < 1e-5] = 0
    squares = _squares(features, regression).astype(np.float32)
    return Residual(features.astype(np.float32), squares, shares, regression.used_of_clusters)


def halving_shares(count: int) -> Floats:
    """Return shares that sum to one, each half of the one before."""
    shares = 0.5 ** np.arange(count)
    return shares / shares.sum()


def shape_features(values: Floats, mask: Bools) -> Floats:
    """Return three orthogonal polynomials of the normal scores, drawn in so that no row decides a test."""
    scores = normal_scores(values, mask)
    scores /= np.sqrt(1 + scores**2 / 16)
    squares = scores**2
    rows = max(mask.sum(), 1)
    skew = squares - np.sum(squares**2) / (squares.sum() + 1e-9)
    return np.stack([scores, (squares - squares.sum() / rows) * mask, skew * scores], axis=1)


def _squares(features: Floats, regression: Regression) -> Floats:
    """Return the squared features, enlarged for the degrees of freedom that the regression took.

    A test multiplies the squares of two residuals, so each takes the root of the correction.
    """
    return features**2 / np.sqrt(np.maximum(1 - regression.used, 0.1))[:, None, None]


def _misfit(features: Floats, regression: Regression) -> Misfit:
    """Return the share of a residual that is the regression's error: it recurs in rows with like parents."""
    table = regression.table
    if all(table.kinds[parent] is not Kind.CONTINUOUS for parent in regression.parents):
        return 0.0, 0.0
    blocks, rows = np.nonzero(regression.mask)
    chosen = np.flatnonzero(rows < PROBED_ROWS)
    if table.cluster_labels is not None and not table.is_series:  # rows of one cluster agree anyway
        chosen = chosen[np.unique(table.cluster_labels[blocks, rows][chosen], return_index=True)[1]]
    if len(chosen) <= NEIGHBOURS:
        return 0.0, 0.0
    blocks, rows = blocks[chosen], rows[chosen]
    # Rows of different blocks are never neighbours. The sine scrambles rows whose parents are equal.
    places = [1e3 * blocks + 1e-7 * np.sin(rows**2.0)]
    places += [table.terms(parent)[blocks, 0, rows] for parent in regression.parents]
    points, probed = np.stack(places, axis=1), slice(None, None, -(-len(rows) // PROBED_ROWS))
    near = KDTree(points, balanced_tree=False).query(points[probed], NEIGHBOURS + 1, eps=0.5)[1][:, 1:]
    values = features[blocks, :, rows]
    values /= np.sqrt(np.mean(values**2, axis=0)) + 1e-12
    # Fitting makes neighbours disagree by their entry in the hat matrix, which fitted noise estimates.
    noise = np.random.default_rng(0).choice([-1.0, 1.0], features[:, :1].shape) * regression.mask[:, None]
    fitted = (noise - regression.residuals(noise))[blocks, :, rows]
    products = values[probed] * values[near].mean(axis=1) + fitted[probed] * fitted[near].mean(axis=1)
    starts = np.flatnonzero(np.diff(blocks[probed], prepend=-1))
    overall, worst = (_lower_bound(products, groups) for groups in (starts[:1], starts))
    return overall, max(overall, worst)


def _lower_bound(products: Floats, starts: Ints) -> float:
    """Return the largest mean of any column in any group of rows, less its margin of error."""
    counts = np.diff(starts, append=len(products))[:, None]
    sums, squares = (np.add.reduceat(products**power, starts) for power in (1, 2))
    errors = np.sqrt(2 * squares)  # most neighbours are mutual, and count twice
    return float(np.clip(np.max((sums - MARGIN * errors) / counts), 0, 1))

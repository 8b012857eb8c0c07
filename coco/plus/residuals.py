"""What is left of a variable once its parents are accounted for."""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from scipy.spatial import KDTree

from coco.arrays import Floats
from coco.plus.panel import Panel, orthonormal
from coco.plus.regression import Regression

FEATURES = 3  # of a residual: its value, spread and skew
CACHED_ROWS = 200_000  # summed over the regressions kept, each of which holds its whole basis
NEIGHBOURS = 3
PROBED_ROWS = 3_000


@dataclass(frozen=True)
class Residual:
    features: Floats  # blocks × FEATURES × rows, each with mean zero whatever the parents' values
    used: Floats  # the share of each block's degrees of freedom that the regression took


class Residuals:
    """Each is computed once for a variable and its parents."""

    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self.regression = lru_cache(max(CACHED_ROWS // panel.rows, 2))(partial(Regression, panel))
        self._known: dict[tuple[int, tuple[int, ...]], Residual] = {}
        self._misfits: dict[tuple[int, tuple[int, ...]], float] = {}

    def of(self, variable: int, parents: tuple[int, ...]) -> Residual:
        if (variable, parents) not in self._known:
            left = self.regression(parents).residuals(self.panel.terms(variable)[:, :1])[:, 0]
            self._known[variable, parents] = self.given(shape_features(self.panel, left), parents)
        return self._known[variable, parents]

    def given(self, functions: Floats, parents: tuple[int, ...]) -> Residual:
        """The part of any functions that the parents do not predict."""
        regression = self.regression(parents)
        return Residual(orthonormal(regression.residuals(functions), self.panel.sizes), regression.used)

    def misfit(self, variable: int, parents: tuple[int, ...]) -> float:
        if (variable, parents) not in self._misfits:
            self._misfits[variable, parents] = _misfit(self.panel, self.of(variable, parents), parents)
        return self._misfits[variable, parents]


def shape_features(panel: Panel, values: Floats) -> Floats:
    """Powers of the normal scores, drawn in so that no single row decides a test."""
    scores = panel.normal_scores(values)
    scores /= np.sqrt(1 + scores**2 / 16)
    return np.stack([scores, scores**2, scores**2 * scores], axis=1)


def _misfit(panel: Panel, residual: Residual, parents: tuple[int, ...]) -> float:
    """The share of a residual that is the regression's error: it recurs in rows with alike parents."""
    if not parents or panel.rows <= NEIGHBOURS:
        return 0.0
    blocks, rows = np.nonzero(panel.mask)
    # Far-apart blocks are never neighbours; the row's number only parts rows whose parents are equal.
    places = [1e3 * blocks + 1e-9 * rows, *(panel.terms(parent)[:, 0][panel.mask] for parent in parents)]
    points, probed = np.stack(places, axis=1), slice(None, None, -(-panel.rows // PROBED_ROWS))
    near = KDTree(points, balanced_tree=False).query(points[probed], NEIGHBOURS + 1, eps=0.5)[1][:, 1:]
    features = residual.features[blocks, :, rows]
    products = features[probed] * features[near].mean(axis=1)
    beyond_chance = (
        products.mean(axis=0) + residual.used[blocks].mean() - 2 * products.std(axis=0) / len(near) ** 0.5
    )
    return float(np.clip(beyond_chance.max(), 0, 1))

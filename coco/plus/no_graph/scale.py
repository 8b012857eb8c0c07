"""Choosing the scale on which the variables' noise adds to their parents' effects.

Concentrations, counts, durations and shares have noise that grows or shrinks with their mean. On their own
scale no additive DAG fits them, and a hidden variable would gain by patching that up. Their normal scores
are tried too, which makes the model post-nonlinear (Zhang and Hyvärinen, 2009).
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from coco.arrays import Floats
from coco.data import Kind, MultiContextData
from coco.graphs.dags import Parents, Score, climb
from coco.plus.models.additive import MODELLED_ROWS, AdditiveModels
from coco.plus.models.table import BlockTable
from coco.stats.transforms import uniform_ranks

KNOTS = 20  # of the curve from a variable to its normal scores


@dataclass(frozen=True)
class ScaledDag:
    """The data on one scale, its additive models, and their best DAG."""

    data: MultiContextData
    additive: AdditiveModels
    dag: Parents

    @property
    def information(self) -> float:
        """What the edges add to the likelihood. Unlike the likelihood itself, it compares across scales."""
        return self.additive.total(self.dag) - self.additive.total(((),) * len(self.dag))


def best_scaled_dag(data: MultiContextData, prior: Score, rng: Generator) -> ScaledDag:
    """Return the best additive DAG of the variables or of their normal scores, whichever explains more."""
    count = len(data.variables)

    def learned(scaled: MultiContextData) -> ScaledDag:
        additive = AdditiveModels(BlockTable(scaled, MODELLED_ROWS), rng, prior)
        return ScaledDag(scaled, additive, climb(((),) * count, additive.score, range(count)))

    if Kind.CONTINUOUS not in data.kinds:
        return learned(data)
    return max(learned(data), learned(_as_normal_scores(data)), key=lambda each: each.information)


def _as_normal_scores(data: MultiContextData) -> MultiContextData:
    """Return the data with each continuous variable replaced by its normal scores over all contexts."""
    values = data.values.copy()
    for variable, kind in enumerate(data.kinds):
        if kind is Kind.CONTINUOUS:
            known = ~np.isnan(values[:, variable])
            values[known, variable] = _smooth_normal_scores(values[known, variable])
    return replace(data, values=values)


def _smooth_normal_scores(values: Floats) -> Floats:
    """Return a monotone spline through the normal scores.

    The scores themselves are spaced more evenly than any sample, which would inflate their entropy.
    """
    from scipy.interpolate import PchipInterpolator  # slow to import, and needed only with no graph

    # A cubic between knots that lie closer than this would overflow, as with p-values or extreme units.
    values = (values / float(np.abs(values).max(initial=0) or 1)).round(80)
    distinct, first = np.unique(values, return_index=True)
    if len(distinct) < 2:
        return values
    scores = ndtri(uniform_ranks(values)[first])
    knots = np.unique(np.searchsorted(scores, np.linspace(scores[0], scores[-1], KNOTS)))
    return PchipInterpolator(distinct[knots], scores[knots])(values)

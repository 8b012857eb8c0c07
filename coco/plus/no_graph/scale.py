"""Choosing the scale on which each variable's noise adds to its parents' effects.

Concentrations, counts, durations and shares have noise that grows or shrinks with their mean. On their own
scale no additive DAG fits them, and a hidden variable would gain by patching that up. Their normal scores
are tried too, which makes the model post-nonlinear (Zhang and Hyvärinen, 2009).
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy.interpolate import PchipInterpolator
from scipy.special import ndtri

from coco.arrays import Bools, Floats
from coco.data import Kind, MultiContextData
from coco.graphs.dags import Parents, Score, climb
from coco.plus.models.additive import MODELLED_ROWS, AdditiveModels
from coco.plus.models.table import BlockTable
from coco.stats.transforms import uniform_ranks

KNOTS = 20  # of the curve from a variable to its normal scores


@dataclass(frozen=True)
class ScaledDag:
    """The data on one choice of scales, its additive models, and their best DAG."""

    data: MultiContextData
    additive: AdditiveModels
    dag: Parents

    def information(self, dag: Parents) -> Floats:
        """Return what each variable's parents add to its likelihood. A change of scale leaves this alike."""
        likelihood = self.additive.likelihood
        return np.array([likelihood(v, parents) - likelihood(v, ()) for v, parents in enumerate(dag)])


def best_scaled_dag(data: MultiContextData, prior: Score, rng: Generator) -> ScaledDag:
    """Return the best additive DAG, with each variable as it is or as normal scores."""
    count = len(data.variables)
    is_continuous = np.array([kind is Kind.CONTINUOUS for kind in data.kinds])

    def learned(as_scores: Bools, start: Parents) -> ScaledDag:
        scaled = _with_normal_scores(data, as_scores)
        additive = AdditiveModels(BlockTable(scaled, MODELLED_ROWS), rng, prior)
        return ScaledDag(scaled, additive, climb(start, additive.score, range(count)))

    plain = learned(np.zeros(count, dtype=bool), ((),) * count)
    if not is_continuous.any():
        return plain
    scores = learned(is_continuous, ((),) * count)
    best = max(plain, scores, key=lambda each: each.information(each.dag).sum())
    # A variable with no parents fits alike on both scales, and keeps that of the better DAG.
    gain = scores.information(best.dag) - plain.information(best.dag)
    as_scores = is_continuous & np.where(gain == 0, best is scores, gain > 0)
    if np.array_equal(as_scores, is_continuous & (best is scores)):
        return best
    return learned(as_scores, best.dag)


def _with_normal_scores(data: MultiContextData, chosen: Bools) -> MultiContextData:
    """Return the data with the chosen variables replaced by their normal scores over all contexts."""
    values = data.values.copy()
    for variable in np.flatnonzero(chosen):
        known = ~np.isnan(values[:, variable])
        values[known, variable] = _smooth_normal_scores(values[known, variable])
    return replace(data, values=values)


def _smooth_normal_scores(values: Floats) -> Floats:
    """Return a monotone spline through the normal scores.

    The scores themselves are spaced more evenly than any sample, which would inflate their entropy.
    """
    # A cubic between knots that lie closer than this would overflow, as with p-values or extreme units.
    values = (values / float(np.abs(values).max(initial=0) or 1)).round(80)
    distinct, first = np.unique(values, return_index=True)
    if len(distinct) < 2:
        return values
    scores = ndtri(uniform_ranks(values)[first])
    knots = np.unique(np.searchsorted(scores, np.linspace(scores[0], scores[-1], KNOTS)))
    return PchipInterpolator(distinct[knots], scores[knots])(values)

"""A linear working model, which tells apart explanations that fail the same tests by signs and sizes."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.optimize import minimize

from coco.arrays import Floats
from coco.data import Kind
from coco.graphs.dags import causal_order
from coco.plus.constants import LEAST_NOISE
from coco.plus.evidence import Evidence
from coco.plus.explain.d_separation import Children
from coco.plus.models.residuals import Residuals
from coco.plus.models.table import pooled_gram

MAX_INVOLVED = 30  # variables with failed tests; past this the pattern of those tests alone decides
# The model has no weight once one failed test in this many concerns a spread, a skew or a discrete value.
OTHER_FAILURES = 4


class LinearModel:
    """A factor model in which each child's error is a weighted sum of normal hidden causes and noise.

    A regression credits the parents with a part of that error. So the error is taken to be the residual
    plus a linear function of the parents, which is fitted too.
    """

    def __init__(self, residuals: Residuals, evidence: Evidence) -> None:
        self._parents, self._rows = evidence.within.parents, evidence.z_per_correlation**2
        self._failures = evidence.failed_within.sum() / 2
        # The model's weight fades as more tests fail in a way that it cannot describe.
        of_values = (evidence.within.features == 0) & (evidence.within.features.T == 0)
        is_continuous = np.array([kind is Kind.CONTINUOUS for kind in residuals.table.kinds])
        of_values &= np.outer(is_continuous, is_continuous)
        self._weight = max(
            self._failures - OTHER_FAILURES * np.sum(evidence.failed_within & ~of_values) / 2, 0
        )
        involved = set(np.flatnonzero(evidence.failed_within.any(axis=0)).tolist())
        self._involved = involved if self._weight and len(involved) <= MAX_INVOLVED else set()
        needed = self._involved.union(*(self._parents[variable] for variable in self._involved))
        order = [variable for variable in causal_order(self._parents) if variable in needed]
        # Each variable has two places: its residual, and then its value.
        self._place = {variable: 2 * index for index, variable in enumerate(order)}
        self._gain = cache(self._fit)
        if order:
            self._correlations = _correlations(residuals, [(v, self._parents[v]) for v in order])
            self._best_gain = sum(map(self._unconstrained_gain, self._involved))

    def cost(self, causes: Sequence[Children]) -> float:
        """Return the nats by which the model fits worse than the best one, on Student's scale.

        The logarithm lets a model that fits nothing well have little weight.
        """
        if not self._involved:
            return 0.0
        modelled = frozenset(children & self._involved for children in causes)
        shortfall = max(self._best_gain - self._gain(frozenset(c for c in modelled if len(c) > 1)), 0)
        return float(self._weight / 2 * np.log1p(2 * shortfall / self._failures))

    def _unconstrained_gain(self, variable: int) -> float:
        """Return the log-likelihood that a residual gains from everything before it, beyond chance."""
        place = self._place[variable]
        towards = self._correlations[:place, place]
        explained = towards @ np.linalg.solve(self._correlations[:place, :place], towards)
        return float(-self._rows * np.log1p(-explained) - place + len(self._parents[variable])) / 2

    def _fit(self, causes: frozenset[Children]) -> float:
        """Return the log-likelihood that the causes gain over independent residuals, beyond chance."""
        members = sorted(set().union(*causes))
        if not members:
            return 0.0
        count, own = len(members), [self._place[member] for member in members]
        is_child = np.array(
            [[member in children for children in sorted(causes, key=sorted)] for member in members]
        )
        is_parent = np.zeros((count, len(self._correlations)), dtype=bool)
        for row, member in zip(is_parent, members, strict=True):
            row[[self._place[parent] + 1 for parent in self._parents[member]]] = True
        weights, loadings, identity = np.eye(is_parent.shape[1])[own], np.zeros(is_child.shape), np.eye(count)
        first, second = count, count + is_child.sum()

        def loss(parameters: Floats) -> tuple[float, Floats]:
            """Return the negative log-likelihood of a row, and its gradient."""
            loadings[is_child], weights[is_parent] = parameters[first:second], parameters[second:]
            implied = loadings @ loadings.T + identity * (parameters[:first] ** 2 + LEAST_NOISE)
            root, precision, _ = dposv(implied, identity)
            pulled = precision @ weights @ self._correlations
            product = pulled @ weights.T
            slope = precision - product @ precision
            gradient = [
                slope.diagonal() * parameters[:first],
                (slope @ loadings)[is_child],
                pulled[is_parent],
            ]
            return np.log(root.diagonal()).sum() + (product.trace() - count) / 2, np.concatenate(gradient)

        start = np.column_stack(
            [_first_loadings(self._correlations[np.ix_(own, own)], each) for each in is_child.T]
        )
        guess = np.concatenate([np.full(count, 0.8), start[is_child], np.zeros(is_parent.sum())])
        options = {"maxiter": 80, "ftol": 0.005 / self._rows}
        fitted = minimize(loss, guess, jac=True, method="L-BFGS-B", options=options)
        parameters = sum(min(len(children), len(children) * (len(children) - 1) / 2) for children in causes)
        return float(-self._rows * fitted.fun - parameters / 2)


def _correlations(residuals: Residuals, families: Sequence[tuple[int, tuple[int, ...]]]) -> Floats:
    """Return the correlations within blocks of each variable's residual and value."""
    table, columns = residuals.table, []
    for variable, parents in families:
        columns += [residuals.of(variable, parents).features[:, 0], table.terms(variable)[:, 0]]
    values = table.centred(np.stack(columns, axis=1))
    gram = pooled_gram(values)
    scale = np.sqrt(gram.diagonal()) + 1e-9
    return 0.999 * gram / np.outer(scale, scale) * (1 - np.eye(len(gram))) + np.eye(len(gram))


def _first_loadings(correlations: Floats, children: Floats) -> Floats:
    """Return loadings to start from, with the signs of the leading component."""
    axis = np.linalg.eigh((correlations - np.eye(len(children))) * np.outer(children, children))[1][:, -1]
    return np.copysign(0.5, axis)  # a small loading would start at a saddle point

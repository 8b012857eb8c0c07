"""Additive mechanisms: each parent acts through one curve, whose weight may differ between contexts."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy.linalg.lapack import dposv

from coco.arrays import Floats
from coco.graphs.dags import Parents, Score
from coco.plus.constants import PRIOR_ROWS, TERMS
from coco.plus.models.table import BlockTable

MODELLED_ROWS = 20_000  # past this, the search for a DAG uses a sample
PENALTY = 1.25  # nats for each parameter
ALTERNATIONS = 2  # between fitting the curves and their weights
WEIGHT_PRIOR = 1.0  # pulls each block's weights towards one
CURVE_RIDGE = 1.0  # pulls the curves towards zero, as one more row would


@dataclass(frozen=True)
class AdditiveFit:
    """The fitted mechanism of one variable."""

    parents: tuple[int, ...]
    curves: Floats  # parents × TERMS
    weights: Floats  # blocks × parents
    score: float  # Gaussian log-likelihood, less the penalty


class AdditiveModels:
    """Fits the mechanisms of one table, from the sums of products of the variables' terms in each block."""

    def __init__(self, table: BlockTable, rng: Generator, prior: Score | None = None) -> None:
        self.table = table
        self.prior = prior or (lambda variable, parents: 0.0)  # what is known of the graph, in nats
        seed = int(rng.integers(2**63))
        self._observed = cache(lambda v: _untied_terms(table, v, np.random.default_rng([seed, v])))
        self._hidden = np.empty(0)
        self.edge_cost = PENALTY * (TERMS + len(table.sizes) - 1)
        self._products: dict[tuple[int, int], Floats] = {}
        self._fits: dict[tuple[int, tuple[int, ...]], AdditiveFit] = {}
        self._likelihoods: dict[tuple[int, tuple[int, ...]], float] = {}
        self._base: AdditiveModels | None = None

    def terms(self, variable: int) -> Floats:
        """Return the centred terms of an observed variable, or of the hidden one."""
        return self._observed(variable) if variable < len(self.table) else self._hidden

    def extended(self, terms: Floats, squares: Floats) -> "AdditiveModels":
        """Return the models with a hidden variable, numbered last, given its expected terms and squares."""
        other = copy(self)
        other._hidden, other._base, other._fits = terms, self, {}
        other._products = {(len(self.table), len(self.table)): squares}
        return other

    def product(self, a: int, b: int) -> Floats:
        """Return the sums of products of two variables' terms, as blocks × terms × terms."""
        if self._base and max(a, b) < len(self.table):
            return self._base.product(a, b)
        if (a, b) not in self._products:
            self._products[a, b] = self.terms(a) @ self.terms(b).swapaxes(1, 2)
            self._products[b, a] = self._products[a, b].swapaxes(1, 2)
        return self._products[a, b]

    def mechanism(self, variable: int, parents: Iterable[int]) -> AdditiveFit:
        """Return the fitted mechanism of a variable given these parents."""
        key = variable, tuple(sorted(parents))
        if self._base and max(key[1], default=0) < len(self.table):
            return self._base.mechanism(*key)
        if key not in self._fits:
            self._fits[key] = self._fit(*key)
        return self._fits[key]

    def score(self, variable: int, parents: Iterable[int]) -> float:
        """Return the penalised Gaussian log-likelihood of a variable given these parents."""
        return self.mechanism(variable, parents).score

    def likelihood(self, variable: int, parents: tuple[int, ...]) -> float:
        """Return the penalised log-likelihood for noise of any shape. It is slower than `score`."""
        if (variable, parents) not in self._likelihoods:
            entropy = spacing_entropy(self.table, self.residual(variable, parents))
            self._likelihoods[variable, parents] = (
                self.prior(variable, parents) - entropy - self.edge_cost * len(parents)
            )
        return self._likelihoods[variable, parents]

    def total(self, dag: Parents) -> float:
        """Return the sum of `likelihood` over a DAG."""
        return sum(self.likelihood(*family) for family in enumerate(dag))

    def residual(self, variable: int, parents: Iterable[int]) -> Floats:
        """Return the variable less the effects of its observed parents."""
        left, mechanism = self.terms(variable)[:, 0].copy(), self.mechanism(variable, parents)
        for parent, curve, weights in zip(
            mechanism.parents, mechanism.curves, mechanism.weights.T, strict=True
        ):
            if parent < len(self.table):
                left -= ((weights[:, None] * curve)[:, None] @ self.terms(parent))[:, 0]
        return left

    def _fit(self, variable: int, parents: tuple[int, ...]) -> AdditiveFit:
        """Fit a mechanism by alternating least squares on its curves and their weights."""
        sizes, count = self.table.sizes, len(parents)
        total = self.product(variable, variable)[:, 0, 0]
        curves = np.zeros((count, TERMS))
        weights = np.ones((len(sizes), count))
        variances = self._variances(total)
        if parents:
            gram = np.array([[self.product(a, b) for b in parents] for a in parents])
            gram = gram.reshape(count, count, len(sizes), -1)
            moments = np.array([self.product(parent, variable)[:, :, 0] for parent in parents])
            for _ in range(ALTERNATIONS):
                curves = _curves(gram, moments, weights, variances)
                weights, explained = _weights(gram, moments, curves, variances)
                variances = self._variances(total - explained)
        score = (
            self.prior(variable, parents) - 0.5 * float(sizes @ np.log(variances)) - count * self.edge_cost
        )
        return AdditiveFit(parents, curves, weights, score)

    def _variances(self, squares: Floats) -> Floats:
        """Return each block's noise variance, pulled towards the common one."""
        sizes = self.table.sizes
        return (squares + PRIOR_ROWS * squares.sum() / sizes.sum()) / (sizes + PRIOR_ROWS) + 1e-6


def spacing_entropy(table: BlockTable, values: Floats) -> float:
    """Return the entropy summed over rows, from the spacings of each block's values (Vasicek, 1976)."""
    sizes, place = table.sizes[:, None], np.arange(table.mask.shape[1])
    ordered = np.sort(np.where(table.mask, values, np.inf), axis=1)
    # A wider window smears the tails, and so understates the fit of a mechanism with skewed noise.
    reach = np.cbrt(sizes).astype(int)
    low, high = np.clip(place - reach, 0, sizes - 1), np.minimum(place + reach, sizes - 1)
    width = np.take_along_axis(ordered, high, axis=1) - np.take_along_axis(ordered, low, axis=1)
    floor = 0.05 * values[table.mask].std() + 1e-3  # a block of equal values must not outweigh all others
    return float(np.log(np.hypot(width * sizes / np.maximum(high - low, 1), floor))[table.mask].sum())


def _curves(gram: Floats, moments: Floats, weights: Floats, variances: Floats) -> Floats:
    """Return the parents' curves, given their weights.

    `gram` is parents × parents × blocks × TERMS², and `moments` is parents × blocks × TERMS.
    """
    count, scaled = len(gram), weights.T / variances
    pooled = (scaled[:, None] * weights.T)[:, :, None] @ gram
    pooled = pooled.reshape(count, count, TERMS, TERMS).swapaxes(1, 2).reshape(count * TERMS, -1)
    pooled.flat[:: len(pooled) + 1] += CURVE_RIDGE
    return dposv(pooled, (scaled[:, None] @ moments).ravel())[1].reshape(count, TERMS)


def _weights(gram: Floats, moments: Floats, curves: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """Return each block's weights on the curves, and the sum of squares that they explain there."""
    count = len(gram)
    outer = (curves[:, None, :, None] * curves[:, None]).reshape(count, count, -1, 1)
    between = (gram @ outer)[..., 0].transpose(2, 0, 1)
    towards = (moments @ curves[:, :, None]).swapaxes(0, 1)
    prior = WEIGHT_PRIOR * variances[:, None, None]
    weights = np.asarray(np.linalg.solve(between + prior * np.eye(count), towards + prior), dtype=np.float64)
    return weights[:, :, 0], (weights * (2 * towards - between @ weights)).sum(axis=(1, 2))


def _untied_terms(table: BlockTable, variable: int, rng: Generator) -> Floats:
    """Return the centred terms, with tied values spread over the gaps between them.

    Tied values have no density, so a hidden variable would gain without bound by copying them.
    """
    terms = table.terms(variable).copy()
    values = terms[:, 0][table.mask]
    levels, level = np.unique(values.round(9), return_inverse=True)
    if 1 < len(levels) < len(values):
        terms[:, 0][table.mask] = values + np.gradient(levels)[level] * rng.uniform(-0.5, 0.5, len(values))
    return table.centred(terms)

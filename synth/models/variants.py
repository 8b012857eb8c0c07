"""Structural models that each break one assumption of Eq. 3, keeping its graph, weights and shifts."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.random import Generator

from coco.arrays import Floats
from coco.data import Kind, MultiContextData
from coco.stats.transforms import uniform_ranks
from synth.models.additive import Mechanism, Model, standardised

Values = Mapping[str, Floats]  # contexts × rows
WAVES = 24  # in a random smooth function


class LinearGaussian(Model):
    """The effects are linear and the noise is Gaussian, so only independences tell directions."""

    def _terms(self, rule: Mechanism, values: Values) -> list[Floats]:
        return [_weight(rule, parent) * standardised(values[parent]) for parent in rule.functions]

    def _noise(self, rule: Mechanism, rng: Generator) -> Floats:
        return super()._noise(replace(rule, uniform_noise=np.zeros_like(rule.uniform_noise)), rng)


class Interacting(Model):
    """Every two parents, hidden ones too, also act through a product."""

    def _terms(self, rule: Mechanism, values: Values) -> list[Floats]:
        products = [
            _weight(rule, a) * standardised(standardised(values[a]) * np.tanh(standardised(values[b])))
            for a, b in combinations(rule.functions, 2)
        ]
        return [*super()._terms(rule, values), *products]


class Smooth(Model):
    """All parents act through one random smooth function, which is drawn anew at each shift."""

    def _evaluate(self, name: str, values: Values, rng: Generator) -> Floats:
        rule = self.mechanisms[name]
        total = super()._evaluate(name, values, rng)
        if rule.functions:
            causes = _parent_values(rule, values)
            for group, weights in enumerate(rule.weights):
                curve = random_function(causes[rule.groups == group], rng)
                total[rule.groups == group] += np.linalg.norm(weights) * curve
        return total

    def _terms(self, rule: Mechanism, values: Values) -> list[Floats]:
        return []


class Heteroscedastic(Model):
    """The noise's scale is a random smooth function of the parents."""

    def _evaluate(self, name: str, values: Values, rng: Generator) -> Floats:
        rule = self.mechanisms[name]
        scale = rule.scales[rule.groups, None]
        if rule.functions:
            scale = scale * np.exp(random_function(_parent_values(rule, values), rng) / 2)
        total = rule.intercepts[rule.groups, None] + scale * self._noise(rule, rng)
        return sum(self._terms(rule, values), total)


class NonAdditive(Model):
    """Parents and noise pass together through a bend, so the noise's scale and shape follow the parents."""

    def _evaluate(self, name: str, values: Values, rng: Generator) -> Floats:
        inner = standardised(super()._evaluate(name, values, rng))
        bends = (np.logaddexp(0, 2 * inner), np.tanh(inner), np.sign(inner) * np.abs(inner) ** 1.5)
        return bends[rng.integers(len(bends))]


class HeavyTailed(Model):
    """The noise follows Student's t distribution with three degrees of freedom."""

    def _noise(self, rule: Mechanism, rng: Generator) -> Floats:
        return rng.standard_t(3, (len(self.contexts), self.n_rows)) / 3**0.5


class Precise(Model):
    """Variables with parents have a tenth of the noise, so that any error in a regression stands out."""

    def _noise(self, rule: Mechanism, rng: Generator) -> Floats:
        return super()._noise(rule, rng) * (0.1 if rule.functions else 1.0)


class Discrete(Model):
    """Observed variables take two to five values, and those values are what their children see.

    Of every three variables, the second is categorical, with shuffled levels, and the third is continuous.
    """

    def simulate(self, rng: Generator, shuffled: Mapping[str, int] | None = None) -> MultiContextData:
        data = super().simulate(rng, shuffled)
        return replace(data, kinds=tuple(map(self._kind, data.variables)))

    def _kind(self, name: str) -> Kind:
        nodes = self.truth.graph.nodes
        cycle = (Kind.DISCRETE, Kind.CATEGORICAL, Kind.CONTINUOUS)
        return cycle[nodes.index(name) % 3] if name in nodes else Kind.CONTINUOUS

    def _evaluate(self, name: str, values: Values, rng: Generator) -> Floats:
        total = super()._evaluate(name, values, rng)
        if self._kind(name) is Kind.CONTINUOUS:
            return total
        shares = rng.dirichlet(np.full(rng.integers(2, 6), 5.0))
        levels = np.searchsorted(shares.cumsum()[:-1], uniform_ranks(total.ravel())).reshape(total.shape)
        if self._kind(name) is Kind.CATEGORICAL:
            levels = rng.permutation(len(shares))[levels]
        return levels.astype(np.float64)


class Unequal(Model):
    """Contexts have between a tenth of the rows and three times as many, uniformly on a log scale."""

    def simulate(self, rng: Generator, shuffled: Mapping[str, int] | None = None) -> MultiContextData:
        sizes = np.ceil(self.n_rows * np.exp(rng.uniform(np.log(0.1), np.log(3), len(self.contexts))))
        full = Model.simulate(replace(self, n_rows=int(sizes.max())), rng, shuffled)
        blocks = (full.values[rows][: int(size)] for rows, size in zip(full.slices, sizes, strict=True))
        return MultiContextData.from_arrays(dict(zip(self.contexts, blocks, strict=True)), full.variables)


def random_function(causes: Floats, rng: Generator) -> Floats:
    """Return a standardised Gaussian process of `causes` (… × parents), by random Fourier features."""
    count = causes.shape[-1]
    frequencies = rng.normal(0, 1.5 / count**0.5, (count, WAVES))
    phases = rng.uniform(0, 2 * np.pi, WAVES)
    return standardised(np.cos(causes @ frequencies + phases) @ rng.normal(size=WAVES))


def _parent_values(rule: Mechanism, values: Values) -> Floats:
    """Return the standardised parents, as contexts × rows × parents."""
    return np.stack([standardised(values[parent]) for parent in rule.functions], axis=-1)


def _weight(rule: Mechanism, parent: str) -> Floats:
    """Return the parent's weight in each context, as a column."""
    return rule.weights[rule.groups, list(rule.functions).index(parent), None]

"""A structural model of the form of Eq. 3, and sampling from it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from coco.arrays import Bools, Floats, Ints
from coco.data import MultiContextData
from coco.errors import InputError
from coco.graph import Graph
from coco.knowledge import Truth

FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "square": np.square,
    "cube": lambda x: x * x * x,
    "tanh": np.tanh,
    "sinc": np.sinc,
}


def standardised(values: Floats) -> Floats:
    """Return the values with mean 0 and, unless they are constant, variance 1."""
    return (values - values.mean()) / (values.std() or 1.0)


@dataclass(frozen=True)
class Mechanism:
    """A variable's equation: intercept + Σ weight · function(parent) + scale · noise, in each group."""

    groups: Ints  # for each context, its group
    functions: Mapping[str, str]  # parent → a key of FUNCTIONS
    weights: Floats  # groups × parents
    intercepts: Floats
    scales: Floats
    uniform_noise: Bools  # else Gaussian


@dataclass(frozen=True)
class Model:
    """The equations of all variables. The variants override `_evaluate`, `_terms` or `_noise`."""

    mechanisms: Mapping[str, Mechanism]  # of latent and observed variables
    truth: Truth
    contexts: tuple[str, ...]
    n_rows: int
    standardise: bool
    shared_noise: bool

    def simulate(self, rng: Generator, shuffled: Mapping[str, int] | None = None) -> MultiContextData:
        """Draw the data. `shuffled` maps a variable to the context whose intervention permutes it."""
        edges = ((parent, name) for name, rule in self.mechanisms.items() for parent in rule.functions)
        values: dict[str, Floats] = {}  # contexts × rows
        for name in Graph(self.mechanisms, edges).causal_order():
            with np.errstate(over="ignore", invalid="ignore"):
                values[name] = self._evaluate(name, values, rng)
            if not np.isfinite(values[name]).all():
                raise InputError(f"{name} overflows: chains of powers need standardise=true at this size.")
            if shuffled and name in shuffled:
                rng.shuffle(values[name][shuffled[name]])
        variables = self.truth.graph.nodes
        blocks = np.stack([values[name] for name in variables], axis=-1)
        return MultiContextData.from_arrays(dict(zip(self.contexts, blocks, strict=True)), variables)

    def _evaluate(self, name: str, values: Mapping[str, Floats], rng: Generator) -> Floats:
        """Draw one variable, contexts × rows, given the values of its parents."""
        rule = self.mechanisms[name]
        total = rule.intercepts[rule.groups, None] + rule.scales[rule.groups, None] * self._noise(rule, rng)
        return sum(self._terms(rule, values), total)

    def _terms(self, rule: Mechanism, values: Mapping[str, Floats]) -> Iterable[Floats]:
        """Yield what each parent adds to the variable."""
        for (parent, function), weight in zip(rule.functions.items(), rule.weights.T, strict=True):
            if self.standardise:  # over all contexts together, so that it shifts no mechanism
                term = FUNCTIONS[function](standardised(values[parent]))
                term /= term.std() or 1.0
            else:
                term = FUNCTIONS[function](values[parent])
            yield weight[rule.groups, None] * term

    def _noise(self, rule: Mechanism, rng: Generator) -> Floats:
        """Return noise of unit variance, contexts × rows."""
        uniform = rule.uniform_noise if self.shared_noise else rule.uniform_noise[rule.groups]
        noise = np.empty((len(uniform), self.n_rows))
        noise[uniform] = rng.uniform(-(3**0.5), 3**0.5, (uniform.sum(), self.n_rows))
        noise[~uniform] = rng.standard_normal(((~uniform).sum(), self.n_rows))
        return noise[rule.groups] if self.shared_noise else noise

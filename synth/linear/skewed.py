"""Generalised linear mechanisms, whose noise grows or shrinks with their mean."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from coco.arrays import Floats
from coco.errors import require_choice
from coco.graph import Graph
from synth.linear.hidden_cause import OWN_SHIFT, Latents, Linear, draw_weight

KINDS = ("concentrations", "counts", "durations", "shares")
DAMPING = 0.7  # of every effect, so that the means stay within a few orders of magnitude


@dataclass(frozen=True)
class Skewed(Linear):
    """Each variable is log-normal, negative binomial, exponential or beta, given its parents."""

    n_contexts: int = 10
    n_rows: int = 200
    kind: str = "concentrations"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("kind", self.kind, KINDS)

    def simulate(self, graph: Graph, latents: Latents, rng: Generator) -> dict[str, Floats]:
        predictors = {
            name: np.zeros(self.shape) + self.context_levels(OWN_SHIFT, rng) for name in graph.nodes
        }
        for children in latents.values() if self.confounded else ():
            hidden = self.hidden_cause(rng)
            for child in children:
                predictors[child] += draw_weight(rng) * hidden
        columns = {}
        for name in graph.causal_order():
            columns[name], effect = self._draw(predictors[name], rng)
            for child in graph.children(name):
                predictors[child] += DAMPING * draw_weight(rng) * effect
        return {name: columns[name] for name in graph.nodes}

    def _draw(self, predictor: Floats, rng: Generator) -> tuple[Floats, Floats]:
        """Return a variable with this linear predictor, and the form in which it acts on its children."""
        if self.kind == "concentrations":
            logarithm = predictor + DAMPING * self.noise(rng)
            return np.exp(logarithm), logarithm
        if self.kind == "counts":
            counts = rng.negative_binomial(2, expit(-2 - predictor)).astype(float)
            return counts, np.log1p(counts) - 2.5
        if self.kind == "durations":
            durations = rng.exponential(np.exp(predictor))
            return durations, DAMPING * np.log(durations)
        shares = rng.beta(8 * expit(predictor), 8 * expit(-predictor))
        return shares, 4 * (shares - 0.5)

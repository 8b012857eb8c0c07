"""A treatment and an outcome that are measured at many sites."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.random import Generator

from coco.arrays import Floats
from coco.graph import Graph
from coco.knowledge import Question, Truth, pairs_within
from synth.dataset import Dataset
from synth.linear.hidden_cause import OWN_SHIFT, Sized, draw_weight

COVARIATES = ("X1", "X2")
SLOPE_SHIFT = 0.25  # the standard deviation of each slope over the sites


@dataclass(frozen=True)
class Sites(Sized):
    """Two covariates and a hidden cause act on T and Y, and T acts on Y.

    The covariates and the hidden cause have a standard normal mean at each site, and standard normal noise.
    Each site also has its own intercepts and slopes. In the clean case, T and Y each have a hidden cause of
    their own.
    """

    n_contexts: int = 30
    binary: bool = False  # T and Y follow logistic models

    def sample(self, rng: Generator) -> Dataset:
        columns = {name: self._cause(rng) for name in COVARIATES}
        shared = self._cause(rng)
        for name in ("T", "Y"):
            hidden = shared if self.confounded else self._cause(rng)
            total = draw_weight(rng) * hidden + self.context_levels(OWN_SHIFT, rng)
            for parent in columns.values():
                total += (draw_weight(rng) + self.context_levels(SLOPE_SHIFT, rng)) * parent
            if self.binary:
                columns[name] = (total + rng.logistic(size=self.shape) > 0).astype(np.float64)
            else:
                columns[name] = total + rng.standard_normal(self.shape)
        return Dataset(self.table(columns), question_truth(Question("T", "Y", COVARIATES), self.confounded))

    def _cause(self, rng: Generator) -> Floats:
        """Draw a covariate or a hidden cause."""
        return self.context_levels(1, rng) + rng.standard_normal(self.shape)


def question_truth(question: Question, confounded: bool) -> Truth:
    """Return a truth whose DAG is complete, and in which only the treatment and the outcome are scored."""
    pair = (question.treatment, question.outcome)
    order = (*question.adjust, *pair)
    latents = {"U": pair} if confounded else {}
    return Truth(
        Graph(order, combinations(order, 2)),
        pairs_within(latents.values()),
        latents=latents,
        known=pairs_within([pair]),
        question=question,
    )

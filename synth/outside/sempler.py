"""Linear Gaussian models with interventions, from sempler (Gamella and Heinze-Deml, 2020)."""

import warnings
from dataclasses import dataclass
from typing import Literal

from numpy.random import Generator

from coco.data import MultiContextData
from coco.third_party import require_package, seeded_globally
from synth.dataset import Dataset
from synth.outside.networks import draw_network, hide_one

N_NODES, MEAN_DEGREE, TARGETS_PER_CONTEXT = 9, 2.7, 2


@dataclass(frozen=True)
class Sempler:
    """Each context but the first replaces (`noise`) or adds to (`shift`) the noise of two random nodes."""

    intervention: Literal["noise", "shift"] = "noise"
    n_contexts: int = 5
    n_rows: int = 400  # in each context
    confounded: bool = True

    def sample(self, rng: Generator) -> Dataset:
        require_package("sempler")
        with warnings.catch_warnings(action="ignore"):  # about a part of sempler that needs R
            from sempler import LGANM
            from sempler.generators import dag_avg_deg

        weights, graph = draw_network(lambda: dag_avg_deg(N_NODES, MEAN_DEGREE, 0.5, 1, random_state=rng))
        model = LGANM(weights, means=(0, 1), variances=(1, 2), random_state=rng)
        blocks = {}
        with seeded_globally(rng):
            for index in range(self.n_contexts):
                targets = rng.choice(N_NODES, TARGETS_PER_CONTEXT if index else 0, replace=False)
                changes = {int(target): (rng.uniform(-2, 2), rng.uniform(1, 4)) for target in targets}
                arguments = {f"{self.intervention}_interventions": changes}
                blocks[f"c{index + 1}"] = model.sample(self.n_rows, **arguments)
        return hide_one(MultiContextData.from_arrays(blocks, graph.nodes), graph, self.confounded, rng)

"""Nonlinear and non-Gaussian models, from gCastle (Zhang et al., 2021)."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator

from coco.data import MultiContextData
from coco.third_party import require_package, seeded_globally
from synth.dataset import Dataset
from synth.outside.networks import draw_network, hide_one

N_NODES, N_EDGES, WEIGHT_RANGE = 9, 12, (0.5, 2.0)


@dataclass(frozen=True)
class GCastle:
    """Neural networks (`mlp`), Gaussian processes (`gp`), index models (`mim`) or linear (`exp` noise).

    gCastle has no contexts. The rows are cut into two that do not differ, so that every method can run.
    """

    mechanism: Literal["mlp", "gp", "mim", "exp"] = "mlp"
    n_rows: int = 1000
    confounded: bool = True

    def sample(self, rng: Generator) -> Dataset:
        require_package("castle")
        with _logging_kept(), seeded_globally(rng):
            from castle.datasets import DAG, IIDSimulation

            weights, graph = draw_network(
                lambda: DAG.erdos_renyi(N_NODES, N_EDGES, WEIGHT_RANGE, seed=int(rng.integers(2**32)))
            )
            method = "linear" if self.mechanism == "exp" else "nonlinear"
            rows = IIDSimulation(weights, self.n_rows, method, self.mechanism).X
        halves = dict(zip(("c1", "c2"), np.array_split(rows, 2), strict=True))
        return hide_one(MultiContextData.from_arrays(halves, graph.nodes), graph, self.confounded, rng)


@contextmanager
def _logging_kept() -> Iterator[None]:
    """Stop gCastle from configuring the root logger, which `basicConfig` leaves alone if it has a handler."""
    handler = logging.NullHandler()
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)

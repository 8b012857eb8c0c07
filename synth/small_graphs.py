"""The graphs G1–G6 of CNF's two figures: binary X and Y, with or without an edge and confounders."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from coco.arrays import Floats
from coco.errors import InputError, require_choice, require_count
from coco.graph import Graph
from coco.knowledge import Targets, Truth, pairs_within
from coco.limits import check_size
from synth.dataset import Dataset
from synth.models.binary import (
    BinaryModel,
    Columns,
    constant,
    draw_rows,
    expected_rows,
    experiment,
    observed_data,
)

# Each graph's confounders with their P(= 1), and whether X causes Y. [ours] The released G2 has no effect.
GRAPHS: dict[str, tuple[dict[str, float], bool]] = {
    "G1": ({}, False),
    "G2": ({}, True),
    "G3": ({"H": 0.2}, False),
    "G4": ({"H": 0.2}, True),
    "G5": ({"Z1": 0.5, "Z2": 0.5}, True),
    "G6": ({"H": 0.5}, True),
}
LOGIT_OFFSET_SCALE = 0.3


@dataclass(frozen=True)
class SmallGraph:
    """Binary X and Y, with or without an edge and confounders, as in CNF's figures.

    X and Y are 1 with probability 0.9 if all confounders are 1, and else 0.1, or 0.1 + 0.7 X for an edge. A
    variable without causes is a fair coin. X and Y count as confounded while a confounder is hidden.

    Parameters
    ----------
    graph : str
        One of "G1" to "G6".
    n_rows : int
        The rows in each context.
    design : {"interventions", "exact", "shifts"}
        `interventions`, for setting 1, has an observational context and both hard settings of each variable.
        `exact` is the same with every state exactly as often as expected, and needs a multiple of 2,000 rows.
        In `shifts` [ours], for settings 2 and 3, each context redraws the confounders' probabilities from
        U(0.1, 0.9) and adds normal offsets to the logits of X and Y.
    n_contexts : int
        The number of contexts in the design `shifts`.
    observe : tuple of str
        The confounders that are columns of the data.

    Examples
    --------
    >>> SmallGraph("G3").sample(np.random.default_rng(0)).truth.latents
    {'H': ('X', 'Y')}
    """

    graph: str = "G4"
    n_rows: int = 1000
    design: str = "interventions"
    n_contexts: int = 50
    observe: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        require_choice("graph", self.graph, GRAPHS)
        require_choice("design", self.design, ("interventions", "exact", "shifts"))
        require_count("n_rows", self.n_rows, 2)
        require_count("n_contexts", self.n_contexts, 1)
        contexts = self.n_contexts if self.design == "shifts" else 1 + 2 * (2 + len(self.observe))
        check_size(rows=self.n_rows * contexts, contexts=contexts)
        known = list(GRAPHS[self.graph][0])
        if not set(self.observe).issubset(known):
            raise InputError(f"observe={self.observe!r}, but the confounders of {self.graph} are {known}.")
        if self.design == "exact" and self.n_rows % 2000:
            raise InputError(f"The exact design needs a multiple of 2000 rows, not n_rows={self.n_rows}.")

    def sample(self, rng: Generator) -> Dataset:
        confounders, has_edge = GRAPHS[self.graph]
        variables = ("X", "Y", *self.observe)
        models, targets = self._contexts(variables, rng)
        rows = {
            context: expected_rows(model, self.n_rows)
            if self.design == "exact"
            else draw_rows(model, self.n_rows, rng)
            for context, model in models.items()
        }
        edges = [("X", "Y")] if has_edge else []
        edges += [(name, child) for name in self.observe for child in "XY"]
        latents = {name: ("X", "Y") for name in confounders if name not in self.observe}
        truth = Truth(Graph(variables, edges), pairs_within(latents.values()), latents=latents)
        return Dataset(observed_data(rows, variables), truth, targets)

    def _contexts(self, variables: tuple[str, ...], rng: Generator) -> tuple[dict[str, BinaryModel], Targets]:
        """Return the model and the targets of each context."""
        confounders = GRAPHS[self.graph][0]
        if self.design != "shifts":
            return experiment(self._model(confounders, np.zeros(2)), ([name] for name in variables))
        models = {
            f"c{index + 1}": self._model(
                {name: rng.uniform(0.1, 0.9) for name in confounders}, rng.normal(0, LOGIT_OFFSET_SCALE, 2)
            )
            for index in range(self.n_contexts)
        }
        return models, {context: dict.fromkeys(variables, "soft") for context in models}

    def _model(self, confounders: dict[str, float], offsets: Floats) -> BinaryModel:
        """Return the model with these chances of the confounders, and offsets to the logits of X and Y."""
        from scipy.special import expit, logit

        def probability(columns: Columns, otherwise: Floats | float, offset: float) -> Floats:
            active = bool(confounders) and np.all([columns[name] for name in confounders], axis=0)
            return expit(logit(np.where(active, 0.9, otherwise)) + offset)

        alone = 0.1 if confounders else 0.5
        has_edge = GRAPHS[self.graph][1]
        return {
            **{name: constant(chance) for name, chance in confounders.items()},
            "X": lambda seen: probability(seen, alone, offsets[0]),
            "Y": lambda seen: probability(seen, 0.1 + 0.7 * seen["X"] if has_edge else alone, offsets[1]),
        }

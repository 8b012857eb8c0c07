"""A linear model in several contexts, on which the batch, dependent-row and look-alike generators build."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from coco.arrays import Floats
from coco.data import MultiContextData
from coco.errors import require_count
from coco.graph import Graph
from coco.knowledge import Truth, pairs_within
from coco.limits import check_size
from synth.dataset import Dataset
from synth.structure import erdos_renyi

OWN_SHIFT = 0.5  # the standard deviation of each variable's own intercept over the contexts
EDGE_PROBABILITY = 0.3
Latents = Mapping[str, tuple[str, ...]]


def draw_weight(rng: Generator) -> float:
    """Return a weight whose size is uniform between 0.75 and 1.25, with a random sign."""
    return rng.uniform(0.75, 1.25) * rng.choice([-1, 1])


@dataclass(frozen=True)
class Sized:
    """The size of a data set, and whether it is the confounded case or the clean one of the same shape."""

    n_contexts: int = 5
    n_rows: int = 100  # in each context
    confounded: bool = True

    def __post_init__(self) -> None:
        require_count("n_contexts", self.n_contexts, 1)
        require_count("n_rows", self.n_rows, 2)
        check_size(rows=self.n_rows * self.n_contexts, contexts=self.n_contexts)

    @property
    def shape(self) -> tuple[int, int]:
        return self.n_contexts, self.n_rows

    def context_levels(self, scale: float, rng: Generator) -> Floats:
        """Return one normal draw for each context, as a column."""
        return rng.normal(0, scale, (self.n_contexts, 1))

    def table(self, columns: Mapping[str, Floats]) -> MultiContextData:
        """Return the data that has these columns, each of which is contexts × rows."""
        blocks = np.stack(list(columns.values()), axis=-1)
        return MultiContextData.from_arrays({f"c{i + 1}": rows for i, rows in enumerate(blocks)}, [*columns])


@dataclass(frozen=True)
class Linear(Sized):
    """A random DAG with Gaussian noise, and a hidden cause of three variables.

    Every variable has its own intercept in each context. In the clean case each child gets a separate copy
    of the hidden cause, so that the two cases differ in nothing but confounding.
    """

    n_rows: int = 400
    n_variables: int = 6

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("n_variables", self.n_variables, 5)
        check_size(variables=self.n_variables)

    def sample(self, rng: Generator) -> Dataset:
        graph = self.draw_graph(rng)
        latents = self.draw_children(rng.permutation(graph.nodes).tolist())
        columns = self.simulate(graph, latents, rng)
        shared = latents if self.confounded else {}
        return Dataset(self.table(columns), Truth(graph, pairs_within(shared.values()), latents=shared))

    def draw_graph(self, rng: Generator) -> Graph:
        """Draw the DAG of the observed variables."""
        return erdos_renyi([f"X{index + 1}" for index in range(self.n_variables)], EDGE_PROBABILITY, rng)

    def draw_children(self, shuffled: list[str]) -> Latents:
        """Return the children of each hidden cause, given the variables in a random order."""
        return {"Z": tuple(sorted(shuffled[:3]))}

    def simulate(self, graph: Graph, latents: Latents, rng: Generator) -> dict[str, Floats]:
        """Draw each observed variable, as contexts × rows."""
        columns = {name: self.noise(rng) + self.context_levels(OWN_SHIFT, rng) for name in graph.nodes}
        for children in latents.values():
            shared = self.hidden_cause(rng)
            for child in children:
                columns[child] += draw_weight(rng) * (shared if self.confounded else self.hidden_cause(rng))
        for name in graph.causal_order():
            for parent in graph.parents(name):
                columns[name] += draw_weight(rng) * columns[parent]
        return columns

    def noise(self, rng: Generator) -> Floats:
        """Return noise of unit variance, contexts × rows."""
        return rng.standard_normal(self.shape)

    def hidden_cause(self, rng: Generator) -> Floats:
        """Draw the values of a hidden cause."""
        return self.noise(rng) + self.context_levels(OWN_SHIFT, rng)


@dataclass(frozen=True)
class BatchEffect(Linear):
    """The hidden cause has one standard normal value in each context, so it leaves no trace within one."""

    n_contexts: int = 20
    n_rows: int = 100

    def hidden_cause(self, rng: Generator) -> Floats:
        return self.context_levels(1, rng)


@dataclass(frozen=True)
class SharedChild(Linear):
    """Two hidden causes have three children each, and one child belongs to both."""

    n_variables: int = 7

    def draw_children(self, shuffled: list[str]) -> Latents:
        return {"Z1": tuple(sorted(shuffled[:3])), "Z2": tuple(sorted(shuffled[2:5]))}

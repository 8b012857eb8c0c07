"""Dependence that looks like a hidden cause and is none: selection, a noisy parent, a missing edge."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
from numpy.random import Generator

from coco.arrays import Floats
from coco.errors import require_choice
from coco.graph import Graph
from coco.knowledge import Truth
from synth.dataset import Dataset
from synth.linear.hidden_cause import Linear

ERROR_SHARE = 0.5  # the variance of a noisy parent's error, over its own variance within contexts


@dataclass(frozen=True)
class LookAlike(Linear):
    """The linear model with a look-alike in place of its hidden cause, which `confounded` puts back.

    - `selection` keeps the half of each context in which a noisy sum of two variables is largest. The two
      have parents and are not adjacent.
    - `noisy_parent` adds an error to the record of a variable that has parents and two or more children.
    - `missing_edge` leaves out of the graph one edge whose source has parents.
    """

    confounded: bool = False
    kind: Literal["selection", "noisy_parent", "missing_edge"] = "selection"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("kind", self.kind, ("selection", "noisy_parent", "missing_edge"))

    def sample(self, rng: Generator) -> Dataset:
        if self.confounded:
            return super().sample(rng)
        graph = self.draw_graph(rng)
        candidates = self._candidates(graph)
        variables = candidates[rng.integers(len(candidates))]
        if self.kind == "selection":
            columns = self._selected(graph, variables, rng)
        else:
            columns = self.simulate(graph, {}, rng)
        if self.kind == "noisy_parent":
            exact = columns[variables[0]]
            exact += np.sqrt(ERROR_SHARE * exact.var(axis=1).mean()) * self.noise(rng)
        if self.kind == "missing_edge":
            graph = Graph(graph.nodes, graph.edges - {variables})
        return Dataset(self.table(columns), Truth(graph, frozenset(), look_alike=(self.kind, variables)))

    def draw_graph(self, rng: Generator) -> Graph:
        """Draw graphs until one has room for the look-alike."""
        while True:
            graph = super().draw_graph(rng)
            if self._candidates(graph):
                return graph

    def _candidates(self, graph: Graph) -> list[tuple[str, ...]]:
        """Return the variables, or the pairs of them, at which the look-alike can stand."""
        caused = [name for name in graph.nodes if graph.parents(name)]
        if self.kind == "selection":
            return [pair for pair in combinations(caused, 2) if not graph.adjacent(*pair)]
        if self.kind == "noisy_parent":
            return [(name,) for name in caused if len(graph.children(name)) > 1]
        return [edge for edge in graph.directed if edge[0] in caused]

    def _selected(self, graph: Graph, variables: tuple[str, ...], rng: Generator) -> dict[str, Floats]:
        """Draw twice the rows, and keep the half with the larger noisy sum of these variables."""
        population = Linear(self.n_contexts, 2 * self.n_rows, n_variables=self.n_variables)
        columns = population.simulate(graph, {}, rng)
        merit = population.noise(rng) / 2
        for name in variables:
            merit += columns[name] / np.sqrt(columns[name].var(axis=1).mean())
        kept = np.sort(np.argsort(merit, axis=1)[:, self.n_rows :], axis=1)
        return {name: np.take_along_axis(column, kept, axis=1) for name, column in columns.items()}

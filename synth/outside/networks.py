"""A fully observed network becomes a benchmark when one of its nodes is hidden."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from coco.arrays import Floats
from coco.data import MultiContextData
from coco.graph import Graph
from coco.inputs.graphs.pruning import bridged
from coco.knowledge import Truth, pairs_within
from synth.dataset import Dataset


def hide_one(data: MultiContextData, graph: Graph, confounded: bool, rng: Generator) -> Dataset:
    """Hide a node with two or more children or, for the clean case of the same shape, a node with none.

    The paths through the hidden node become edges.
    """
    candidates = _common_causes(graph) if confounded else [n for n in graph.nodes if not graph.children(n)]
    hidden = candidates[rng.integers(len(candidates))]
    shown = [name for name in graph.nodes if name != hidden]
    latents = {hidden: graph.children(hidden)} if confounded else {}
    truth = Truth(bridged(graph, [hidden]).over(shown), pairs_within(latents.values()), latents=latents)
    return Dataset(data.select(shown), truth)


def draw_network(draw_weights: Callable[[], Floats]) -> tuple[Floats, Graph]:
    """Draw weights, whose rows are the causes, until some node has two children."""
    while True:
        weights = np.asarray(draw_weights())
        names = [f"X{index + 1}" for index in range(len(weights))]
        graph = Graph(names, ((names[cause], names[effect]) for cause, effect in np.argwhere(weights)))
        if _common_causes(graph):
            return weights, graph


def _common_causes(graph: Graph) -> list[str]:
    return [name for name in graph.nodes if len(graph.children(name)) > 1]

"""Networks of the bnlearn repository (Scutari, 2010), read from the files that pgmpy ships."""

import gzip
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.random import Generator

from coco.arrays import Floats
from coco.data import Kind, MultiContextData
from coco.errors import InputError
from coco.graph import Graph
from coco.third_party import require_package
from synth.dataset import Dataset
from synth.outside.networks import hide_one

SHIFTED_SHARE = 0.1  # the chance that a mechanism is changed in a context other than the first


@dataclass(frozen=True)
class Bnlearn:
    """A published discrete or Gaussian network. The first context has the published parameters.

    The other contexts are ours. A changed probability table is averaged with a random one, and a changed
    Gaussian node has its intercept moved by a draw of its own noise.
    """

    network: str = "asia"
    n_contexts: int = 5
    n_rows: int = 1000  # in each context
    confounded: bool = True

    def sample(self, rng: Generator) -> Dataset:
        graph, mechanisms = load_network(self.network)
        blocks = {
            f"c{index + 1}": draw_rows(self.network, self.n_rows, SHIFTED_SHARE if index else 0, rng)
            for index in range(self.n_contexts)
        }
        data = MultiContextData.from_arrays(blocks, graph.nodes)
        levels = {
            name: tuple(table.state_names[name])
            for name, table in mechanisms.items()
            if getattr(table, "variable_card", 0) > 2
        }
        kinds = tuple(Kind.CATEGORICAL if name in levels else data.kind(name) for name in graph.nodes)
        return hide_one(replace(data, kinds=kinds, levels=levels), graph, self.confounded, rng)


@cache
def load_network(name: str) -> tuple[Graph, dict[str, Any]]:
    """Return the graph and pgmpy's mechanism of each node. pgmpy's own loader would download them."""
    require_package("pgmpy")
    from pgmpy.models import LinearGaussianBayesianNetwork
    from pgmpy.readwrite import BIFReader

    folder = files("pgmpy.utils") / "example_models"
    if (folder / f"{name}.json").is_file():
        model = LinearGaussianBayesianNetwork.load(str(folder / f"{name}.json"))
    elif (folder / f"{name}.bif.gz").is_file():
        text = gzip.decompress((folder / f"{name}.bif.gz").read_bytes()).decode()
        model = BIFReader(string=text).get_model()
    else:
        raise InputError(f"pgmpy has no network {name!r}. Its networks include 'asia' and 'ecoli70'.")
    return Graph(sorted(model.nodes), model.edges), {cpd.variable: cpd for cpd in model.get_cpds()}


def draw_rows(network: str, n_rows: int, shifted_share: float, rng: Generator) -> Floats:
    """Return the rows of one context, with a discrete node's states as their positions."""
    graph, mechanisms = load_network(network)
    columns: dict[str, Floats] = {}
    for name in graph.causal_order():
        draw = _draw_discrete if hasattr(mechanisms[name], "variable_card") else _draw_gaussian
        columns[name] = draw(mechanisms[name], columns, n_rows, rng.random() < shifted_share, rng)
    return np.column_stack([columns[name] for name in graph.nodes])


def _draw_discrete(
    cpd: Any, columns: dict[str, Floats], n_rows: int, shifted: bool, rng: Generator
) -> Floats:
    table = np.moveaxis(cpd.values, 0, -1)  # one axis for each parent, then the node's states
    if shifted:
        table = (table + rng.dirichlet(np.ones(table.shape[-1]), table.shape[:-1])) / 2
    thresholds = table.cumsum(axis=-1)[tuple(columns[parent].astype(int) for parent in cpd.variables[1:])]
    return (rng.random((n_rows, 1)) > thresholds[..., :-1]).sum(axis=1).astype(float)


def _draw_gaussian(
    cpd: Any, columns: dict[str, Floats], n_rows: int, shifted: bool, rng: Generator
) -> Floats:
    intercept, *weights = cpd.beta
    if shifted:
        intercept += rng.normal(0, cpd.std)
    effects = sum(weight * columns[parent] for weight, parent in zip(weights, cpd.evidence, strict=True))
    return effects + rng.normal(intercept, cpd.std, n_rows)

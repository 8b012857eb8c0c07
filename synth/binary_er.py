"""The data of CNF's Table 2: binary variables on a random DAG, with every single hard intervention."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from coco.arrays import Floats
from coco.errors import require_choice, require_count, require_probability
from coco.graph import Graph
from coco.knowledge import PairSet, Truth
from coco.limits import check_size
from synth.dataset import Dataset
from synth.models.binary import Columns, Rule, constant, draw_rows, experiment, observed_data
from synth.structure import erdos_renyi

ROOT_PROBABILITY = 0.6
LOGIT_NOISE_VARIANCE = 0.05


@dataclass(frozen=True)
class BinaryErdosRenyi:
    """Binary variables on a random DAG, observed and under every single hard intervention.

    Nothing is hidden: a pair is confounded when a third variable is a common cause of the two.

    Parameters
    ----------
    n_variables : int
        The number of variables. There are 2 · n_variables + 1 contexts.
    n_rows : int
        The rows in each context.
    edge_probability : float
        The chance of an edge between two variables.
    effects : {"paper", "strong"}
        The paper's logit is 0.3 · (parents at 1) + 0.7 · [all are 1] + noise, whose effects are tiny. The
        strong one [ours] is Σ w · (2 · parent - 1), with |w| uniform on [0.75, 1.5] and a random sign.

    Examples
    --------
    >>> BinaryErdosRenyi(n_variables=2).sample(np.random.default_rng(0)).data.contexts
    ('observational', 'do(X1=0)', 'do(X1=1)', 'do(X2=0)', 'do(X2=1)')
    """

    n_variables: int = 10
    n_rows: int = 500
    edge_probability: float = 0.3
    effects: str = "paper"

    def __post_init__(self) -> None:
        require_count("n_variables", self.n_variables, 2)
        require_count("n_rows", self.n_rows, 2)
        require_choice("effects", self.effects, ("paper", "strong"))
        require_probability("edge_probability", self.edge_probability)
        contexts = 2 * self.n_variables + 1
        check_size(rows=contexts * self.n_rows, variables=self.n_variables, contexts=contexts)

    def sample(self, rng: Generator) -> Dataset:
        names = [f"X{index + 1}" for index in range(self.n_variables)]
        graph = erdos_renyi(names, self.edge_probability, rng)
        model = {name: self._rule(graph.parents(name), rng) for name in graph.causal_order()}
        models, targets = experiment(model, ([name] for name in graph.nodes))
        rows = {context: draw_rows(changed, self.n_rows, rng) for context, changed in models.items()}
        truth = Truth(graph, common_cause_pairs(graph), meaning="common_cause")
        return Dataset(observed_data(rows, graph.nodes), truth, targets)

    def _rule(self, parents: Sequence[str], rng: Generator) -> Rule:
        """Return the function that gives a variable's chance of being 1."""
        from scipy.special import expit

        def paper(columns: Columns) -> Floats:
            ones = np.sum([columns[parent] for parent in parents], axis=0)
            noise = rng.normal(0, LOGIT_NOISE_VARIANCE**0.5, len(ones))
            return expit(0.3 * ones + 0.7 * (ones == len(parents)) + noise)

        if not parents:
            return constant(ROOT_PROBABILITY)
        if self.effects == "paper":
            return paper
        weights = rng.uniform(0.75, 1.5, len(parents)) * rng.choice([-1, 1], len(parents))
        return lambda columns: expit(weights @ (2 * np.array([columns[parent] for parent in parents]) - 1))


def common_cause_pairs(dag: Graph) -> PairSet:
    """Return the pairs for which a third variable reaches each of the two by a path that avoids the other."""
    order = dag.causal_order()

    def ancestors_avoiding(avoided: str) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for name in order:
            parents = [parent for parent in dag.parents(name) if parent != avoided]
            found[name] = set(parents).union(*(found[parent] for parent in parents))
        return found

    # With a before b, no path to a passes b.
    pairs = set()
    for a in order:
        reach = ancestors_avoiding(a)
        pairs |= {frozenset((a, b)) for b in order[order.index(a) + 1 :] if reach[a] & reach[b]}
    return frozenset(pairs)

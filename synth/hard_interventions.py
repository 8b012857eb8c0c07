"""Eq. 3 data with the hard interventions that CNF's setting 1 needs."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.random import Generator

from coco.knowledge import Partition
from coco.limits import check_size
from coco.partitions import labelled, named
from synth.dataset import Dataset
from synth.eq3 import Eq3


@dataclass(frozen=True)
class HardInterventions:
    """Eq. 3 data with a hard intervention on each variable.

    The context do(T) is the first context again, with T's values shuffled. That is extra data, and a
    comparison must say so. In the targets, the first context is observational, and every other original
    context lists as soft the variables whose mechanisms differ from the first's.

    Parameters
    ----------
    base : Eq3
        The generator of the original contexts.

    Examples
    --------
    >>> dataset = HardInterventions(Eq3(n_contexts=3, n_variables=2)).sample(np.random.default_rng(0))
    >>> dataset.data.contexts
    ('c1', 'c2', 'c3', 'do(X1)', 'do(X2)')
    """

    base: Eq3 = field(default_factory=Eq3)

    def __post_init__(self) -> None:
        contexts = self.base.n_contexts + self.base.n_variables
        check_size(rows=contexts * self.base.n_rows, variables=self.base.n_variables, contexts=contexts)

    def sample(self, rng: Generator) -> Dataset:
        model = self.base.draw(rng)
        truth, original, variables = model.truth, model.contexts, model.truth.graph.nodes
        assert truth.own_partitions is not None and truth.oracle_partitions is not None
        added = {name: len(original) + index for index, name in enumerate(variables)}
        contexts = original + tuple(f"do({name})" for name in variables)
        # Each original context keeps its mechanisms, and each added one copies those of the first.
        source = np.pad(np.arange(len(original)), (0, len(added)))

        def extended(name: str, partition: Partition) -> Partition:
            labels = labelled(partition, original)[source]
            if name in added:
                labels[added[name]] = len(partition)
            return named(labels, contexts)

        targets: dict[str, dict[str, Literal["hard", "soft"]]] = {}
        for name in variables:
            for group in truth.oracle_partitions[name]:
                if original[0] not in group:
                    for context in group:
                        targets.setdefault(context, {})[name] = "soft"
            targets[contexts[added[name]]] = {name: "hard"}
        truth = replace(
            truth,
            own_partitions={name: extended(name, p) for name, p in truth.own_partitions.items()},
            oracle_partitions={name: extended(name, p) for name, p in truth.oracle_partitions.items()},
        )
        mechanisms = {
            name: replace(rule, groups=rule.groups[source]) for name, rule in model.mechanisms.items()
        }
        longer = replace(model, mechanisms=mechanisms, contexts=contexts)
        return Dataset(longer.simulate(rng, shuffled=added), truth, targets)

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
    """Adds a context do(T) for each variable T: the first context again, with T's values shuffled.

    That is extra data, and a comparison must say so. In the targets, the first context is observational and
    every other original context lists as soft the variables whose mechanisms differ from the first's.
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
        like = np.pad(np.arange(len(original)), (0, len(added)))  # whose mechanisms each context has

        def extended(name: str, partition: Partition) -> Partition:
            labels = labelled(partition, original)[like]
            if name in added:
                labels[added[name]] = len(partition)
            return named(labels, contexts)

        targets: dict[str, dict[str, Literal["hard", "soft"]]] = {}
        for name in variables:
            for group in truth.oracle_partitions[name]:
                for context in () if original[0] in group else group:
                    targets.setdefault(context, {})[name] = "soft"
            targets[contexts[added[name]]] = {name: "hard"}
        truth = replace(
            truth,
            own_partitions={name: extended(name, p) for name, p in truth.own_partitions.items()},
            oracle_partitions={name: extended(name, p) for name, p in truth.oracle_partitions.items()},
        )
        mechanisms = {
            name: replace(rule, groups=rule.groups[like]) for name, rule in model.mechanisms.items()
        }
        longer = replace(model, mechanisms=mechanisms, contexts=contexts)
        return Dataset(longer.simulate(rng, shuffled=added), truth, targets)

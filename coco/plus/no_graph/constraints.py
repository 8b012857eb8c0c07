"""What tiers, randomisation and known edges say about a graph that is otherwise unknown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coco.arrays import Bools, Ints
from coco.graphs.dags import Parents
from coco.knowledge import Knowledge

IMPOSSIBLE = -1e7  # nats; finite, so that a search can find its way out


@dataclass(frozen=True)
class Constraints:
    """The edges that cannot exist and those that must, over the variables' positions."""

    forbidden: Bools  # child × parent
    required: tuple[frozenset[int], ...]  # the known parents of each variable
    tiers: Ints  # of each variable, or -1 if randomised; all are in one if the given tiers leave one out

    @classmethod
    def of(cls, knowledge: Knowledge, variables: Sequence[str]) -> "Constraints":
        """Return what the knowledge says about the edges among these variables."""
        place = {name: index for index, tier in enumerate(knowledge.tiers or ()) for name in tier}
        given = np.array([place.get(name, np.nan) for name in variables])
        randomised = np.array([name in knowledge.randomised for name in variables])
        forbidden = (given[:, None] < given) | randomised[:, None]
        # A variable in no tier could be a common cause of any others, or their effect.
        tiers = np.zeros(len(given)) if np.isnan(given[~randomised]).any() else given

        required: list[set[int]] = [set() for _ in variables]
        if knowledge.graph is not None:
            order = knowledge.graph.causal_order()
            for edge in knowledge.graph.directed + knowledge.graph.undirected:
                source, target = map(variables.index, sorted(edge, key=order.index))
                if forbidden[target, source]:
                    source, target = target, source
                required[target].add(source)
        return cls(forbidden, tuple(map(frozenset, required)), np.where(randomised, -1, tiers).astype(int))

    def prior(self, variable: int, parents: tuple[int, ...]) -> float:
        """Return 0 for parents that agree with what is known, and far less for each disagreement."""
        observed = [parent for parent in parents if parent < len(self.tiers)]
        forbidden = sum(self.forbidden[variable, parent] for parent in observed)
        return IMPOSSIBLE * float(forbidden + len(self.required[variable].difference(observed)))

    @property
    def earlier(self) -> Parents:
        """For each variable, all variables of earlier tiers."""
        return tuple(tuple(np.flatnonzero(self.tiers < tier).tolist()) for tier in self.tiers)

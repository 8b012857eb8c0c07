"""The shifts of each variable given a choice of parents, tested once and shared by every search."""

from collections.abc import Callable, Sequence

import numpy as np

from coco.arrays import Floats, Ints
from coco.data import MultiContextData
from coco.graph import Graph
from coco.graphs.search import Cost, Family, Search, best_listed_members, best_members
from coco.parallel import each
from coco.partitions import differences, partition_labels
from coco.sets import total_correlation
from coco.shift import pvalues_of_targets

DIRECTIONS = ("mss", "soft_mss", "total_correlation")


class Mechanisms:
    """The shift tests and partitions of one data set, computed when they are first asked for."""

    def __init__(self, data: MultiContextData, test: str, alpha: float, correction: str, seed: int) -> None:
        self.data, self.test, self.alpha, self.correction, self.seed = data, test, alpha, correction, seed
        self._pvalues: dict[Family, Floats] = {}
        self._labels: dict[Family, Ints] = {}

    def pvalues(self, name: str, parents: tuple[str, ...]) -> Floats:
        """Return the contexts × contexts p-values of the variable given these parents."""
        if (name, parents) not in self._pvalues:
            self._test([name], parents)
        return self._pvalues[name, parents]

    def labels(self, name: str, parents: tuple[str, ...]) -> Ints:
        """Return the variable's partition given these parents, as one label for each context."""
        if (name, parents) not in self._labels:
            pvalues = self.pvalues(name, parents)
            self._labels[name, parents] = partition_labels(pvalues, self.alpha, self.correction)
        return self._labels[name, parents]

    def direct(self, graph: Graph, directions: str) -> Search:
        """Return the class's best DAGs. MSS counts pairs of contexts that differ; soft MSS sums 1 − p."""
        if directions == "total_correlation":
            return least_total_correlation(graph, self.labels)

        def score(name: str, parents: tuple[str, ...]) -> Cost:
            pvalues = self.pvalues(name, parents)
            soft = float((1 - pvalues).sum() / 2)
            if directions == "soft_mss":
                return (soft,)
            return float(differences(pvalues, self.alpha, self.correction).sum() / 2), soft

        return best_members(graph, score, self._test_families)

    def _test_families(self, families: Sequence[Family]) -> None:
        """Test these families. Those with the same parents are tested together, as they share work."""
        children: dict[tuple[str, ...], list[str]] = {}
        for name, parents in dict.fromkeys(families):
            children.setdefault(parents, []).append(name)
        each(lambda parents: self._test(children[parents], parents), list(children), "Choosing directions")

    def _test(self, names: Sequence[str], parents: tuple[str, ...]) -> None:
        """Test these variables given the same parents, and keep the p-values."""
        # A stream for each family, so that the order of the calls does not matter.
        rngs = {
            name: np.random.default_rng([self.seed, len(parents), *map(self.data.index, (name, *parents))])
            for name in names
        }
        for name, pvalues in zip(names, pvalues_of_targets(self.data, rngs, parents, self.test), strict=True):
            self._pvalues[name, parents] = pvalues


def least_total_correlation(graph: Graph, labels: Callable[[str, tuple[str, ...]], Ints]) -> Search:
    """Return the DAGs of the class whose variables' partitions depend least on each other (Theorem 3.2)."""
    return best_listed_members(
        graph, lambda parents: total_correlation(*map(labels, parents, parents.values()))
    )

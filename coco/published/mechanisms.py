"""The shifts of each variable given a choice of parents, tested once and shared by every search."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from coco.arrays import Floats, Ints
from coco.data import MultiContextData
from coco.graph import Graph
from coco.graphs.search import Cost, Search, best_listed_members, best_members
from coco.parallel import progress
from coco.partitions import differences, partition_labels
from coco.sets import total_correlation
from coco.shift import PairwiseTests

DIRECTIONS = ("mss", "soft_mss", "total_correlation")

Family = tuple[str, tuple[str, ...]]  # a variable and its parents


class Mechanisms:
    """The shift tests and partitions of one data set, computed when they are first asked for."""

    def __init__(self, data: MultiContextData, test: str, alpha: float, correction: str, seed: int) -> None:
        self.data, self.alpha, self.correction, self.seed = data, alpha, correction, seed
        # A search tries one set of parents on several variables in a row.
        self._tests_given = lru_cache(maxsize=1)(lambda parents: PairwiseTests(data, parents, test))
        self._pvalues: dict[Family, Floats] = {}
        self._labels: dict[Family, Ints] = {}

    def pvalues(self, name: str, parents: tuple[str, ...]) -> Floats:
        """Return the contexts × contexts p-values of the variable given these parents."""
        if (name, parents) not in self._pvalues:
            # A stream for each family, so that the order of the calls does not matter.
            rng = np.random.default_rng([self.seed, len(parents), *map(self.data.index, (name, *parents))])
            self._pvalues[name, parents] = self._tests_given(parents).pvalues(name, rng)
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
        with progress("Choosing directions", unit=" parent sets") as bar:

            def score(name: str, parents: tuple[str, ...]) -> Cost:
                bar.update()
                pvalues = self.pvalues(name, parents)
                soft = float((1 - pvalues).sum() / 2)
                if directions == "soft_mss":
                    return (soft,)
                return float(differences(pvalues, self.alpha, self.correction).sum() / 2), soft

            return best_members(graph, score)


def least_total_correlation(graph: Graph, labels: Callable[[str, tuple[str, ...]], Ints]) -> Search:
    """Return the DAGs of the class whose variables' partitions depend least on each other (Theorem 3.2)."""
    return best_listed_members(
        graph, lambda parents: total_correlation(*map(labels, parents, parents.values()))
    )

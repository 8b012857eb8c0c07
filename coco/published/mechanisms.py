"""The shifts of each variable given a choice of parents, tested once and shared by every search."""

import numpy as np

from coco.arrays import Floats, Ints
from coco.data import MultiContextData
from coco.graph import Graph
from coco.graphs.search import Cost, Search, best_members, least_total_correlation
from coco.parallel import progress
from coco.partitions import differences, partition_labels
from coco.shift import pairwise_pvalues

DIRECTIONS = ("mss", "soft_mss", "total_correlation")

Family = tuple[str, tuple[str, ...]]  # a variable and its parents


class Mechanisms:
    def __init__(self, data: MultiContextData, test: str, alpha: float, correction: str, seed: int) -> None:
        self.data, self.test, self.alpha, self.correction, self.seed = data, test, alpha, correction, seed
        self._pvalues: dict[Family, Floats] = {}
        self._labels: dict[Family, Ints] = {}

    def pvalues(self, name: str, parents: tuple[str, ...]) -> Floats:
        if (name, parents) not in self._pvalues:
            # A stream for each family, so that the order of the calls does not matter.
            rng = np.random.default_rng([self.seed, len(parents), *map(self.data.index, (name, *parents))])
            self._pvalues[name, parents] = pairwise_pvalues(self.data, name, parents, test=self.test, rng=rng)
        return self._pvalues[name, parents]

    def labels(self, name: str, parents: tuple[str, ...]) -> Ints:
        if (name, parents) not in self._labels:
            pvalues = self.pvalues(name, parents)
            self._labels[name, parents] = partition_labels(pvalues, self.alpha, self.correction)
        return self._labels[name, parents]

    def direct(self, graph: Graph, directions: str) -> Search:
        """MSS counts the pairs of contexts that differ; its soft form sums 1 − p over them."""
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

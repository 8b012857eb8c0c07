"""The detector."""

from dataclasses import dataclass
from itertools import combinations
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from scipy.sparse.csgraph import connected_components

from coco.data import MultiContextData
from coco.detection import Detection, Finding
from coco.equivalence import some_member
from coco.errors import require_level
from coco.graph import Graph
from coco.knowledge import Knowledge, Need
from coco.plus.additive import Moments
from coco.plus.dependence import dependence
from coco.plus.panel import Panel
from coco.plus.search import climb


@dataclass(frozen=True)
class CoCoPlus:
    alpha: float = 0.05  # bounds the chance of any false alarm in the data set

    name: ClassVar[str] = "coco_plus"
    needs: ClassVar[frozenset[Need]] = frozenset()

    def __post_init__(self) -> None:
        require_level("alpha", self.alpha)

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        names, panel = data.variables, Panel(data, 100_000)
        if knowledge.graph is None:
            moments = Moments(panel)
            parents = climb([()] * len(names), lambda v, p: moments.mechanism(v, tuple(p)).score)
        else:
            dag = some_member(knowledge.graph)
            parents = [tuple(map(names.index, dag.parents(name))) for name in names]
        graph = Graph(
            names, ((names[p], name) for name, each in zip(names, parents, strict=True) for p in each)
        )
        tested = np.array([[a != b and not graph.adjacent(a, b) for b in names] for a in names])
        found = dependence(panel, parents)
        pvalues = np.minimum(found.pvalues * max(tested.sum() / 2, 1), 1)
        _, label = connected_components(tested & (pvalues < self.alpha))
        findings = []
        for a, b in combinations(range(len(names)), 2):
            shared = label[a] == label[b]
            findings.append(
                Finding(
                    names[a],
                    names[b],
                    float(np.arcsinh(found.strength[a, b])) * tested[a, b] + 5 * shared,
                    pvalues[a, b] if tested[a, b] else None,
                    shared,
                    None if shared or tested[a, b] else "An edge joins the two and may hide a common cause.",
                    "Both belong to a set whose residuals are dependent." if shared else None,
                )
            )
        groups = [tuple(names[v] for v in np.flatnonzero(label == k)) for k in np.unique(label)]
        return Detection(tuple(findings), tuple(g for g in groups if len(g) > 1), graph=graph)

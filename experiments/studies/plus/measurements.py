"""Measurements of CoCo+ that are no single run: each returns yes-or-no outcomes, a row for each data set."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator

from coco.data import MultiContextData
from coco.detection import Detection
from coco.detector import run_detector
from coco.graph import Graph
from coco.knowledge import Knowledge
from coco.plus import CoCoPlus
from synth.linear import BatchEffect, Linear, RepeatedMeasures, Serial, SharedChild

COLUMNS = ["case", "outcome"]


def _detect(data: MultiContextData, knowledge: Knowledge) -> Detection:
    return run_detector(CoCoPlus(), data, knowledge, rng=np.random.default_rng(0))


def partial_knowledge(count: int, rng: Generator) -> pd.DataFrame:
    """Tell CoCo+ half of the true edges, or three true tiers, with and without a batch effect."""
    rows = []
    for index in range(count):
        for confounded in (False, True) if index % 4 == 0 else (False,):
            dataset = BatchEffect(confounded=confounded).sample(rng)
            graph, order = dataset.truth.graph, dataset.truth.graph.causal_order()
            given = {
                "three tiers": Knowledge(tiers=(order[:2], order[2:4], order[4:])),
                "half of the edges": Knowledge(Graph(graph.nodes, graph.directed[::2]), partial=True),
            }
            for name, knowledge in given.items():
                flagged = _detect(dataset.data, knowledge).flagged
                if confounded:
                    rows.append(
                        (f"A batch effect is found, given {name}", bool(flagged & dataset.truth.confounded))
                    )
                else:
                    rows.append((f"A false alarm, given {name}", bool(flagged)))
    return pd.DataFrame(rows, columns=COLUMNS)


def row_orders(count: int, rng: Generator) -> pd.DataFrame:
    """Reorder independent rows, and look for a hidden cause among dependent ones."""
    rows = []
    for _ in range(count):
        dataset = Linear().sample(rng)
        data, knowledge = dataset.data, Knowledge(dataset.truth.graph)
        keys = {"shuffled": rng.random(len(data.values)), "sorted by a column": rng.choice(data.values.T)}
        verdicts = [(each.confounded, each.note) for each in _detect(data, knowledge).findings]
        for name, key in keys.items():
            again = _detect(data.take(np.lexsort((key, data.context_index))), knowledge).findings
            same = verdicts == [(each.confounded, each.note) for each in again]
            rows.append((f"The same verdicts on independent rows, {name}", same))
        for name, generator in (
            ("AR(1) at 0.9", Serial(autocorrelation=0.9)),
            ("visits", RepeatedMeasures()),
        ):
            dependent = replace(generator, confounded=True).sample(rng)
            flagged = _detect(dependent.data, Knowledge(dependent.truth.graph)).flagged
            rows.append(
                (
                    f"A hidden cause is found among dependent rows, {name}",
                    bool(flagged & dependent.truth.confounded),
                )
            )
    return pd.DataFrame(rows, columns=COLUMNS)


class _WithoutEdges(SharedChild):
    def draw_graph(self, rng: Generator) -> Graph:
        return Graph(super().draw_graph(rng).nodes)


def shared_child(count: int, rng: Generator) -> pd.DataFrame:
    """Look for two causes with a common child, where the variables have no edges and where they have some."""
    rows = []
    for name, generator in (("no edges", _WithoutEdges()), ("random edges", SharedChild())):
        for _ in range(count):
            dataset = generator.sample(rng)
            groups = _detect(dataset.data, Knowledge(dataset.truth.graph)).groups or ()
            exact = set(map(frozenset, groups)) == set(map(frozenset, dataset.truth.latents.values()))
            rows.append((f"Two causes that share a child are both exact, with {name}", exact))
    return pd.DataFrame(rows, columns=COLUMNS)

"""Small tables, and ways to run CoCo+ on them."""

from pathlib import Path

import numpy as np
from scipy.stats import binom

from coco.data import MultiContextData
from coco.detector import run_detector
from coco.graph import Graph
from coco.knowledge import Knowledge
from coco.plus import CoCoPlus

SHARED = Path(__file__).parents[3] / "shared" / "data"


def rng(seed=0):
    return np.random.default_rng(seed)


def table(make, sizes=(600, 600, 600), seed=0):
    """`make(noise, context)` gives a context's columns by name. `noise()` is a fresh normal column."""
    draw = rng(seed)
    parts = [make(lambda size=size: draw.normal(size=size), index) for index, size in enumerate(sizes)]
    blocks = {f"c{index}": np.column_stack(list(part.values())) for index, part in enumerate(parts)}
    return MultiContextData.from_arrays(blocks, list(parts[0]))


def detect(data, edges, alpha=0.05, seed=0, **knowledge):
    graph = edges if edges is None or isinstance(edges, Graph) else Graph(data.variables, map(tuple, edges))
    return run_detector(CoCoPlus(alpha), data, Knowledge(graph, **knowledge), rng=rng(seed))


def finding(detection, pair):
    return next(each for each in detection.findings if each.pair == set(pair))


def is_rare(events, rate=0.05):
    """Whether the events could be as rare as `rate`. If so, it fails for one block of seeds in 1,000."""
    events = [bool(event) for event in events]
    return sum(events) <= binom.isf(0.001, len(events), rate)

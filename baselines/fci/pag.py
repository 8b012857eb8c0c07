"""causal-learn's FCI, run with a test of ours, silently, reproducibly and to a bounded depth."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, combinations, product
from threading import Lock
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np
from causallearn.graph.GeneralGraph import GeneralGraph
from causallearn.graph.GraphNode import GraphNode
from causallearn.search.ConstraintBased import FCI
from causallearn.utils.cit import CIT_Base, register_ci_test
from causallearn.utils.PCUtils.BackgroundKnowledge import BackgroundKnowledge

from coco.arrays import Ints

Test = Callable[[int, int, Sequence[int]], float]  # x, y, conditioning set → p-value
Edges = Collection[tuple[int, int]]

_patching = Lock()
_search_path, _possible_dsep = FCI.existsSemiDirectedPath, FCI.getPossibleDsep


class _Name(str):
    """FCI iterates over sets of nodes, which hash by name. PYTHONHASHSEED must not decide their order."""

    def __hash__(self) -> int:
        return int(self)


class _CachedTest(CIT_Base):
    """Our test in the form that causal-learn calls. It never separates the ends of a `kept` edge."""

    def __init__(self, data: np.ndarray, test: Test, kept: Edges) -> None:
        self.method, self.test, self.kept = "cached", test, kept
        self.pvalues: dict[tuple[int, ...], float] = {}

    def __call__(self, x: int, y: int, given: Sequence[int] = ()) -> float:
        if (x, y) in self.kept:
            return 0.0
        key = (x, y, *sorted(given)) if x < y else (y, x, *sorted(given))
        if key not in self.pvalues:
            self.pvalues[key] = self.test(key[0], key[1], key[2:])
        return self.pvalues[key]


register_ci_test("coco.cached", _CachedTest)


def find_pag(
    test: Test,
    n_system: int,
    n_context: int = 0,
    *,
    alpha: float,
    depth: int | None,
    known_edges: Edges = (),
) -> Ints:
    """Return the PAG as a matrix of edge marks.

    marks[i, j] is the mark at i on the edge between i and j: 0 none, -1 tail, 1 arrowhead, 2 circle.
    The context nodes follow the system nodes. They get the JCI assumptions (Mooij et al., 2020): no system
    variable causes one or shares a hidden cause with one, and they are never separated from each other.
    A known edge is never removed, and is oriented unless it is listed both ways.
    """
    names = [_Name(node) for node in range(n_system + n_context)]
    nodes, knowledge = [GraphNode(name) for name in names], BackgroundKnowledge()
    for position, node in enumerate(nodes):
        knowledge.add_node_to_tier(node, int(position < n_system))
    for source, target in known_edges:
        if (target, source) not in known_edges:
            knowledge.add_required_by_node(nodes[source], nodes[target])
    contexts = range(n_system, len(names))
    kept = {*known_edges, *((b, a) for a, b in known_edges), *product(contexts, contexts)}

    with _adjusted_library(depth, kept):
        graph, _ = FCI.fci(
            np.empty((len(names), len(names))),  # only its shape is read
            "coco.cached",
            float(alpha),
            depth=-1 if depth is None else int(depth),
            background_knowledge=knowledge,
            show_progress=False,
            node_names=names,
            test=test,
            kept=kept,
        )
    return graph.graph


@contextmanager
def _adjusted_library(depth: int | None, kept: Edges) -> Iterator[None]:
    """Replace five internals of causal-learn, for which `fci` has no argument. Its version is pinned."""
    paths: dict[bytes, dict[tuple[str, str], bool]] = {}

    def subsets(size: int, _: int) -> SimpleNamespace:
        lengths = range(size + 1 if depth is None else depth + 1)
        choices = chain.from_iterable(combinations(range(size), length) for length in lengths)
        return SimpleNamespace(next=lambda: next(choices, None))

    def remembered_path(node_from: GraphNode, node_to: GraphNode, G: GeneralGraph) -> bool:
        marks, ends = G.graph.tobytes(), (node_from.name, node_to.name)
        if marks not in paths:
            paths.clear()
        known = paths.setdefault(marks, {})
        if ends not in known:
            known[ends] = _search_path(node_from, node_to, G)
        return known[ends]

    def separators(x: GraphNode, y: GraphNode, graph: GeneralGraph, length: int) -> list[GraphNode]:
        return [] if (int(x.name), int(y.name)) in kept else _possible_dsep(x, y, graph, length)

    changes: dict[str, Any] = {
        "print": lambda *_: None,  # it prints even when it is not verbose
        # Its Possible-D-Sep stage ignores `depth`, and loses subsets because they all share one list.
        "DepthChoiceGenerator": subsets,
        "existsSemiDirectedPath": remembered_path,  # it repeats the same searches for every edge
        "getPossibleDsep": separators,  # it would try to separate the ends of edges that must stay
        "get_color_edges": lambda _: [],  # annotations that we do not read
    }
    with _patching, patch.multiple(FCI, **changes):
        yield

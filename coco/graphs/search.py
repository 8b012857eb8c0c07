"""Choosing directions within an equivalence class: by a sum of local scores, or by any cost of a DAG."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import islice

import networkx as nx

from coco.graph import Edge, Graph
from coco.graphs.equivalence import Orientation, close, members, some_member

MAX_PARENT_SETS = 12_000  # to score in one undirected component; a clique of 11 has 11,264
MAX_MEMBERS = 2_000  # to list, where the cost is no sum of local scores
TIE = 1e-9

Cost = tuple[float, ...]  # the first entry decides, and later ones only pick among the best
Family = tuple[str, tuple[str, ...]]  # a variable and its parents
Score = Callable[[str, tuple[str, ...]], Cost]  # of a family
Parents = Mapping[str, frozenset[str]]
Component = tuple[tuple[str, frozenset[str]], ...]  # variables joined by undirected edges, with known parents
Sources = dict[Family, list[Component]]  # each possible source of a component, and the components it leaves


@dataclass(frozen=True)
class Search:
    """The outcome of a search over an equivalence class."""

    graph: Graph  # an edge on which the best DAGs disagree stays undirected
    member: Graph  # one of the best DAGs
    exact: bool  # otherwise a local search ran


@dataclass(frozen=True)
class _Best:
    """The best ways to direct a part of the graph."""

    cost: Cost
    chosen: frozenset[Edge]  # the edges of one best DAG
    possible: frozenset[Edge]  # those of any best DAG

    def joined(self, other: "_Best") -> "_Best":
        """Return the union of two parts of one DAG."""
        return _Best(
            _sum([self.cost, other.cost]), self.chosen | other.chosen, self.possible | other.possible
        )

    def or_better(self, other: "_Best") -> "_Best":
        """Return the better of two candidates for the same part. A tie keeps the possible edges of both."""
        if abs(self.cost[0] - other.cost[0]) > TIE:
            return min(self, other, key=lambda best: best.cost)
        winner = min(self, other, key=lambda best: best.cost[1:])
        return _Best(winner.cost, winner.chosen, self.possible | other.possible)


def best_members(
    graph: Graph, score: Score, prepare: Callable[[Sequence[Family]], None] | None = None
) -> Search:
    """Return the DAGs of the class with the least total score, as in MSS (Perry et al., NeurIPS 2022).

    The search is dynamic programming: each DAG of an undirected component has a source, and choosing it
    leaves smaller components. `prepare` is first given all families that this will score.
    """
    state, score = Orientation(close(graph)), cache(score)
    sources: dict[Component, Sources] = {}
    small, large = [], []
    for nodes in state.components(graph.nodes):
        if _parent_sets(state, nodes) <= MAX_PARENT_SETS:
            small.append(_list_sources(state, nodes, sources))
        else:
            large.append(nodes)
    if prepare:
        prepare([family for choices in sources.values() for family in choices])
    best: dict[Component, _Best] = {}
    for component, choices in sources.items():
        candidates = []
        for source, parents in sorted(choices, key=lambda family: score(*family)):
            edges = frozenset((parent, source) for parent in parents)
            rest = (best[smaller] for smaller in choices[source, parents])
            candidates.append(reduce(_Best.joined, rest, _Best(score(source, parents), edges, edges)))
        best[component] = reduce(_Best.or_better, candidates)

    def total(parents: Parents) -> Cost:
        return _sum(score(node, _in_order(parents[node], graph.nodes)) for node in parents)

    parts = [best[component] for component in small] + [_descend(state, nodes, total) for nodes in large]
    return _outcome(graph, parts, exact=not large)


def best_listed_members(graph: Graph, total: Callable[[dict[str, tuple[str, ...]]], float]) -> Search:
    """Return the DAGs of the class with the least `total`, a function of all variables' parents."""

    def cost(parents: Parents) -> Cost:
        return (total({node: _in_order(parents[node], graph.nodes) for node in graph.nodes}),)

    dags = list(islice(members(graph), MAX_MEMBERS + 1))
    if len(dags) > MAX_MEMBERS:
        return _outcome(graph, [_descend(Orientation(close(graph)), graph.nodes, cost)], exact=False)
    candidates = (_Best(cost(Orientation(dag).parents), dag.edges, dag.edges) for dag in dags)
    return _outcome(graph, [reduce(_Best.or_better, candidates)], exact=True)


def _list_sources(state: Orientation, nodes: tuple[str, ...], found: dict[Component, Sources]) -> Component:
    """Return the component of these nodes. Enter its sources in `found`, after those of its parts."""
    component = tuple((node, state.parents[node]) for node in nodes)
    if component not in found:
        sources: Sources = {}
        for source, parents in component:
            if parents.isdisjoint(nodes):
                directed = state.direct((source, other) for other in state.undirected[source])
                parts = sorted(directed.components(node for node in nodes if node != source), key=len)
                family = source, _in_order(parents, state.nodes)
                sources[family] = [_list_sources(directed, part, found) for part in parts]
        found[component] = sources
    return component


def _descend(state: Orientation, nodes: tuple[str, ...], cost: Callable[[Parents], Cost]) -> _Best:
    """Return a local optimum, by reversing covered edges, which keeps the class (Chickering, 1995)."""
    start = some_member(state.graph())
    parents = {node: frozenset(start.parents(node)) for node in nodes}
    while True:
        neighbours = [
            parents | {a: parents[a] | {b}, b: parents[b] - {a}}
            for b in nodes
            for a in _in_order(parents[b] & state.undirected[b], nodes)
            if parents[b] == parents[a] | {a}
        ]
        lowest = min([parents, *neighbours], key=cost)
        if lowest is parents:
            edges = frozenset((parent, node) for node in nodes for parent in parents[node])
            return _Best(cost(parents), edges, edges)
        parents = lowest


def _parent_sets(state: Orientation, component: tuple[str, ...]) -> int:
    """Return a bound on the parent sets to score. A variable forms a clique with those it can gain."""
    cliques = nx.find_cliques(nx.Graph({node: state.adjacent[node] & {*component} for node in component}))
    return sum(len(clique) * 2 ** (len(clique) - 1) for clique in cliques)


def _outcome(graph: Graph, parts: list[_Best], exact: bool) -> Search:
    possible = Graph(graph.nodes, (edge for part in parts for edge in part.possible))
    return Search(possible, Graph(graph.nodes, (edge for part in parts for edge in part.chosen)), exact)


def _in_order(chosen: frozenset[str], nodes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(chosen, key=nodes.index))


def _sum(costs: Iterable[Cost]) -> Cost:
    return tuple(map(sum, zip(*costs, strict=True)))

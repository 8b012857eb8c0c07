"""Choosing directions within an equivalence class: by a sum of local scores, or by any cost of a DAG."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice
from math import inf

import networkx as nx

from coco.graph import Edge, Graph
from coco.graphs.equivalence import Orientation, close, members, some_member

MAX_PARENT_SETS = 12_000  # to score in one undirected component; a clique of 11 has 11,264
MAX_MEMBERS = 2_000  # to list, where the cost is no sum of local scores
TIE = 1e-9

Cost = tuple[float, ...]  # never negative; the first entry decides, and later ones only pick among the best
Score = Callable[[str, tuple[str, ...]], Cost]  # of a variable and its parents
Parents = Mapping[str, frozenset[str]]


@dataclass(frozen=True)
class Search:
    """The outcome of a search over an equivalence class."""

    graph: Graph  # an edge on which the best DAGs disagree stays undirected
    member: Graph  # one of the best DAGs
    exact: bool  # otherwise a local search ran


@dataclass(frozen=True)
class _Best:
    cost: Cost
    chosen: frozenset[Edge]  # the edges of one best DAG
    possible: frozenset[Edge]  # those of any best DAG

    def joined(self, other: "_Best") -> "_Best":
        """Return the union of two parts of one DAG."""
        return _Best(
            _sum([self.cost, other.cost]), self.chosen | other.chosen, self.possible | other.possible
        )

    def or_better(self, other: "_Best | None") -> "_Best":
        """Return the better of two candidates for the same part. A tie keeps the possible edges of both."""
        if other is None:
            return self
        if abs(self.cost[0] - other.cost[0]) > TIE:
            return min(other, self, key=lambda best: best.cost)
        winner = min(other, self, key=lambda best: best.cost[1:])
        return _Best(winner.cost, winner.chosen, self.possible | other.possible)


def best_members(graph: Graph, score: Score) -> Search:
    """Return the DAGs of the class with the least total score, as in MSS (Perry et al., NeurIPS 2022)."""
    state, search = Orientation(close(graph)), _BranchAndBound(graph.nodes, score)
    parts, exact = [], True
    for component in state.components(graph.nodes):
        if _parent_sets(state, component) <= MAX_PARENT_SETS:
            parts.append(search.best(state, component, inf))
        else:
            parts.append(_descend(state, component, search.total))
            exact = False
    return _outcome(graph, [part for part in parts if part], exact)


def best_listed_members(graph: Graph, total: Callable[[dict[str, tuple[str, ...]]], float]) -> Search:
    """Return the DAGs of the class with the least `total`, a function of all variables' parents."""

    def cost(parents: Parents) -> Cost:
        return (total({node: _in_order(parents[node], graph.nodes) for node in graph.nodes}),)

    dags = list(islice(members(graph), MAX_MEMBERS + 1))
    if len(dags) > MAX_MEMBERS:
        return _outcome(graph, [_descend(Orientation(close(graph)), graph.nodes, cost)], exact=False)
    best = None
    for dag in dags:
        best = _Best(cost(Orientation(dag).parents), dag.edges, dag.edges).or_better(best)
    return _outcome(graph, [best] if best else [], exact=True)


class _BranchAndBound:
    """An exact search. Each DAG of a component has a source, and choosing it leaves smaller components."""

    def __init__(self, nodes: tuple[str, ...], score: Score) -> None:
        self.score = cache(lambda node, parents: score(node, _in_order(parents, nodes)))
        self.solved: dict[object, _Best] = {}
        self.exceeds: dict[object, float] = {}  # budgets that proved too small

    def total(self, parents: Parents) -> Cost:
        return _sum(self.score(*family) for family in parents.items())

    def best(self, state: Orientation, component: tuple[str, ...], budget: float) -> _Best | None:
        """Return the best ways to direct the component, or None if all cost more than the budget."""
        key = tuple((node, state.parents[node]) for node in component)
        if key not in self.solved and budget > self.exceeds.get(key, -2 * TIE):
            found = None
            sources = [node for node in component if state.parents[node].isdisjoint(component)]
            for source in sorted(sources, key=lambda node: self.score(node, state.parents[node])):
                candidate = self._with_source(source, state, component, found.cost[0] if found else budget)
                if candidate:
                    found = candidate.or_better(found)
            if found:
                self.solved[key] = found
            else:
                self.exceeds[key] = budget
        best = self.solved.get(key)
        return best if best and best.cost[0] <= budget + TIE else None

    def _with_source(
        self, source: str, state: Orientation, component: tuple[str, ...], budget: float
    ) -> _Best | None:
        edges = frozenset((parent, source) for parent in state.parents[source])
        best = _Best(self.score(source, state.parents[source]), edges, edges)
        if best.cost[0] > budget + TIE:
            return None
        state = state.direct((source, other) for other in state.open[source])
        for piece in sorted(state.components(node for node in component if node != source), key=len):
            part = self.best(state, piece, budget - best.cost[0])
            if part is None:
                return None
            best = best.joined(part)
        return best


def _descend(state: Orientation, nodes: tuple[str, ...], cost: Callable[[Parents], Cost]) -> _Best:
    """Return a local optimum, by reversing covered edges, which keeps the class (Chickering, 1995)."""
    start = some_member(state.graph())
    parents = {node: frozenset(start.parents(node)) for node in nodes}
    while True:
        neighbours = [
            parents | {a: parents[a] | {b}, b: parents[b] - {a}}
            for b in nodes
            for a in _in_order(parents[b] & state.open[b], nodes)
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

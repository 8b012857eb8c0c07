"""Markov equivalence classes: from a DAG to its class, and from a class to its DAGs."""

from collections.abc import Iterable, Iterator, Set
from copy import copy
from itertools import combinations

from coco.errors import InputError
from coco.graph import Edge, Graph


class Orientation:
    """A graph whose undirected edges are being directed, in a form that searches can copy quickly."""

    def __init__(self, graph: Graph) -> None:
        self.nodes = graph.nodes
        self.parents = {node: frozenset(graph.parents(node)) for node in graph.nodes}
        self.adjacent = _neighbours(graph.nodes, graph.edges)
        self.undirected = _neighbours(graph.nodes, graph.undirected)

    def direct(self, edges: Iterable[Edge]) -> "Orientation":
        """Return a copy with these undirected edges directed, and all that follows by Meek's rules."""
        result, pending = copy(self), list(edges)
        result.parents, result.undirected = dict(self.parents), dict(self.undirected)
        for edge in pending:
            result._set(*edge)
        return result._apply_meek_rules(
            {node for _, target in pending for node in (target, *self.adjacent[target])}
        )

    def _apply_meek_rules(self, waiting: Set[str]) -> "Orientation":
        """Apply Meek's rules to the edges at the waiting nodes, and near each new arrow, in any order."""
        waiting = {*waiting}
        while waiting:
            b = waiting.pop()
            for a in self.undirected[b]:
                if self._forced(a, b):
                    self._set(a, b)
                    waiting |= {b, *self.adjacent[b]}
        return self

    def _set(self, source: str, target: str) -> None:
        self.parents[target] |= {source}
        self.undirected[source] -= {target}
        self.undirected[target] -= {source}

    def _forced(self, a: str, b: str) -> bool:
        """Return whether a — b must be a → b, by rules 1 to 4 of Meek (1995)."""
        into_b, adjacent = self.parents[b], self.adjacent
        if not self.parents[a] <= adjacent[b] or any(a in self.parents[c] for c in into_b):
            return True
        if any(d not in adjacent[c] for c, d in combinations(into_b & self.undirected[a], 2)):
            return True
        return any(self.parents[c] & self.undirected[a] - adjacent[b] for c in into_b & adjacent[a])

    def components(self, among: Iterable[str]) -> list[tuple[str, ...]]:
        """Return the sets joined by undirected edges, single nodes too. Each can be directed on its own."""
        nodes, found = list(among), []
        while nodes:
            reached, frontier = set(), {nodes[0]}
            while frontier:
                reached |= frontier
                frontier = {other for node in frontier for other in self.undirected[node]} - reached
            found.append(tuple(node for node in nodes if node in reached))
            nodes = [node for node in nodes if node not in reached]
        return found

    def graph(self) -> Graph:
        """Return the graph with the directions that are chosen so far."""
        return Graph(self.nodes, ((a, b) for b in self.nodes for a in self.parents[b] | self.undirected[b]))


def _neighbours(nodes: Iterable[str], edges: Iterable[Edge]) -> dict[str, frozenset[str]]:
    """Return the nodes that these edges join to each node, in either direction."""
    neighbours = dict.fromkeys(nodes, frozenset[str]())
    for a, b in edges:
        neighbours[a] |= {b}
        neighbours[b] |= {a}
    return neighbours


def equivalence_class(dag: Graph) -> Graph:
    """Return the CPDAG, whose edges stay directed where all DAGs with the same independences agree."""
    colliding = {
        (parent, node)
        for node in dag.nodes
        for a, b in combinations(dag.parents(node), 2)
        if not dag.adjacent(a, b)
        for parent in (a, b)
    }
    return close(Graph(dag.nodes, dag.edges | {(b, a) for a, b in dag.edges - colliding}))


def close(graph: Graph) -> Graph:
    """Return the graph with every edge directed that all its members direct alike."""
    some_member(graph)  # raises an InputError if there is none
    return Orientation(graph)._apply_meek_rules({*graph.nodes}).graph()


def some_member(graph: Graph) -> Graph:
    """Return a DAG that directs the edges with no cycle and no new collider (Dor and Tarsi, 1992)."""
    state, left = Orientation(graph), dict.fromkeys(graph.nodes)

    def can_be_last(node: str) -> bool:
        near = state.adjacent[node] & left.keys()
        return all(
            other in state.parents[node]
            or (other in state.undirected[node] and near - {other} <= state.adjacent[other])
            for other in near
        )

    edges = []
    while left:
        last = next(filter(can_be_last, reversed(left)), None)
        if last is None:
            stuck = ", ".join(f"{a} — {b}" for a, b in graph.over(left).undirected[:8])
            raise InputError(
                f"The graph is no equivalence class: its undirected edges ({stuck}) cannot be directed "
                "without a cycle or a new collider. Give one of them a direction."
            )
        del left[last]
        edges += [(other, last) for other in state.adjacent[last] if other in left]
    return Graph(graph.nodes, edges)


def members(graph: Graph) -> Iterator[Graph]:
    """Yield every DAG of the class once."""
    pending = [Orientation(close(graph))]
    while pending:
        state = pending.pop()
        a = next((node for node in state.nodes if state.undirected[node]), None)
        if a is None:
            yield state.graph()
        else:
            b = min(state.undirected[a], key=state.nodes.index)
            pending += [state.direct([(b, a)]), state.direct([(a, b)])]

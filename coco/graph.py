"""Causal graphs over named variables: a DAG, or an equivalence class with undirected edges."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING

from coco.errors import InputError, unknown_name

if TYPE_CHECKING:
    import networkx as nx

Edge = tuple[str, str]


@dataclass(frozen=True, init=False)
class Graph:
    """A DAG over named variables, or an equivalence class (CPDAG) with undirected edges.

    Parameters
    ----------
    nodes : iterable of str
        The variables. Every listing of nodes or edges follows their order.
    edges : iterable of (str, str)
        Each edge as its source and its target. An edge that is listed both ways is undirected.

    Examples
    --------
    >>> graph = Graph(["a", "b", "c"], [("a", "b"), ("b", "a"), ("b", "c")])
    >>> graph.directed, graph.undirected
    ((('b', 'c'),), (('a', 'b'),))
    """

    nodes: tuple[str, ...]
    edges: frozenset[Edge]

    def __init__(self, nodes: Iterable[str], edges: Iterable[Edge] = ()) -> None:
        object.__setattr__(self, "nodes", tuple(nodes))
        object.__setattr__(self, "edges", frozenset((source, target) for source, target in edges))
        unknown = {end for edge in self.edges for end in edge}.difference(self.nodes)
        if unknown:
            raise unknown_name("variable in the graph:", min(unknown), self.nodes)
        loops = [source for source, target in self.edges if source == target]
        if loops:
            raise InputError(f"The graph has a cycle: {min(loops)} → {min(loops)}.")
        self.causal_order()  # raises an InputError for a longer cycle

    @cached_property
    def _listed(self) -> list[Edge]:
        position = {node: index for index, node in enumerate(self.nodes)}
        return sorted(self.edges, key=lambda edge: (position[edge[0]], position[edge[1]]))

    @cached_property
    def directed(self) -> tuple[Edge, ...]:
        """The directed edges."""
        return tuple((a, b) for a, b in self._listed if (b, a) not in self.edges)

    @cached_property
    def undirected(self) -> tuple[Edge, ...]:
        """The undirected edges, each listed once."""
        both_ways = ((a, b) for a, b in self._listed if (b, a) in self.edges)
        return tuple((a, b) for a, b in both_ways if self.nodes.index(a) < self.nodes.index(b))

    @property
    def is_dag(self) -> bool:
        """Whether every edge is directed."""
        return not self.undirected

    @cached_property
    def _parents(self) -> dict[str, tuple[str, ...]]:
        parents: dict[str, tuple[str, ...]] = dict.fromkeys(self.nodes, ())
        for source, target in self.directed:
            parents[target] += (source,)
        return parents

    def parents(self, node: str) -> tuple[str, ...]:
        """Return the nodes with a directed edge into this one."""
        return self._parents[node]

    def children(self, node: str) -> tuple[str, ...]:
        """Return the nodes with a directed edge from this one."""
        return tuple(target for source, target in self.directed if source == node)

    @cached_property
    def _ancestors(self) -> dict[str, frozenset[str]]:
        found: dict[str, frozenset[str]] = {}
        for node in self.causal_order():
            found[node] = frozenset(self.parents(node)).union(
                *(found[parent] for parent in self.parents(node))
            )
        return found

    def ancestors(self, node: str) -> frozenset[str]:
        """Return the nodes from which a directed path leads to this one."""
        return self._ancestors[node]

    def adjacent(self, a: str, b: str) -> bool:
        """Return whether any edge joins the two nodes."""
        return (a, b) in self.edges or (b, a) in self.edges

    def causal_order(self) -> tuple[str, ...]:
        """Return the nodes, each after its parents."""
        try:
            return tuple(TopologicalSorter(self._parents).static_order())
        except CycleError as error:
            raise InputError(f"The graph has a cycle: {' → '.join(error.args[1])}.") from None

    def over(self, nodes: Iterable[str]) -> "Graph":
        """Return the graph on these nodes, in this order. Edges of other nodes are dropped."""
        kept = dict.fromkeys(nodes)
        return Graph(kept, ((a, b) for a, b in self.edges if a in kept and b in kept))

    def to_networkx(self) -> "nx.DiGraph":
        """Return a networkx graph, in which an undirected edge becomes two opposite ones."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from(self.nodes)
        graph.add_edges_from(self._listed)
        return graph

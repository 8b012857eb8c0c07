"""Fitting a graph to the columns that are left after cleaning."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import product

from coco.errors import InputError
from coco.graph import Graph
from coco.inputs.clean.table import WorkingTable
from coco.wording import listed, quoted


def prune(graph: Graph, table: WorkingTable, hidden: Collection[str], counters: Collection[str]) -> Graph:
    """Return the graph over the columns in use. Only hiding, which is deliberate, cuts paths through a node.

    The `counters` are columns that the graph does not know, and along which variables drift.
    """
    visible = graph.over(name for name in [*graph.nodes, *table.columns] if name not in hidden)
    visible = _with_replacements(visible, table.replacements)
    left_out = [name for name in visible.nodes if name not in table.columns]
    pruned = bridged(visible, left_out).over(table.columns)
    added = [f"{a} → {b}" for a, b in pruned.directed if not visible.adjacent(a, b)]
    if added:
        table.notes.append(
            f"Added {listed(added)} to the graph, for paths through columns that were left out."
        )
    cut = [
        f"{a} → {name} → {b}"
        for name in hidden
        for a, b in product(graph.parents(name), graph.children(name))
        if a in table.columns and b in table.columns and not pruned.adjacent(a, b)
    ]
    if cut:
        table.notes.append(f"Hiding cuts {listed(cut)}, whose ends may now seem to share a hidden cause.")
    causes = [name for name in counters if name in table.columns]
    if causes:
        table.notes.append(f"Added edges from {quoted(causes)} to every other variable.")
    drifts = [(a, b) for place, a in enumerate(causes) for b in pruned.nodes if b not in causes[: place + 1]]
    return Graph(pruned.nodes, [*pruned.edges, *(edge for edge in drifts if not pruned.adjacent(*edge))])


def bridged(graph: Graph, gone: Iterable[str]) -> Graph:
    """Return the graph without the edges of these nodes, but with the causal paths that ran through them."""
    for node in gone:
        paths = product(graph.parents(node), graph.children(node))
        others = [(a, b) for a, b in graph.edges if node not in (a, b)]
        graph = Graph(graph.nodes, [*others, *(path for path in paths if not graph.adjacent(*path))])
    return graph


def _with_replacements(graph: Graph, replacements: Mapping[str, str]) -> Graph:
    """Give the edges of a column that was left out to the column that says the same."""
    for copy, original in replacements.items():
        for a, b in sorted(edge for edge in graph.edges if copy in edge and original not in edge):
            edge = (original, b) if a == copy else (a, original)
            if original in graph.nodes and not graph.adjacent(*edge):
                new = [edge, edge[::-1]] if (b, a) in graph.edges else [edge]
                with suppress(InputError):  # the edge would close a cycle
                    graph = Graph(graph.nodes, [*graph.edges, *new])
    return graph

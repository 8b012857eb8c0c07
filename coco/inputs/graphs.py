"""From the forms in which users hold a graph to a Graph."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from coco.errors import InputError
from coco.graph import Edge, Graph
from coco.inputs.names import Lookup, label
from coco.inputs.read.files import read_small_table
from coco.wording import quoted

EDGE_COLUMNS = (("source", "target"), ("from", "to"), ("cause", "effect"), ("parent", "child"))
TAIL, ARROWHEAD = -1, 1  # causal-learn's marks: entry [i, j] is the mark at i of the edge between i and j


def load_graph(source: Any, variables: Sequence[str], also_known: Iterable[str] = ()) -> Graph:
    """A graph without names follows the order of `variables`. Edges may also touch `also_known`."""
    known = Lookup("variable in the graph:", [*variables, *also_known])
    return Graph(known.known, [(known.find(a), known.find(b)) for a, b in _edges(source, variables)])


def bridged(graph: Graph, gone: Iterable[str], stand_ins: Mapping[str, str]) -> Graph:
    """The graph without these nodes, but with the causal paths that ran through them.

    A node that is a copy of another hands its edges to that one.
    """
    for copy, original in stand_ins.items():
        for a, b in sorted(edge for edge in graph.edges if copy in edge and original not in edge):
            edge = (original, b) if a == copy else (a, original)
            if not graph.adjacent(*edge):
                with suppress(InputError):  # the edge would close a cycle
                    graph = Graph(graph.nodes, [*graph.edges, edge, *[edge[::-1]] * ((b, a) in graph.edges)])
    for node in gone:
        paths = product(graph.parents(node), graph.children(node))
        others = [(a, b) for a, b in graph.edges if node not in (a, b)]
        graph = Graph(graph.nodes, [*others, *(path for path in paths if not graph.adjacent(*path))])
    return graph


def _edges(source: Any, variables: Sequence[str]) -> Collection[Edge]:
    if isinstance(source, pd.DataFrame):
        return _frame_edges(source)
    if isinstance(source, Mapping) and "G" in source and hasattr(source["G"], "get_node_names"):
        source = source["G"]  # what causal-learn's ges returns
    source = getattr(source, "G", source)  # what its pc returns
    if isinstance(source, Graph):
        return sorted(source.edges)
    if hasattr(source, "to_directed"):  # networkx
        return list(source.to_directed().edges())
    if hasattr(source, "get_node_names"):
        return _causal_learn_edges(source, variables)
    if (
        isinstance(source, np.ndarray)
        and source.dtype.kind in "biuf"
        and source.shape == (len(variables),) * 2
    ):
        return _matrix_edges(source, variables, variables)
    if isinstance(source, str | os.PathLike):
        return _table_edges(read_small_table(source, EDGE_COLUMNS[0]))
    pairs = list(source) if isinstance(source, Iterable) and not isinstance(source, Mapping) else [source]
    for pair in pairs:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise InputError(
                f"Cannot read {pair!r:.60} as an edge. Give (source, target) pairs, a file of edges, "
                "a networkx or causal-learn graph, or an adjacency DataFrame."
            )
    return pairs


def _frame_edges(frame: pd.DataFrame) -> list[Edge]:
    if not frame.shape[1]:
        return []
    numbers = all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
    if set(map(label, frame.index)) == set(map(label, frame.columns)):
        frame = frame.reset_index(names="")
    elif numbers and len(frame) == frame.shape[1] > 2 and isinstance(frame.index, pd.RangeIndex):
        frame = frame.set_axis(frame.columns).reset_index(names="")
    return _table_edges(read_small_table(frame, EDGE_COLUMNS[0]))


def _table_edges(table: pd.DataFrame) -> list[Edge]:
    header = Lookup("column", table.columns)
    for names in EDGE_COLUMNS:
        if all(name in header for name in names):
            edges = table[header.find_all(names)]
            if edges.shape[1] != 2:
                raise InputError(f"The graph has several columns named {quoted(names)}.")
            for row, (source, target) in edges.iterrows():
                if bool(source) != bool(target):
                    raise InputError(f"Row {row} of the graph names {source or target!r} but no other end.")
            return [(source, target) for source, target in edges.to_numpy() if source]
    if table.shape[1] > 2 and sorted(table.iloc[:, 0]) == sorted(table.columns[1:]):
        entries = table.iloc[:, 1:].replace({"": "0", "True": "1", "False": "0", "TRUE": "1", "FALSE": "0"})
        matrix = entries.apply(pd.to_numeric, errors="coerce").to_numpy(float)
        return _matrix_edges(matrix, list(table.iloc[:, 0]), list(table.columns[1:]))
    raise InputError(
        "The graph must have the columns 'source' and 'target', or be a matrix with the same names "
        f"on its rows and columns. Its columns are {quoted(table.columns)}."
    )


def _matrix_edges(matrix: np.ndarray, sources: Sequence[str], targets: Sequence[str]) -> list[Edge]:
    """An entry that is not zero is an edge from its row to its column."""
    if np.isnan(matrix).any():
        raise InputError("The graph's adjacency matrix must hold numbers only.")
    weights = {
        (sources[row], targets[column]): matrix[row, column] for row, column in np.argwhere(matrix).tolist()
    }
    if any(weight == TAIL and weights.get((b, a)) == ARROWHEAD for (a, b), weight in weights.items()):
        raise InputError(
            "The graph's matrix holds causal-learn's marks (-1 and 1). Pass the graph object itself."
        )
    return list(weights)


def _causal_learn_edges(source: Any, variables: Sequence[str]) -> list[Edge]:
    names, marks = source.get_node_names(), source.graph
    if names == [f"X{number}" for number in range(1, len(names) + 1)] and not set(names) <= set(variables):
        if len(names) != len(variables):
            raise InputError(
                f"The graph has {len(names)} unnamed nodes (X1, X2, …) and the table {len(variables)} "
                "variables. Give causal-learn the names with node_names=."
            )
        names = variables
    for i, j in np.argwhere(marks):
        if {marks[i, j], marks[j, i]} not in ({TAIL}, {TAIL, ARROWHEAD}):
            raise InputError(
                f"The edge between {names[i]!r} and {names[j]!r} is neither directed nor undirected. "
                "Give a DAG or an equivalence class, such as PC or GES finds, not FCI's graph."
            )
    return [(names[i], names[j]) for i, j in np.argwhere(marks == TAIL)]

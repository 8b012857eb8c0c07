"""Turning the many forms in which users hold a graph into a Graph."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from coco.errors import InputError
from coco.graph import Edge, Graph
from coco.inputs.graphs.formats import MarkedEdge, ParsedGraph, from_networkx, node_label, parse_graph
from coco.inputs.names import Lookup, key, label
from coco.inputs.read.files import PARQUET, WORKBOOKS, is_frame, read_labels, reading
from coco.wording import listed, quoted

EDGE_COLUMNS = (("source", "target"), ("from", "to"), ("cause", "effect"), ("parent", "child"))
TAIL, ARROWHEAD = -1, 1  # causal-learn's marks: entry [i, j] is the mark at i of the edge between i and j
_MARKS = {
    "->": r"-+>|→|directed",
    "<-": r"<-+|←",
    "--": r"--+|—|undirected|mutual",
    "<->": r"<-+>|↔|bidirected",
    "circle": r"[o@]-+[>o@]?|<?-+[o@]",
}
_WEIGHT = re.compile(r"weights?|coef(ficient)?|strength|beta|estimate|value|edge", re.IGNORECASE)


def load_graph(source: Any, variables: Sequence[str], also_known: Iterable[str], notes: list[str]) -> Graph:
    """Return the graph over `variables`, `also_known`, and the nodes that it declares latent.

    A graph without names follows the order of `variables`.
    """
    parsed = _parse(source, variables)
    known = Lookup("variable in the graph:", [*variables, *also_known])
    names, latents = {}, []
    for node, attributes in parsed.nodes.items():  # some tools number their nodes, and name them by a label
        names[node] = label(node if node in known else node_label(node, attributes))
        if names[node] not in known and (attributes.get("latent") or attributes.get("observed") == "no"):
            latents.append(names[node])
    known = Lookup(known.what, [*known.names, *latents])
    edges: list[Edge] = []
    bidirected = []
    for source_node, written, target_node in parsed.edges:
        a, b = (known.find(names.get(node, node)) for node in (source_node, target_node))
        mark = _mark(written)
        if mark == "<->" and parsed.bidirected_is_latent:
            bidirected.append(f"{a} ↔ {b}")
        elif mark in ("->", "<-", "--"):
            edges += {"->": [(a, b)], "<-": [(b, a)], "--": [(a, b), (b, a)]}[mark]
        else:
            raise InputError(
                f"The edge {a} {written} {b} is neither directed nor undirected. "
                "Give a DAG or an equivalence class, not FCI's graph. "
                "Leave out an edge that stands for a hidden cause, to have it tested."
            )
    if latents or bidirected:
        notes.append(
            f"The graph declares hidden causes ({listed([*map(repr, latents), *bidirected])}). "
            "They were left out of it, so the answer says whether the data show them."
        )
    return Graph(known.names, edges)


def _mark(written: str) -> str | None:
    """Return the usual spelling of an edge's mark, or None if the text is no mark."""
    return next((mark for mark, forms in _MARKS.items() if re.fullmatch(forms, key(written))), None)


def _parse(source: Any, variables: Sequence[str]) -> ParsedGraph:
    """Return the nodes and marked edges of a graph in any form."""
    if isinstance(source, str | os.PathLike):
        return _parse_text_or_file(source)
    if is_frame(source):
        return ParsedGraph(_frame_edges(source))
    if isinstance(source, dict) and hasattr(source.get("G"), "get_node_names"):
        source = source["G"]  # what causal-learn's ges returns
    source = getattr(source, "G", source)  # what its pc returns
    if hasattr(source, "get_node_names"):
        return ParsedGraph(_causal_learn_edges(source, variables))
    if hasattr(source, "get_edgelist"):  # igraph
        return from_networkx(source.to_networkx(vertex_attr_hashable="name"))
    source = getattr(source, "_graph", source)  # a view such as G.edges, which may be undirected
    if hasattr(source, "is_multigraph"):
        return from_networkx(source)
    is_matrix = isinstance(source, np.ndarray) and source.shape == (len(variables), len(variables))
    if is_matrix and source.dtype.kind in "biuf":
        return ParsedGraph(_unnamed_matrix_edges(source, variables))
    pairs = sorted(source.edges) if isinstance(source, Graph) else source
    pairs = list(pairs) if isinstance(pairs, Iterable) and not isinstance(pairs, Mapping) else [pairs]
    for pair in pairs:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise InputError(
                f"Cannot read {pair!r:.60} as an edge. Give (source, target) pairs, a file, "
                "a networkx or causal-learn graph, or an adjacency DataFrame."
            )
    return ParsedGraph([(label(a), "->", label(b)) for a, b in pairs])


def _parse_text_or_file(source: str | os.PathLike[str]) -> ParsedGraph:
    """Read a graph's text, or a file that holds such text or a table."""
    parsed = parse_graph(source) if isinstance(source, str) else None
    if parsed is None and isinstance(source, str) and "->" in source and not Path(source).suffix:
        raise InputError(f"Write a graph as dagitty text, such as 'dag {{ a -> b }}', not {source!r:.60}.")
    if parsed is None and Path(source).suffix.lower() not in (*WORKBOOKS, *PARQUET):
        from coco.inputs.read.delimited import read_text

        with reading(source) as path:
            parsed = parse_graph(read_text(path)[0])
    return parsed or ParsedGraph(_table_edges(read_labels(source, EDGE_COLUMNS[0])))


def _frame_edges(frame: Any) -> list[MarkedEdge]:
    """Return the edges of a table in memory, which may be a matrix with its row names in the index."""
    if not frame.shape[1]:
        return []
    if isinstance(frame, pd.DataFrame):
        numbers = all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
        if numbers and len(frame) == frame.shape[1] > 2 and isinstance(frame.index, pd.RangeIndex):
            return _unnamed_matrix_edges(frame.to_numpy(float), list(map(label, frame.columns)))
        if set(map(label, frame.index)) == set(map(label, frame.columns)):
            frame = frame.reset_index(names="")
    return _table_edges(read_labels(frame, EDGE_COLUMNS[0]))


def _table_edges(table: pd.DataFrame) -> list[MarkedEdge]:
    """Return the edges of a list of edges, or of a matrix with its row names in the first column."""
    header = Lookup("column", table.columns)
    for names in EDGE_COLUMNS:
        if all(name in header for name in names):
            return _listed_edges(table, header.find_all(names))
    if table.shape[1] > 2 and sorted(table.iloc[:, 0]) == sorted(table.columns[1:]):
        matrix = table.iloc[:, 1:].replace("", "0").apply(_weights).to_numpy(float)
        return _matrix_edges(matrix, list(table.iloc[:, 0]), list(table.columns[1:]))
    raise InputError(
        "The graph must have the columns 'source' and 'target', be a matrix with the same names on its rows "
        "and columns, or be dagitty, DOT, GML, GraphML or Tetrad text. "
        f"Its columns are {quoted(table.columns)}."
    )


def _listed_edges(table: pd.DataFrame, ends: list[str]) -> list[MarkedEdge]:
    """Read one edge a row. Further columns may hold marks, say whether it is directed, or give weights."""
    marks = pd.Series("->", index=table.index, dtype=object)
    present = np.ones(len(table), dtype=bool)
    for name, cells in table.drop(columns=ends).items():
        if cells.map(_mark).notna().any():
            marks = cells.where(cells != "", marks)
        elif key(name) == "directed":
            marks = marks.mask(_weights(cells) == 0, "--")
        elif _WEIGHT.fullmatch(name):
            present &= _weights(cells).to_numpy() != 0
    edges = []
    for (row, (source, target)), mark in zip(table[ends][present].iterrows(), marks[present], strict=True):
        if bool(source) != bool(target):
            raise InputError(f"Row {row} of the graph names {source or target!r} but no other end.")
        if source:
            edges.append((source, mark, target))
    return edges


def _weights(cells: pd.Series) -> pd.Series:
    """Return the cells as numbers, with 1 for "yes" and 0 for "no"."""
    numbers = cells.map(key).replace({"true": "1", "yes": "1", "false": "0", "no": "0"})
    return pd.to_numeric(numbers.astype("str").str.replace(",", "."), errors="coerce")


def _unnamed_matrix_edges(matrix: np.ndarray, names: Sequence[str]) -> list[MarkedEdge]:
    """Return the edges of a matrix without row names, which must hold only 0 and 1."""
    edges = _matrix_edges(matrix, names, names)
    if not np.isin(matrix, (0, 1)).all():
        raise InputError(
            "A matrix of weights without row names is ambiguous: its rows may be causes, or effects as in "
            "LiNGAM's adjacency_matrix_. "
            "Pass `matrix != 0` if they are causes, and `matrix.T != 0` if effects."
        )
    return edges


def _matrix_edges(matrix: np.ndarray, sources: Sequence[str], targets: Sequence[str]) -> list[MarkedEdge]:
    """Read an entry that is not zero as an edge from its row to its column."""
    if np.isnan(matrix).any():
        raise InputError("The graph's adjacency matrix must hold numbers only.")
    weights = {(sources[row], targets[column]): matrix[row, column] for row, column in np.argwhere(matrix)}
    if any(weight == TAIL and weights.get((b, a)) == ARROWHEAD for (a, b), weight in weights.items()):
        raise InputError(
            "The graph's matrix holds causal-learn's marks (-1 and 1). Pass the graph object itself."
        )
    return [(a, "->", b) for a, b in weights]


def _causal_learn_edges(source: Any, variables: Sequence[str]) -> list[MarkedEdge]:
    """Return the edges of a causal-learn graph. Its default names stand for the columns in order."""
    names, marks = source.get_node_names(), source.graph
    if names == [f"X{number}" for number in range(1, len(names) + 1)]:
        in_table = [name for name in variables if name in names]
        if len(in_table) == len(names) and in_table != names:
            raise InputError(
                "The graph's nodes X1, X2, … are ambiguous: they may be causal-learn's names for the first, "
                f"second, … column, but the columns are {quoted(in_table)}. Give its edges as pairs of names."
            )
        if in_table != names and len(names) != len(variables):
            raise InputError(
                f"The graph has {len(names)} unnamed nodes (X1, X2, …) and the table {len(variables)} "
                "variables. Give causal-learn the names with node_names=."
            )
        names = names if in_table == names else variables
    left, right = {TAIL: "-", ARROWHEAD: "<"}, {TAIL: "-", ARROWHEAD: ">"}
    return [
        (names[i], f"{left.get(marks[i, j], 'o')}-{right.get(marks[j, i], 'o')}", names[j])
        for i, j in np.argwhere(np.triu(marks))
    ]

"""Commands as a user runs them, from start-up to the written answer."""

from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from numpy.random import default_rng

from coco.graph import Edge
from coco.outputs.escape import csv_text, write_csv
from experiments.bench.measuring import Row, command, size_of, table
from synth.eq3 import Eq3

JOBS: list[tuple[Eq3, str, list[str]]] = [  # the data, what is known of its graph, and the methods
    (Eq3(n_variables=10), "DAG", ["coco_plus", "coco"]),
    (Eq3(n_variables=10), "no graph", ["coco_plus", "jci_fci"]),
    (Eq3(n_variables=30, edge_probability=0.1), "no graph", ["coco_plus"]),
    (Eq3(n_variables=10, edge_probability=1), "undirected clique", ["coco_plus", "coco"]),
    (Eq3(n_variables=20, n_contexts=20, n_rows=50_000, edge_probability=0.15), "DAG", ["coco_plus", "coco"]),
    (Eq3(n_variables=100, n_contexts=100, n_rows=1000, edge_probability=0.03), "DAG", ["coco_plus"]),
]


def paper(folder: Path) -> pd.DataFrame:
    """Return the time of `make paper` into this new folder, which keeps the results."""
    seconds, peak = command("run", "experiment=paper", f"out={folder}")
    return table([("make paper, with its reports", f"{seconds / 60:.1f} min", peak)])


def measure() -> pd.DataFrame:
    """Return the time and memory of `coco detect` on small and on large tables."""
    with TemporaryDirectory() as folder:
        return table(_rows(Path(folder)))


def _rows(folder: Path) -> Iterator[Row]:
    seconds, peak = command("--help")
    yield "coco --help", f"{seconds:.2f} s", peak
    for generator, known, methods in JOBS:
        dataset = generator.sample(default_rng(0))
        edges: list[Edge] = list(dataset.truth.graph.directed)
        if known == "undirected clique":
            edges = list(permutations(dataset.data.variables, 2))
        (folder / "data.csv").write_text(csv_text(dataset.data.to_frame(), bulk=True), encoding="utf-8")
        write_csv(pd.DataFrame(edges, columns=["source", "target"]), folder / "graph.csv")
        graph = () if known == "no graph" else ("--graph", folder / "graph.csv")
        for method in methods:
            seconds, peak = command(
                "detect", folder / "data.csv", "--context", "context", "--method", method, *graph
            )
            yield f"{method}, {size_of(generator)}, {known}", f"{seconds:.1f} s", peak

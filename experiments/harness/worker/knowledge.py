"""The background knowledge that an experiment gives a method about a data set."""

from contextlib import suppress
from itertools import permutations

from numpy.random import Generator

from coco.errors import InputError
from coco.graph import Graph
from coco.knowledge import Knowledge
from synth.dataset import Dataset


def knowledge_of(dataset: Dataset, kind: str, rng: Generator) -> Knowledge:
    """Return the knowledge of this kind. `run_detector` withholds the truth from all but oracles."""
    truth, targets = dataset.truth, dataset.targets
    if kind == "none":
        return Knowledge(None, targets, truth)
    if kind == "roles":
        if truth.question is None:
            raise InputError("knowledge=roles needs a treatment and an outcome, and this data has none.")
        return Knowledge(None, targets, truth, question=truth.question)
    if kind == "order":
        return Knowledge(None, targets, truth, tiers=tuple((name,) for name in truth.graph.causal_order()))
    if kind == "class":
        return Knowledge(truth.equivalence_class, targets, truth)
    if kind == "dag":
        return Knowledge(truth.graph, targets, truth)
    return Knowledge(_with_wrong_edge(truth.graph, kind, rng), targets, truth)


def _with_wrong_edge(dag: Graph, kind: str, rng: Generator) -> Graph:
    """Draw the wrong edge evenly from those that leave a DAG. Where there is none, the DAG stays true."""
    if kind == "dag_missing_edge":
        changes = [{edge} for edge in dag.directed]
    elif kind == "dag_reversed_edge":
        changes = [{(a, b), (b, a)} for a, b in dag.directed]
    else:
        changes = [{(a, b)} for a, b in permutations(dag.nodes, 2) if not dag.adjacent(a, b)]
    for index in rng.permutation(len(changes)):
        with suppress(InputError):  # a cycle
            return Graph(dag.nodes, dag.edges ^ changes[index])
    return dag

"""What a method is told about the graph in an experiment."""

from contextlib import suppress
from itertools import permutations

from numpy.random import Generator

from coco.errors import InputError
from coco.graph import Graph
from coco.graphs.equivalence import equivalence_class


def told_graph(dag: Graph, knowledge: str, rng: Generator) -> Graph | None:
    """A wrong edge is drawn evenly from those that leave a DAG. Where there is none, the DAG stays true."""
    if knowledge == "none":
        return None
    if knowledge == "class":
        return equivalence_class(dag)
    changes = []  # edges to add or remove
    if knowledge == "dag_missing_edge":
        changes = [{edge} for edge in dag.directed]
    elif knowledge == "dag_reversed_edge":
        changes = [{(a, b), (b, a)} for a, b in dag.directed]
    elif knowledge == "dag_extra_edge":
        changes = [{(a, b)} for a, b in permutations(dag.nodes, 2) if not dag.adjacent(a, b)]
    for index in rng.permutation(len(changes)):
        with suppress(InputError):  # a cycle
            return Graph(dag.nodes, dag.edges ^ changes[index])
    return dag

"""Equivalence classes and the searches in them, against trying every order of the variables."""

from functools import cache
from itertools import combinations, permutations

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from coco.errors import InputError
from coco.graph import Graph
from coco.graphs.equivalence import close, equivalence_class, members
from coco.graphs.search import best_members
from coco.published.mechanisms import least_total_correlation
from synth.structure import erdos_renyi


def colliders(dag):
    return {
        (a, b, c) for c in dag.nodes for a, b in combinations(dag.parents(c), 2) if not dag.adjacent(a, b)
    }


@cache
def random_class(seed):
    """A class, for odd seeds with some more directions known, and its DAGs by brute force."""
    rng = np.random.default_rng(seed)
    dag = erdos_renyi("abcdef", rng.choice([0.3, 0.6, 0.85, 1]), rng)
    known = {edge for edge in dag.directed if seed % 2 and rng.random() < 0.2}
    directed = {
        frozenset(tuple(sorted(edge, key=order.index)) for edge in dag.edges)
        for order in permutations(dag.nodes)
    }
    dags = [Graph(dag.nodes, edges) for edges in directed if known <= edges]
    given = Graph(dag.nodes, equivalence_class(dag).edges - {(b, a) for a, b in known})
    return given, [other for other in dags if colliders(other) == colliders(dag)]


def union(dags):
    return frozenset().union(*(dag.edges for dag in dags))


def random_table(seed, draw):
    return cache(lambda node, parents: draw(np.random.default_rng([seed, *map(ord, (node, *parents))])))


def clique(size):
    nodes = [chr(ord("a") + index) for index in range(size)]
    return Graph(nodes, permutations(nodes, 2))


@pytest.mark.parametrize("seed", range(60))
def test_class_and_mss_equal_brute_force(seed):
    graph, dags = random_class(seed)
    assert close(graph).edges == union(dags)
    assert sorted(dag.directed for dag in members(graph)) == sorted(dag.directed for dag in dags)

    score = random_table(seed, lambda rng: (rng.integers(3), rng.random()))
    totals = {dag: tuple(np.sum([score(v, dag.parents(v)) for v in dag.nodes], axis=0)) for dag in dags}
    prepared = []
    search = best_members(graph, score, prepared.extend)
    assert search.exact
    assert set(prepared) == {(v, dag.parents(v)) for dag in dags for v in dag.nodes}
    assert search.member == min(totals, key=totals.get)
    assert search.graph.edges == union(dag for dag in dags if totals[dag][0] == min(totals.values())[0])


@pytest.mark.parametrize("seed", range(1, 12, 2))
def test_least_total_correlation_equals_brute_force(seed):
    graph, dags = random_class(seed)
    labels = random_table(seed, lambda rng: rng.integers(2, size=12))

    def by_chain_rule(dag):
        parts = [labels(node, dag.parents(node)) for node in dag.nodes]
        return sum(mutual_info_score(parts[k], 2 ** np.arange(k) @ parts[:k]) for k in range(1, len(parts)))

    totals = {dag: by_chain_rule(dag) for dag in dags}
    best = [dag for dag in dags if totals[dag] < min(totals.values()) + 1e-9]
    search = least_total_correlation(graph, labels)
    assert search.member in best
    assert search.graph.edges == union(best)


@pytest.mark.parametrize(("size", "exact"), [(10, True), (14, False)])
def test_a_clique_is_searched_exactly_up_to_the_limit_and_locally_past_it(size, exact):
    graph = clique(size)
    search = best_members(graph, lambda node, parents: (sum(parent < node for parent in parents),))
    assert search.exact is exact
    assert search.member.edges == {(b, a) for a, b in combinations(graph.nodes, 2)}


def test_total_correlation_says_when_it_searched_locally():
    search = least_total_correlation(clique(7), random_table(0, lambda rng: rng.integers(2, size=8)))
    assert not search.exact
    assert equivalence_class(search.member) == clique(7)


def test_a_chordless_undirected_cycle_is_refused():
    ring = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "a")]
    with pytest.raises(InputError, match="no equivalence class"):
        close(Graph("abcd", ring + [(b, a) for a, b in ring]))

"""CoCo+ given a DAG or an equivalence class."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from coco.arrays import Bools
from coco.data import MultiContextData
from coco.detection import Explanation
from coco.graph import Graph
from coco.graphs.dags import Move, Parents, ancestry, moved, parent_lists
from coco.graphs.equivalence import Orientation, close
from coco.graphs.search import best_members
from coco.knowledge import Knowledge
from coco.plus.analysis import Analysis
from coco.plus.between.comovement import ComovementTests, comovement_tests
from coco.plus.between.descriptions import describe
from coco.plus.evidence import Evidence
from coco.plus.explain.cost import Causes, CauseSearch
from coco.plus.explain.explanations import explain
from coco.plus.explain.local_search import TIE, best_causes
from coco.plus.models.additive import AdditiveModels
from coco.plus.models.residuals import Residuals
from coco.plus.verdicts.witnesses import Witnesses
from coco.plus.within.independence import IndependenceTests, independence_tests

ORIENTATION_LEVEL = 0.05  # fixed, so that no p-value depends on alpha
MAX_REVERSALS = 40  # that are tried in a class

ASSUMPTION = "The graph is right, except where a change to it predicts more than a hidden cause does."
BEHIND_EDGE = "An edge joins the two, and neither the graph nor the contexts offer a test of a hidden cause."


def analyse_graph(
    data: MultiContextData, knowledge: Knowledge, residuals: Residuals, alpha: float, rng: Generator
) -> Analysis:
    """Make both tests on the DAG, or on the best DAG of the class, and explain those that fail."""
    graph = _directed_by_knowledge(knowledge)
    eligible = np.array([name not in knowledge.randomised for name in data.variables])
    additive = AdditiveModels(residuals.table, rng)
    within = independence_tests(residuals, _best_fitting_member(data, graph, additive))
    if not graph.is_dag:
        within = _simplest_member(residuals, graph, within, eligible)
    descriptions = {v: describe(residuals, v, parents) for v, parents in enumerate(within.parents)}
    between = comovement_tests(descriptions, _comparable(graph) & np.outer(eligible, eligible), rng)
    search = CauseSearch(Evidence(within, between, alpha), residuals, eligible)
    explanations = explain(search, Witnesses(data, residuals), additive)
    parents = _corrected(data, within.parents, explanations)
    # Co-movement that a wrong direction could explain raises no alarm, but it still ranks the pairs.
    ranking_z = None if graph.is_dag else comovement_tests(descriptions, ~_comparable(graph), rng).z
    return Analysis(search.evidence, explanations, parents, BEHIND_EDGE, [ASSUMPTION], ranking_z=ranking_z)


def _directed_by_knowledge(knowledge: Knowledge) -> Graph:
    """Return the graph with the undirected edges directed that tiers or randomisation decide."""
    assert knowledge.graph is not None
    graph = knowledge.graph
    if graph.is_dag:
        return graph
    tier = {name: place for place, names in enumerate(knowledge.tiers or ()) for name in names}
    impossible = {
        (source, target)
        for a, b in graph.undirected
        for source, target in ((a, b), (b, a))
        if target in knowledge.randomised or tier.get(source, -np.inf) > tier.get(target, np.inf)
    }
    return close(Graph(graph.nodes, graph.edges - impossible))


def _best_fitting_member(data: MultiContextData, graph: Graph, additive: AdditiveModels) -> Parents:
    """Return the DAG of the class whose additive mechanisms fit best."""
    if graph.is_dag:
        return parent_lists(graph)

    def cost(name: str, parents: tuple[str, ...]) -> tuple[float]:
        return (-additive.score(data.index(name), map(data.index, parents)),)

    return parent_lists(best_members(graph, cost).member)


def _simplest_member(
    residuals: Residuals, graph: Graph, within: IndependenceTests, eligible: Bools
) -> IndependenceTests:
    """Reverse edges within the class for as long as that makes the hidden causes clearly simpler."""

    def explained(tests: IndependenceTests) -> tuple[float, Causes]:
        evidence = Evidence(tests, ComovementTests.untested(len(eligible)), ORIENTATION_LEVEL)
        search = CauseSearch(evidence, residuals, eligible)
        causes = best_causes(search)
        return search.cost(causes), causes

    cost, causes = explained(within)
    tried: set[Move] = set()
    for _ in range(MAX_REVERSALS):
        untried = (move for move in _reversals(graph, within.parents, causes) if move not in tried)
        move = next(untried, None)
        if move is None:
            break
        tried.add(move)
        after = independence_tests(residuals, moved(within.parents, move), within)
        new_cost, new_causes = explained(after)
        if new_causes and new_cost < cost - TIE:
            within, cost, causes = after, new_cost, new_causes
    return within


def _reversals(graph: Graph, parents: Parents, causes: Causes) -> Iterator[Move]:
    """Yield the reversals of covered edges near the causes. They stay in the class (Chickering, 1995)."""
    children = set().union(*causes)
    for child, own in enumerate(parents):
        for parent in own:
            is_undirected = (graph.nodes[child], graph.nodes[parent]) in graph.edges
            if is_undirected and {child, parent} & children and set(own) == {parent, *parents[parent]}:
                yield (parent, child), (child, parent)


def _comparable(graph: Graph) -> Bools:
    """Return the pairs that no undirected path joins. A wrong direction makes mechanisms move together."""
    position = {name: index for index, name in enumerate(graph.nodes)}
    labels = np.arange(len(position))
    for component in () if graph.is_dag else Orientation(graph).components(graph.nodes):
        labels[[position[name] for name in component]] = position[component[0]]
    return labels[:, None] != labels


def _corrected(data: MultiContextData, parents: Parents, explanations: Sequence[Explanation]) -> Parents:
    """Return the DAG with the edges that explain failed tests, unless they would make a cycle together."""
    edges = [each.variables for each in explanations if each.kind in ("missing_edge", "reversed_edge")]
    for source, target in (map(data.index, edge) for edge in edges):
        if source not in parents[target]:
            without = moved(parents, ((target, source),)) if target in parents[source] else parents
            if not ancestry(without)[source, target]:
                parents = moved(without, ((source, target),))
    return parents

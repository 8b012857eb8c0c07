"""The search for a DAG with hidden causes, by structural EM (Friedman, 1998)."""

from collections.abc import Iterator
from dataclasses import replace

import networkx as nx

from coco.graphs.dags import Move, Parents, climb, gain, moved
from coco.plus.models.additive import AdditiveModels
from coco.plus.models.fitted_cause import FittedCause
from coco.plus.models.residuals import Residuals
from coco.plus.no_graph.checks import membership_test
from coco.plus.no_graph.comparison import SEARCH_LEVEL, Comparison

REQUIRED_LEAD = 40  # in nats; conf/experiment/plus_threshold.yaml measures what it lets through
SWEEPS = 3

# These steer the search, and are in nats for each row.
WEAK_EDGES = (0.03, 0.08)  # an edge that gains less may be a hidden cause's work
WEAK_BESIDE_CAUSE = (0.06, 0.2)  # the same, for an edge at a child of the best cause so far
LATER_GAINS = 0.06  # that further steps may add to a start
LAST_GAINS = 0.02  # that further steps may add after the second
FAR_BETTER = 0.03  # a DAG that gains this much is worth starting over from


def learn(
    additive: AdditiveModels,
    residuals: Residuals,
    dag: Parents,
    eligible: frozenset[int],
    alpha: float,
    required_lead: float,
) -> tuple[Parents, list[tuple[FittedCause, tuple[int, ...]]]]:
    """Return a DAG, and each hidden cause that beats `dag`, with the children that pass their test.

    Causes are found one at a time, each among the variables that the earlier ones left.
    """
    count = len(additive.table)
    free = frozenset(range(count))
    causes: list[tuple[FittedCause, tuple[int, ...]]] = []
    while True:
        comparison = Comparison(additive, residuals, dag, free, sorted(free & eligible))
        cause = _best_cause(comparison)
        if cause is None:
            return dag, causes
        if comparison.lead(cause) >= comparison.misfit(cause):
            comparison, cause = _against_better_dag(comparison, cause)
        children = tuple(
            v for v in sorted(free) if membership_test(cause, v, residuals).pvalue < alpha / count
        )
        if comparison.evidence(cause, children) <= required_lead:
            return comparison.dag, causes
        causes.append((cause, children))
        dag, free = cause.parents, free - {*children}


def _against_better_dag(comparison: Comparison, cause: FittedCause) -> tuple[Comparison, FittedCause]:
    """Search harder for the best DAG, and for the cause again if that DAG turns out far better."""
    harder = replace(comparison, dag=_best_dag(comparison, cause))
    if comparison.lead(cause) - harder.lead(cause) > FAR_BETTER * comparison.rows:
        cause = max(cause, _best_cause(harder) or cause, key=harder.lead)
        harder = replace(comparison, dag=_best_dag(harder, cause))
    return harder, cause


def _best_dag(comparison: Comparison, cause: FittedCause) -> Parents:
    """Return the best DAG from more starts, so that the cause gets no credit for a poor one.

    The starts are the cause's own graph, and the best DAG so far with each child in turn as a source.
    """
    score, total, free = comparison.additive.score, comparison.additive.total, comparison.free
    best = max(comparison.dag, climb(cause.parents, score, free), key=total)
    for child in cause.children:
        start = moved(best, tuple((parent, child) for parent in best[child]))
        best = max(best, climb(climb(start, score, free - {child}), score, free), key=total)
    # The shape of the noise can direct edges that the Gaussian score cannot.
    return climb(best, comparison.additive.likelihood, free, within=best)


def _best_cause(comparison: Comparison) -> FittedCause | None:
    """Return the cause with the largest lead, or None if no start comes near the DAG."""
    lead, rows = comparison.lead, comparison.rows
    best = None
    for _ in range(SWEEPS):
        candidates = sorted((_step(comparison, start) for start in _starts(comparison, best)), key=lead)
        if (
            not candidates
            or lead(candidates[-1]) + LATER_GAINS * rows < comparison.misfit(candidates[-1]) / 2
        ):
            break
        winner = max((_step(comparison, each, restart=True) for each in candidates[-2:]), key=lead)
        if lead(winner) < (lead(best) if best else -LAST_GAINS * rows):
            break
        best = _step(comparison, _with_more_children(comparison, _step(comparison, winner)))
        if lead(best) < comparison.misfit(best):
            break
    return best


def _starts(comparison: Comparison, best: FittedCause | None) -> Iterator[FittedCause]:
    """Yield causes that each replace some edges. A DAG mimics a cause with weak edges or with a clique."""
    additive, eligible = comparison.additive, comparison.eligible
    parents, score = (best.parents, best.best_score) if best else (comparison.dag, additive.score)
    edges = tuple((a, b) for b in eligible for a in parents[b] if a in eligible)
    worth = {edge: -gain(parents, (edge,), score) / comparison.rows for edge in edges}
    if best:
        near = [edge for edge in edges if not set(edge).isdisjoint(best.children)]
        suspects = [tuple(edge for edge in near if worth[edge] < limit) for limit in WEAK_BESIDE_CAUSE]
    else:
        weak_sets = (tuple(edge for edge in edges if worth[edge] < limit) for limit in WEAK_EDGES)
        suspects = [_largest_component(weak) for weak in weak_sets if weak]
        cliques = (_edges_among(set(clique), edges) for clique in nx.find_cliques(nx.Graph(edges)))
        suspects.append(max(cliques, key=lambda each: (len(each), -sum(worth[e] for e in each)), default=()))
    for removed in dict.fromkeys(suspects):
        children = {end for edge in removed for end in edge}.union(best.children if best else ())
        if removed and len(children) > 2:
            yield FittedCause.fit(additive, moved(parents, removed), tuple(sorted(children)), best)


def _step(comparison: Comparison, cause: FittedCause, restart: bool = False) -> FittedCause:
    """Choose the best graph and children given the cause, and then fit the cause to them."""
    additive, eligible = comparison.additive, comparison.eligible

    def score(variable: int, parents: tuple[int, ...]) -> float:
        return (cause.best_score if variable in eligible else additive.score)(variable, parents)

    parents = climb(cause.parents, score, comparison.free, within=comparison.dag)
    children = tuple(v for v in eligible if score(v, parents[v]) > additive.score(v, parents[v]))
    if len(children) < 2:
        return cause
    return FittedCause.fit(additive, parents, children, cause, restart)


def _with_more_children(comparison: Comparison, cause: FittedCause) -> FittedCause:
    """Add the children that only their spread gives away, which the score cannot see."""
    children = tuple(
        v
        for v in comparison.eligible
        if v in cause.children or membership_test(cause, v, comparison.residuals).pvalue < SEARCH_LEVEL
    )
    if children == cause.children:
        return cause
    return FittedCause.fit(comparison.additive, cause.parents, children, cause)


def _largest_component(edges: Move) -> Move:
    return _edges_among(max(nx.connected_components(nx.Graph(edges)), key=len), edges)


def _edges_among(variables: set[int], edges: Move) -> Move:
    return tuple(edge for edge in edges if variables.issuperset(edge))

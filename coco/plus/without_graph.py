"""CoCo+ with no graph, or with only tiers or some edges. An edge that may exist is never evidence."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from coco.data import Kind, MultiContextData
from coco.dependent_rows.thinning import nearly_independent_rows
from coco.detection import Explanation
from coco.errors import InputError
from coco.graphs.dags import adjacency
from coco.knowledge import Knowledge
from coco.plus.analysis import Analysis
from coco.plus.constants import BETWEEN_SHARE
from coco.plus.evidence import Evidence
from coco.plus.explain.cost import CauseSearch
from coco.plus.explain.local_search import best_causes
from coco.plus.models.fitted_cause import FittedCause
from coco.plus.models.residuals import Residuals
from coco.plus.no_graph.checks import membership_test
from coco.plus.no_graph.constraints import Constraints
from coco.plus.no_graph.order_free import order_free_comovement
from coco.plus.no_graph.scale import best_scaled_dag
from coco.plus.no_graph.search import learn
from coco.plus.verdicts.witnesses import Witnesses
from coco.plus.within.independence import IndependenceTests, independence_tests

MAX_VARIABLES = 60

MAY_BE_EDGE = "The two are dependent. With no full graph, an edge and a hidden cause look alike here."
ASSUMPTION = (
    "With no full graph, a hidden cause is found within contexts only if one hidden variable fits three or "
    "more continuous children far better than any additive edges do, on the complete rows. That is a "
    "threshold, not a test."
)


def analyse_without_graph(
    data: MultiContextData,
    knowledge: Knowledge,
    residuals: Residuals,
    alpha: float,
    required_lead: float,
    rng: Generator,
) -> Analysis:
    """Let a fitted hidden variable compete with edges, and test the co-movement that no order explains."""
    if len(data.variables) > MAX_VARIABLES:
        raise InputError(
            f"With no full graph, coco_plus takes at most {MAX_VARIABLES} variables, and the data has "
            f"{len(data.variables):,}. Supply a graph, or fewer columns."
        )
    constraints = Constraints.of(knowledge, data.variables)
    eligible = constraints.tiers >= 0
    start = best_scaled_dag(nearly_independent_rows(data), constraints.prior, rng)
    sample, modelled = start.data, Residuals(start.additive.table)
    continuous = frozenset(v for v in np.flatnonzero(eligible).tolist() if _has_density(sample, v))
    parents, fitted = learn(start.additive, modelled, start.dag, continuous, alpha, required_lead)
    explanations = [
        _explanation(Witnesses(sample, modelled), cause, [child for child in children if eligible[child]])
        for cause, children in fitted
    ]

    between = order_free_comovement(residuals, constraints, parents, rng)
    between = replace(between, pvalues=np.minimum(between.pvalues / BETWEEN_SHARE, 1))
    evidence = Evidence(IndependenceTests.untested(constraints.earlier), between, alpha)
    search = CauseSearch(evidence, residuals, eligible)
    witnesses = Witnesses(data, residuals)
    for children in best_causes(search):
        names, siblings = witnesses.names(sorted(children)), search.implications.siblings([children])
        known = [index for index, each in enumerate(explanations) if set(names).issubset(each.variables)]
        if known:
            explanations[known[0]] = replace(explanations[known[0]], seen="both")
        else:
            failed = witnesses.clearest(evidence, siblings, preferred=siblings)
            explanations.append(Explanation("hidden_cause", names, "between", witnesses=failed))

    learned = independence_tests(residuals, parents)
    joined = adjacency(parents) | adjacency(parents).T
    independent = learned.tested & ~joined & (learned.corrected >= np.log(alpha))
    return Analysis(evidence, explanations, parents, MAY_BE_EDGE, [ASSUMPTION], independent, learned.z)


def _has_density(data: MultiContextData, variable: int) -> bool:
    """Return whether no value is shared by many rows. A hidden variable would gain by copying such a step."""
    commonest = np.unique(data.values[:, variable], return_counts=True)[1].max()
    return data.kinds[variable] is Kind.CONTINUOUS and bool(commonest < len(data.values) / 10)


def _explanation(witnesses: Witnesses, cause: FittedCause, children: list[int]) -> Explanation:
    """Return a fitted cause, with each child's test against the other children as its witness."""
    failed = []
    for child in children:
        test = membership_test(cause, child, witnesses.residuals)
        others = tuple(other for other in cause.children if other != child)
        failed.append(witnesses.of_summary(test, others, min(test.pvalue * len(cause.parents), 1)))
    return Explanation("hidden_cause", witnesses.names(children), "within", witnesses=tuple(failed))

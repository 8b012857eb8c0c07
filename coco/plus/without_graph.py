"""CoCo+ with no graph, or with only tiers or some edges. An edge that may exist is never evidence."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from coco.data import Kind, MultiContextData
from coco.dependent_rows.thinning import nearly_independent_rows
from coco.errors import InputError
from coco.graphs.dags import adjacency
from coco.knowledge import Knowledge
from coco.plus.analysis import Account, Analysis, clearest_tests
from coco.plus.constants import BETWEEN_SHARE
from coco.plus.evidence import Evidence
from coco.plus.explain.cost import CauseSearch
from coco.plus.explain.local_search import best_causes
from coco.plus.explain.weak_children import SummaryTest
from coco.plus.models.additive import MODELLED_ROWS, AdditiveModels
from coco.plus.models.fitted_cause import FittedCause
from coco.plus.models.residuals import Residuals
from coco.plus.models.table import BlockTable
from coco.plus.no_graph.constraints import Constraints
from coco.plus.no_graph.order_free import orderless_comovement
from coco.plus.no_graph.structural_em import learn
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
    sample = nearly_independent_rows(data)
    modelled = Residuals(BlockTable(sample, MODELLED_ROWS))
    continuous = frozenset(v for v in np.flatnonzero(eligible).tolist() if _has_density(sample, v))
    additive = AdditiveModels(modelled.table, rng, constraints.prior)
    parents, fitted = learn(additive, modelled, continuous, alpha, required_lead)
    accounts = [
        _fitted_account(Witnesses(sample, modelled), cause, [child for child in children if eligible[child]])
        for cause, children in fitted
    ]

    between = orderless_comovement(residuals, constraints, parents, rng)
    between = replace(between, pvalues=np.minimum(between.pvalues / BETWEEN_SHARE, 1))
    evidence = Evidence(IndependenceTests.untested(constraints.earlier), between, alpha)
    search = CauseSearch(evidence, residuals, eligible)
    for children in best_causes(search):
        known = [index for index, each in enumerate(accounts) if children.issubset(each.addition[1])]
        if known:
            accounts[known[0]] = replace(accounts[known[0]], seen="both")
        else:
            members, siblings = sorted(children), search.implications.siblings([children])
            testimonies = clearest_tests(Witnesses(data, residuals), evidence, members, siblings, siblings)
            accounts.append(Account(("hidden_cause", tuple(members)), "between", testimonies))

    learned = independence_tests(residuals, parents)
    joined = adjacency(parents) | adjacency(parents).T
    cleared = learned.tested & ~joined & (learned.corrected >= np.log(alpha))
    return Analysis(evidence, accounts, parents, MAY_BE_EDGE, cleared, [ASSUMPTION], hints=learned.z)


def _has_density(data: MultiContextData, variable: int) -> bool:
    """A hidden variable would gain from the mere steps of a variable with a value that many rows share."""
    commonest = np.unique(data.values[:, variable], return_counts=True)[1].max()
    return data.kinds[variable] is Kind.CONTINUOUS and bool(commonest < len(data.values) / 10)


def _fitted_account(witnesses: Witnesses, cause: FittedCause, children: list[int]) -> Account:
    residuals, testimonies = witnesses.residuals, {}
    for child in children:
        others = tuple(other for other in cause.children if other != child)
        summary, tests = cause.membership(child, residuals)
        pvalue = min(float(np.exp(tests.log_pvalues[0])) * len(cause.parents), 1)
        test = SummaryTest(child, others, summary, tests, pvalue)
        testimonies[child] = witnesses.of_summary(test, cause.parents[child])
    return Account(("hidden_cause", tuple(children)), "within", testimonies)

"""CoCo's lemma, propositions and theorems, on exact partitions and a growing number of contexts.

Contexts are independent, as the proofs assume. In each, a mechanism leaves its usual form with probability
0.15, so two contexts differ with p = 0.255: sparse, and Proposition 3.2's bound allows r ≤ 2.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.random import Generator

from coco.agreement import mutual_information, z_test
from coco.arrays import Ints
from coco.graph import Graph
from coco.graphs.equivalence import equivalence_class, members
from coco.partitions import refine
from coco.sets import joint_test, total_correlation
from experiments.studies.theory.gaussian import GaussianContexts
from experiments.studies.theory.tally import Outcomes, tally_over_contexts
from synth.structure import erdos_renyi

SHIFTED_SHARE = 0.15
ALPHA = 0.05
TIE = 1e-10
CONTEXTS = (10, 30, 100, 300)
VARIABLES = ("A", "B", "C", "D")


def lemma_3_1_level(*, rng: Generator, contexts: Sequence[int] = CONTEXTS, draws: int = 4000) -> pd.DataFrame:
    """Count how often the Z-test rejects for independent partitions."""

    def draw(count: int) -> Outcomes:
        return {"unconfounded": z_test(_sparse(count, rng), _sparse(count, rng)).pvalue < ALPHA}

    return tally_over_contexts(draw, contexts, draws)


def lemma_3_1_power(
    *, rng: Generator, contexts: Sequence[int] = CONTEXTS[:3], draws: int = 500
) -> pd.DataFrame:
    """Count how often the Z-test rejects for two children of one latent."""

    def draw(count: int) -> Outcomes:
        x, y, z = (_sparse(count, rng) for _ in range(3))
        return {"confounded": z_test(refine(x, z), refine(y, z)).pvalue < ALPHA}

    return tally_over_contexts(draw, contexts, draws)


def theorem_3_1(*, rng: Generator, contexts: Sequence[int] = CONTEXTS, draws: int = 200) -> pd.DataFrame:
    """Count how often three variables are called jointly confounded, by each reading of the criterion."""

    def draw(count: int) -> Outcomes:
        own, latents = ([_sparse(count, rng) for _ in range(3)] for _ in range(2))
        triples = {
            "one latent": [refine(labels, latents[0]) for labels in own],
            "three latents": [refine(own[k], latents[k - 1], latents[k]) for k in range(3)],
        }
        outcomes = {}
        for truth, (a, b, c) in triples.items():
            total = total_correlation(a, b, c) + TIE
            two_terms = mutual_information(a, b) + mutual_information(b, c)
            outcomes[f"as printed, {truth}"] = total < two_terms
            outcomes[f"as proved, {truth}"] = total < two_terms + mutual_information(a, c)
            outcomes[f"chance-corrected, {truth}"] = joint_test(a, b, c).pvalue < ALPHA
        return outcomes

    return tally_over_contexts(draw, contexts, draws)


def proposition_3_1(*, rng: Generator, contexts: Sequence[int] = CONTEXTS, draws: int = 500) -> pd.DataFrame:
    """Count how often the true direction of a confounded edge X → Y has the smaller mutual information."""
    dag = Graph("XYZ", [("X", "Y"), ("Z", "X"), ("Z", "Y")])

    def draw(count: int) -> Outcomes:
        model = GaussianContexts(dag, {name: _sparse(count, rng) for name in dag.nodes}, rng)
        true, turned = (
            mutual_information(model.partition(cause, ()), model.partition(effect, [cause]))
            for cause, effect in ("XY", "YX")
        )
        return {"confounded edge": true + TIE < turned}

    return tally_over_contexts(draw, contexts, draws)


def proposition_3_2(*, rng: Generator, contexts: Sequence[int] = CONTEXTS, draws: int = 300) -> pd.DataFrame:
    """Count how often a variable shares less information with its true parents than with wrong ones."""

    def draw(count: int) -> Outcomes:
        dag, rivals = _dag_and_rivals(rng)
        partition = cache(_with_latent(dag, _any_pair(rng), count, rng)[0].partition)

        def shared(graph: Graph, name: str) -> float:
            parents = [partition(parent, graph.parents(parent)) for parent in graph.parents(name)]
            if not parents:
                return 0
            return mutual_information(partition(name, graph.parents(name)), refine(*parents))

        # One rival and one variable a draw, so that the trials are independent.
        rival = rivals[rng.integers(len(rivals))]
        name = str(rng.choice([name for name in dag.nodes if rival.parents(name) != dag.parents(name)]))
        case = "wrong parents" if rival.parents(name) else "no parents"
        return {case: shared(dag, name) + TIE < shared(rival, name)}

    return tally_over_contexts(draw, contexts, draws)


def theorem_3_2(*, rng: Generator, contexts: Sequence[int] = CONTEXTS, draws: int = 200) -> pd.DataFrame:
    """Count how often the true DAG alone has the least total correlation in its equivalence class."""

    def draw(count: int) -> Outcomes:
        dag, rivals = _dag_and_rivals(rng)

        def recovered(children: Sequence[str]) -> bool:
            partition = cache(_with_latent(dag, children, count, rng)[0].partition)
            true, *others = (
                total_correlation(*(partition(name, graph.parents(name)) for name in graph.nodes))
                for graph in (dag, *rivals)
            )
            return true + TIE < min(others)

        return {"no latent": recovered(()), "one latent": recovered(_any_pair(rng))}

    return tally_over_contexts(draw, contexts, draws)


def oracle_partitions(*, rng: Generator, contexts: Sequence[int] = (100,), draws: int = 500) -> pd.DataFrame:
    """Count how often the oracle's partitions are those of the conditionals P(variable | observed parents).

    Where an observed parent also tells about the latent, the conditional moves with that parent's mechanism.
    """

    def draw(count: int) -> Outcomes:
        dag, children = erdos_renyi(VARIABLES, 0.5, rng), _any_pair(rng)
        model, own = _with_latent(dag, children, count, rng)

        def agrees(name: str) -> bool:
            oracle = refine(own[name], own["Z"]) if name in children else own[name]
            seen = model.partition(name, dag.parents(name))
            return len(set(oracle)) == len(set(seen)) == len(set(refine(oracle, seen)))

        case = "adjacent children" if dag.adjacent(*children) else "other children"
        return {case: all(map(agrees, VARIABLES))}

    return tally_over_contexts(draw, contexts, draws)


def _sparse(count: int, rng: Generator) -> Ints:
    """Return the labels of a mechanism that takes its second form in a few contexts."""
    return (rng.random(count) < SHIFTED_SHARE).astype(np.int64)


def _any_pair(rng: Generator) -> tuple[str, str]:
    pairs = list(combinations(VARIABLES, 2))
    return pairs[rng.integers(len(pairs))]


def _dag_and_rivals(rng: Generator) -> tuple[Graph, list[Graph]]:
    """Return a random DAG whose equivalence class has other members, and those."""
    while True:
        dag = erdos_renyi(VARIABLES, 0.5, rng)
        rivals = [member for member in members(equivalence_class(dag)) if member.edges != dag.edges]
        if rivals:
            return dag, rivals


def _with_latent(
    dag: Graph, children: Sequence[str], count: int, rng: Generator
) -> tuple[GaussianContexts, dict[str, Ints]]:
    """Return a model of the DAG with a latent parent Z of `children`, and each variable's own partition."""
    whole = Graph([*dag.nodes, "Z"], [*dag.edges, *(("Z", child) for child in children)])
    own = {name: _sparse(count, rng) for name in whole.nodes}
    return GaussianContexts(whole, own, rng), own

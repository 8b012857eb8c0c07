from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import ks_2samp, spearmanr

from coco.errors import InputError
from synth.binary_er import BinaryErdosRenyi, common_cause_pairs
from synth.eq3 import Eq3
from synth.hard_interventions import HardInterventions
from synth.small_graphs import SmallGraph
from synth.structure import erdos_renyi

RNG = np.random.default_rng


@settings(derandomize=True, max_examples=30, deadline=None)
@given(seed=st.integers(0, 1000), density=st.floats(0.1, 0.7))
def test_common_causes_equal_a_search_for_paths(seed, density):
    dag = erdos_renyi("abcdefg", density, RNG(seed))

    def reaching(node, avoided):
        return nx.ancestors(nx.restricted_view(dag.to_networkx(), [avoided], []), node)

    pairs = combinations(dag.nodes, 2)
    assert common_cause_pairs(dag) == {frozenset((a, b)) for a, b in pairs if reaching(a, b) & reaching(b, a)}


def test_binary_model_follows_its_formula_and_its_targets():
    dataset = BinaryErdosRenyi(2, 20_000, edge_probability=1).sample(RNG(0))
    ((cause, effect),) = dataset.truth.graph.directed
    means = dataset.data.to_frame().groupby("context").mean()

    assert dataset.truth.meaning == "common_cause"
    assert dataset.targets == {f"do({n}={v})": {n: "hard"} for n in (cause, effect) for v in (0, 1)}
    assert means.loc["observational", cause] == pytest.approx(0.6, abs=0.012)
    assert list(means.loc[f"do({cause}=0)", [cause, effect]]) == pytest.approx([0, 0.5], abs=0.012)
    assert list(means.loc[f"do({cause}=1)", [cause, effect]]) == pytest.approx([1, expit(1)], abs=0.012)
    assert list(means.loc[f"do({effect}=1)", [cause, effect]]) == pytest.approx([0.6, 1], abs=0.012)


def test_a_hard_intervention_cuts_a_variable_from_its_causes_and_keeps_its_law_and_effects():
    base = Eq3("offset", n_variables=3, n_latents=0, n_rows=2000, edge_probability=1, simple_mechanisms=True)
    dataset = HardInterventions(base).sample(RNG(0))
    first, middle, last = dataset.truth.graph.causal_order()
    rows = dataset.data.to_frame().groupby("context")
    seen, done = rows.get_group("c1"), rows.get_group(f"do({middle})")

    def dependence(frame, cause, effect):
        centred = frame[cause] - dataset.data.column(cause).mean()
        return max(abs(spearmanr(term, frame[effect]).statistic) for term in (centred, centred.abs()))

    assert dependence(done, first, middle) < 0.07 < dependence(seen, first, middle)
    assert dependence(done, middle, last) > 0.07
    assert ks_2samp(seen[middle], done[middle]).pvalue > 0.01
    assert dataset.truth.meaning == "hidden_parent"
    assert (f"do({middle})",) in dataset.truth.own_partitions[middle]
    for name, partition in dataset.truth.oracle_partitions.items():
        unchanged = [c for c in dataset.data.contexts if name not in dataset.targets.get(c, ())]
        assert tuple(unchanged) in partition and "c1" in unchanged


def test_the_row_limit_counts_the_contexts_that_the_design_has():
    assert SmallGraph(n_rows=10**6).n_rows == 10**6  # five contexts
    with pytest.raises(InputError, match="limit"):
        SmallGraph(n_rows=10**6, design="shifts")


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: SmallGraph("G7"), "Unknown graph"),
        (lambda: SmallGraph("G1", observe=("H",)), "confounders of G1"),
        (lambda: SmallGraph(design="exact", n_rows=1000), "multiple of 2000"),
        (lambda: BinaryErdosRenyi(n_variables=1), "n_variables"),
        (lambda: BinaryErdosRenyi(edge_probability=2), "edge_probability"),
        (lambda: BinaryErdosRenyi(n_rows=10**9), "limit"),
    ],
)
def test_impossible_settings_are_refused(build, message):
    with pytest.raises(InputError, match=message):
        build()

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from coco.errors import InputError
from coco.partitions import labelled
from synth.eq3 import PROTOCOLS, Eq3
from synth.models.additive import FUNCTIONS


def rng(seed=0):
    return np.random.default_rng(seed)


def by_context(data, name):
    return data.column(name).reshape(len(data.contexts), -1)


def together(partition):
    return {frozenset(pair) for group in partition for pair in combinations(group, 2)}


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.data())
def test_the_truth_is_consistent(choose):
    contexts, latents = choose.draw(st.integers(1, 7)), choose.draw(st.integers(0, 3))
    setting = Eq3(
        protocol=choose.draw(st.sampled_from(["eq3", "offset"])),
        n_contexts=contexts,
        n_latents=latents,
        n_variables=choose.draw(st.integers(max(2 * latents, 1), 8)),
        n_rows=4,
        observed_shifts=choose.draw(st.integers(0, contexts - 1)),
        latent_shifts=choose.draw(st.integers(0, contexts - 1)),
    )
    dataset = setting.sample(rng(choose.draw(st.integers(0, 99))))
    truth = dataset.truth

    assert dataset.data.values.shape == (4 * contexts, setting.n_variables)
    assert truth.graph.is_dag and truth.graph.nodes == dataset.data.variables
    children = [child for members in truth.latents.values() for child in members]
    assert len(truth.latents) == latents and len(set(children)) == len(children)
    assert all(len(members) >= 2 for members in truth.latents.values())
    assert truth.confounded == {frozenset(p) for c in truth.latents.values() for p in combinations(c, 2)}
    for name, partition in truth.own_partitions.items():
        assert len(partition) == 1 + (
            setting.latent_shifts if name in truth.latents else setting.observed_shifts
        )
    for name, partition in truth.oracle_partitions.items():
        sources = [name, *(latent for latent, members in truth.latents.items() if name in members)]
        assert together(partition) == set.intersection(*(together(truth.own_partitions[s]) for s in sources))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_seed_fixes_the_data(protocol):
    first, again, other = (Eq3(protocol, n_rows=5).sample(rng(seed)) for seed in (1, 1, 2))
    assert np.array_equal(first.data.values, again.data.values) and first.truth == again.truth
    assert not np.array_equal(first.data.values, other.data.values)


def test_graphs_have_the_asked_density_and_columns_hide_the_order():
    graphs = [Eq3(n_variables=8, n_latents=0).draw(rng(seed)).truth.graph for seed in range(150)]
    forward = [graph.nodes.index(a) < graph.nodes.index(b) for graph in graphs for a, b in graph.directed]
    assert len(forward) / (150 * 28) == pytest.approx(0.3, abs=0.03)  # four standard errors
    assert np.mean(forward) == pytest.approx(0.5, abs=0.07)


def test_the_number_of_children_is_uniform():
    counts = [len(Eq3().draw(rng(seed)).truth.latents["Z1"]) for seed in range(300)]
    assert set(counts) == {2, 3, 4, 5}
    assert stats.chisquare(np.bincount(counts)[2:]).pvalue > 0.001


def test_only_overlap_lets_latents_share_children():
    sets = [Eq3(n_latents=2, overlap=True).draw(rng(seed)).truth.latents for seed in range(10)]
    assert any(set(latents["Z1"]) & set(latents["Z2"]) for latents in sets)


@pytest.mark.parametrize("standardise", [True, False])
def test_taking_out_the_terms_of_eq3_leaves_the_drawn_noise(standardise):
    setting = Eq3(
        n_variables=3, n_latents=0, n_contexts=4, n_rows=4000, edge_probability=1, standardise=standardise
    )
    model = setting.draw(rng(3))
    data = model.simulate(rng(4))
    for name, rule in model.mechanisms.items():
        assert ((rule.weights >= 0.5) & (rule.weights <= 2.5)).all()
        assert ((rule.scales >= 1) & (rule.scales <= 3)).all()
        left = by_context(data, name).copy()
        for (parent, function), weights in zip(rule.functions.items(), rule.weights.T, strict=True):
            cause = by_context(data, parent)
            term = FUNCTIONS[function](stats.zscore(cause, axis=None) if standardise else cause)
            left -= weights[rule.groups, None] * term / (term.std() if standardise else 1)
        for noise, group in zip(left, rule.groups, strict=True):
            shape = stats.uniform(-(3**0.5), 12**0.5) if rule.uniform_noise[group] else stats.norm()
            assert stats.kstest(noise / rule.scales[group], shape.cdf).pvalue > 1e-4


def test_a_latent_makes_its_children_dependent_and_no_others():
    setting = Eq3(
        n_variables=4, n_contexts=1, n_rows=20_000, edge_probability=0, observed_shifts=0, latent_shifts=0
    )
    dataset = next(d for d in (setting.sample(rng(s)) for s in range(20)) if len(d.truth.confounded) == 3)
    bins = {name: (dataset.data.ranks(name) * 6).astype(int) for name in dataset.data.variables}
    for a, b in combinations(bins, 2):
        pvalue = stats.chi2_contingency(stats.contingency.crosstab(bins[a], bins[b]).count).pvalue
        assert (pvalue < 1e-4) == (frozenset((a, b)) in dataset.truth.confounded)


def test_offset_moves_groups_two_noise_scales_apart():
    dataset = Eq3("offset", n_variables=1, n_latents=0, n_contexts=2, n_rows=20_000).sample(rng())
    values = by_context(dataset.data, "X1")
    assert np.ptp(values.mean(axis=1)) == pytest.approx(2 * values.std(axis=1).mean(), rel=0.03)


@pytest.mark.parametrize(
    ("switches", "copied"),
    [({}, False), ({"shared_noise": True}, True), ({"protocol": "released"}, True),
     ({"protocol": "released", "shared_noise": False}, False)],
)  # fmt: skip
def test_shared_noise_copies_a_root_within_its_group(switches, copied):
    dataset = Eq3(n_variables=1, n_latents=0, n_rows=5, **switches).sample(rng())
    groups = len(dataset.truth.own_partitions["X1"])
    assert len(np.unique(by_context(dataset.data, "X1"), axis=0)) == (groups if copied else 10)


def test_a_fixed_latent_hands_its_shifts_to_its_children():
    model = Eq3(fixed_latent=True).draw(rng())
    assert not model.mechanisms["Z1"].groups.any()
    for child in model.truth.latents["Z1"]:
        assert len(set(model.mechanisms[child].groups)) == len(model.truth.oracle_partitions[child]) >= 3


@pytest.mark.parametrize("ordered", [True, False])
def test_ordered_partitions_cut_one_ordering(ordered):
    model = Eq3(n_variables=8, n_latents=0, ordered_partitions=ordered).draw(rng())
    labels = [labelled(partition, model.contexts) for partition in model.truth.own_partitions.values()]
    # Two cuts of one ordering leave at most three cells.
    assert all(len(set(zip(a, b, strict=True))) <= 3 for a, b in combinations(labels, 2)) == ordered


def test_optional_shifts_leave_about_half_of_the_variables_unshifted():
    setting = Eq3(n_variables=200, n_latents=0, edge_probability=0, observed_shifts=3, optional_shifts=True)
    groups = [len(partition) for partition in setting.draw(rng()).truth.own_partitions.values()]
    assert set(groups) == {1, 4}
    assert groups.count(1) == pytest.approx(100, abs=28)  # four standard errors


def test_simple_mechanisms_share_a_function_and_a_rising_weight():
    rules = Eq3(edge_probability=1, simple_mechanisms=True).draw(rng()).mechanisms.values()
    assert len({function for rule in rules for function in rule.functions.values()}) == 1
    for rule in rules:
        assert not rule.uniform_noise.any()
        assert (rule.weights == rule.weights[:, :1]).all() and (np.diff(rule.weights, axis=0) >= 0.5).all()


def test_a_hard_intervention_only_permutes_one_context():
    model = Eq3(n_variables=1, n_latents=0, n_rows=50).draw(rng())
    plain, shuffled = (by_context(model.simulate(rng(), s), "X1") for s in (None, {"X1": 2}))
    assert np.flatnonzero((plain != shuffled).any(axis=1)).tolist() == [2]
    assert np.array_equal(np.sort(plain), np.sort(shuffled))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"n_contexts": 2}, "latent_shifts=2 needs at least 3 contexts"),
        ({"observed_shifts": 10}, "observed_shifts=10 needs at least 11 contexts"),
        ({"n_latents": 3}, "needs at least 6 variables"),
        ({"protocol": "ofset"}, "Did you mean 'offset'"),
        ({"n_rows": 2.5}, "n_rows must be a whole number"),
        ({"edge_probability": 2}, "edge_probability must lie between 0 and 1"),
        ({"overlap": "yes"}, "overlap must be true or false"),
        ({"n_rows": 10**9}, "the limit is"),
    ],
)
def test_an_impossible_setting_says_why(setting, message):
    with pytest.raises(InputError, match=message):
        Eq3(**setting)


def test_overflow_of_the_literal_form_names_the_remedy():
    with pytest.raises(InputError, match="standardise=true"):
        Eq3(n_variables=40, n_rows=5, edge_probability=1, standardise=False).sample(rng())
